#include "campaign/ensemble.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "config/format.h"
#include "dslash/boundary.h"

static const Key SIZE_KEYS[] = {{LATTICE_SIZE_KEY, .physics = true, .help = "the extents"},
                                {KEY(LatticeSettings, time_boundary, KEY_CHOICE),
                                 .choices = TIME_BOUNDARIES, .fallback = "\"periodic\"",
                                 .physics = true},
                                {0}};

static const Key COUPLING_KEYS[] = {
    {KEY(Couplings, lattice, KEY_GROUP), .members = SIZE_KEYS},
    {KEY(Couplings, gauge, KEY_GROUP), .members = GAUGE_KEYS},
    {KEY(Couplings, quarks, KEY_GROUP), KEY_LIST(Couplings, quark_count, MAX_QUARKS),
     .members = SEA_QUARK_KEYS, .group_size = sizeof(QuarkSettings), .optional = true},
    {KEY(Couplings, boundary, KEY_REAL), BOUNDARY_RULES},
    {0},
};

// What a run's group `hmc` or `heatbath` says of its chain.
typedef struct {
    int64_t seed, replica;
    int thermalise, given;
} ChainFacts;

typedef struct {
    ChainFacts hmc, heatbath;
} RunFacts;

static const Key CHAIN_KEYS[] = {{KEY(ChainFacts, seed, KEY_LONG), .optional = true},
                                 {KEY(ChainFacts, replica, KEY_LONG), .optional = true},
                                 {KEY(ChainFacts, thermalise, KEY_INT), .optional = true},
                                 {0}};

static const Key RUN_KEYS[] = {{OPTIONAL_GROUP(RunFacts, hmc), .members = CHAIN_KEYS},
                               {OPTIONAL_GROUP(RunFacts, heatbath), .members = CHAIN_KEYS},
                               {0}};

// The algorithm's keys are no couplings, nor is the boundary of quarks that are not there.
static void keep_physics(Couplings *couplings) {
    for (int i = 0; i < couplings->quark_count; i++) {
        couplings->quarks[i].hasenbusch_count = 0;
        couplings->quarks[i].hasenbusch = NULL;
        couplings->quarks[i].spectrum[0] = NAN;
    }
    if (!couplings->quark_count)
        memcpy(couplings->boundary, (double[4]){0, 0, 0, 1}, sizeof couplings->boundary);
}

bool couplings_parse(Couplings *couplings, const char *text) {
    Error ignored;
    Input *input = input_parse("", text, strlen(text), &ignored);
    *couplings = (Couplings){.input = input};
    if (input && input_read_part(input, COUPLING_KEYS, couplings, &ignored) &&
        gauge_settings_resolve(&couplings->gauge, 0, input, &ignored) &&
        quarks_resolve(couplings->quarks, couplings->quark_count, SEA_QUARK_KEYS, input,
                       &ignored)) {
        keep_physics(couplings);
        return true;
    }
    couplings_destroy(couplings);
    return false;
}

void couplings_destroy(Couplings *couplings) {
    input_destroy(couplings->input);
    *couplings = (Couplings){0};
}

static void name_ensemble(Lineage *lineage, const Couplings *couplings) {
    const int *size = couplings->lattice.size;
    snprintf(lineage->ensemble, sizeof lineage->ensemble, "%s-beta%g-%08x",
             text_directions(size, size, "x").text, couplings->gauge.beta,
             (unsigned)(settings_physics_hash(COUPLING_KEYS, couplings) >> 32));
}

char *ensemble_of_run(const char *settings, int64_t trajectory, Lineage *lineage) {
    Couplings couplings;
    RunFacts run = {0};
    char *text = NULL;
    if (couplings_parse(&couplings, settings) &&
        input_read_part(couplings.input, RUN_KEYS, &run, &(Error){0}) &&
        (run.hmc.given || run.heatbath.given)) {
        const ChainFacts *chain = run.hmc.given ? &run.hmc : &run.heatbath;
        *lineage = (Lineage){.replica = chain->replica,
                             .seed = chain->seed,
                             .is_thermalising = trajectory <= chain->thermalise,
                             .has_replica = true,
                             .has_seed = true,
                             .has_thermalising = trajectory > 0};
        name_ensemble(lineage, &couplings);
        text = settings_format(COUPLING_KEYS, &couplings);
    }
    couplings_destroy(&couplings);
    return text;
}

// HDF5 has no checksum of text, but the ensemble's name has one of the couplings.
static bool are_those_of(const char *text, const Lineage *lineage) {
    Couplings couplings;
    Lineage named = {0};
    if (couplings_parse(&couplings, text))
        name_ensemble(&named, &couplings);
    couplings_destroy(&couplings);
    return *named.ensemble && strcmp(named.ensemble, lineage->ensemble) == 0;
}

// The links do not depend on this text, so if it is damaged they are merely of unknown origin.
bool ensemble_of_file(const char *path, GaugeHeader *header, char **couplings, Error *error) {
    *couplings = NULL;
    if (!gauge_file_is_own(header))
        return true;
    Reader *reader = reader_open(path, GAUGE_FORMAT);
    *couplings = reader_get_text(reader, "couplings");
    if (!*couplings || !are_those_of(*couplings, &header->lineage)) {
        free(*couplings);
        char *settings = reader_get_settings(reader);
        *couplings = reader_is_sound(reader)
                         ? ensemble_of_run(settings, header->trajectory, &header->lineage)
                         : NULL;
        free(settings);
    }
    if (reader_close(reader, error) || error_is_damage(error))
        return true;
    free(*couplings);
    *couplings = NULL;
    return FAIL_WITHIN(error, "%s", path);
}
