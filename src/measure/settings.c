#include "measure/settings.h"

#include <string.h>

#include "dirac/hopping.h"

static const Key OUTPUT_KEYS[] = {
    {KEY(InvertOutput, directory, KEY_TEXT), .fallback = "\"props\"", .help = "where results go"},
    {KEY(InvertOutput, propagators, KEY_BOOL), .fallback = "false",
     .help = "whether to store propagators beside the correlators"},
    {0},
};

const Key INVERT_KEYS[] = {
    {KEY(InvertSettings, configurations, KEY_TEXT),
     KEY_LIST(InvertSettings, configuration_count, MAX_PATTERNS),
     .help = "gauge files or patterns, in HDF5 or ILDG"},
    {KEY(InvertSettings, lattice, KEY_GROUP), .members = LATTICE_KEYS_SIZE_OPTIONAL},
    {KEY(InvertSettings, device, KEY_GROUP), .members = DEVICE_KEYS},
    {KEY(InvertSettings, quarks, KEY_GROUP), KEY_LIST(InvertSettings, quark_count, MAX_QUARKS),
     .members = VALENCE_QUARK_KEYS, .group_size = sizeof(QuarkSettings),
     .help = "the valence quarks, as ( { ... }, ... )"},
    {KEY(InvertSettings, boundary, KEY_REAL), BOUNDARY_RULES},
    {KEY(InvertSettings, sources, KEY_GROUP), KEY_LIST(InvertSettings, source_count, MAX_SOURCES),
     .members = SOURCE_KEYS, .group_size = sizeof(SourceSettings), .fallback = "( {} )",
     .help = "the sources, over which correlators are averaged"},
    {KEY(InvertSettings, solver, KEY_GROUP), .members = SOLVER_KEYS},
    {KEY(InvertSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

bool invert_settings_read(InvertSettings *settings, Input *input, Error *error) {
    *settings = (InvertSettings){0};
    return input_read(input, INVERT_KEYS, settings, error) &&
           quarks_check(settings->quarks, settings->quark_count, input, error);
}

bool invert_plan(Lattice *lattice, const InvertSettings *settings, const Configuration *item,
                 const Comm *comm, const Input *input, Error *error) {
    const int *size = item->header.size;
    LatticeSettings wanted = settings->lattice;
    if (wanted.size[0] && memcmp(wanted.size, size, sizeof wanted.size) != 0)
        return REFUSE(input, "lattice.size", error, "%s has the extents [%d, %d, %d, %d]",
                      item->path, size[0], size[1], size[2], size[3]);
    memcpy(wanted.size, size, sizeof wanted.size);
    Error cause;
    if (!lattice_plan(lattice, &wanted, comm_size(comm), comm_rank(comm), &cause))
        return REFUSE(input, "lattice.grid", error, "%s: %s", item->path, cause.text);
    return sources_check(settings->sources, settings->source_count, size, item->path, input, error);
}
