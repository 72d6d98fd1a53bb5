#include "measure/observables.h"

#include <sys/param.h>

#include "base/memory.h"
#include "dirac/boundary.h"
#include "measure/correlator_file.h"
#include "measure/gauge_observables.h"
#include "measure/results.h"

typedef struct {
    CampaignSettings campaign;
    ObservableSettings wanted;
    QuarkSettings *quarks;
    int quark_count;
    double boundary[4];
} MeasureSettings;

static const Key OUTPUT_KEYS[] = {
    {KEY(CampaignOutput, directory, KEY_TEXT), .is_path = true, .fallback = "\"gauge\"",
     .help = "where results go"},
    {0},
};

static const Key OWN_FLOW_KEYS[] = {FLOW_KEYS(true), {0}};

const Key OBSERVABLES_KEYS[] = {
    CAMPAIGN_KEYS,
    {NAMED_OPTIONAL_GROUP("flow", MeasureSettings, wanted.flow), .members = OWN_FLOW_KEYS,
     .physics = true, .help = "the gradient flow; none if absent"},
    {NAMED_OPTIONAL_GROUP("wilson_loops", MeasureSettings, wanted.wilson_loops),
     .members = WILSON_LOOP_KEYS, .physics = true,
     .help = "loops in space and time; none if absent"},
    {PATHS_KEY(MeasureSettings, wanted.paths),
     .help = "closed paths, as in gauge.paths; none if absent"},
    {KEY(MeasureSettings, quarks, KEY_GROUP), KEY_LIST(MeasureSettings, quark_count, MAX_QUARKS),
     .members = VALENCE_QUARK_KEYS, .group_size = sizeof(QuarkSettings), .optional = true,
     .physics = true, .help = "as for invert, or \"sea\"; they are stored with the results"},
    {KEY(MeasureSettings, boundary, KEY_REAL), BOUNDARY_RULES},
    {KEY(CampaignSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

static const ObservableSettings *wanted(const CampaignSettings *settings) {
    return &((const MeasureSettings *)settings)->wanted;
}

static const CampaignSettings *read_settings(Input *input, Error *error) {
    MeasureSettings *settings = input_own(input, allocate(1, sizeof *settings));
    LinkSmearing *smearing = &settings->wanted.wilson_loops.smearing;
    if (!input_read(input, OBSERVABLES_KEYS, settings, error) ||
        !quarks_resolve(settings->quarks, settings->quark_count, input, error) ||
        !link_smearing_resolve(smearing, "wilson_loops.smearing", input, error) ||
        !paths_check(settings->wanted.paths, PATHS_CLOSED, "paths", input, error))
        return NULL;
    settings->campaign.lattice.reach =
        MAX(paths_reach(smearing->paths).depth, paths_reach(settings->wanted.paths).depth);
    return &settings->campaign;
}

static bool check(const CampaignSettings *settings, const Configuration *item, const Input *input,
                  Error *error) {
    return observables_check(wanted(settings), item->header.size, item->path, input, error);
}

static long units(Assignment assignment) {
    (void)assignment;
    return 1;
}

static double disk_bytes(Assignment assignment) {
    return observables_bytes(wanted(assignment.settings), assignment.header->size);
}

static void rehearse(Domain *domain, const void *context) {
    const Assignment *assignment = context;
    Gauge *gauge = gauge_create(domain, assignment->header->colours);
    gauge_loops(gauge);
    observables_rehearse(gauge, wanted(assignment->settings));
    gauge_destroy(gauge);
}

static bool measure(Campaign *campaign, Configuration *item, Gauge *gauge,
                    const StoredLoops *stored, Error *error) {
    Observables observables = {*stored};
    bool ok = observables_measure(&observables, gauge, wanted(campaign->settings), error);
    if (ok) {
        const MeasureSettings *settings = (const MeasureSettings *)campaign->settings;
        observables_log(&observables, campaign->log, "  flow");
        Writer *file = result_begin(campaign, item, (Result){OBSERVABLES.result});
        observables_put(&observables, file);
        quarks_put(settings->quarks, settings->quark_count, settings->boundary, file);
        ok = writer_publish(file, error);
    }
    observables_destroy(&observables);
    if (!ok && error->status == STATUS_NUMERICAL)
        error_prefix(error, "%s", item->path);
    if (ok) {
        pause_end_step(&campaign->pause);
        progress_advance(&campaign->progress, 1);
    }
    return ok;
}

const Measurement OBSERVABLES = {OBSERVABLES_KEYS,
                                 {"gauge", OBSERVABLES_FORMAT},
                                 (const char *const[]){"gauge", NULL},
                                 "configurations",
                                 .wants_polyakov = true,
                                 .read = read_settings,
                                 .check = check,
                                 .units = units,
                                 .disk_bytes = disk_bytes,
                                 .rehearse = rehearse,
                                 .measure = measure};
