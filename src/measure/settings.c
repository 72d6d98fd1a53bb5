#include "measure/settings.h"

#include "base/memory.h"
#include "dirac/hopping.h"

static const Key OUTPUT_KEYS[] = {
    {KEY(CampaignOutput, directory, KEY_TEXT), .fallback = "\"props\"", .help = "where results go"},
    {KEY(CampaignOutput, propagators, KEY_BOOL), .fallback = "false",
     .help = "whether to store propagators beside the correlators"},
    {0},
};

const Key INVERT_KEYS[] = {
    CAMPAIGN_KEYS,
    {KEY(InvertSettings, quarks, KEY_GROUP), KEY_LIST(InvertSettings, quark_count, MAX_QUARKS),
     .members = VALENCE_QUARK_KEYS, .group_size = sizeof(QuarkSettings), .physics = true,
     .help = "the valence quarks, as ( { ... }, ... )"},
    {KEY(InvertSettings, boundary, KEY_REAL), BOUNDARY_RULES},
    {KEY(InvertSettings, sources, KEY_GROUP), KEY_LIST(InvertSettings, source_count, MAX_SOURCES),
     .members = SOURCE_KEYS, .group_size = sizeof(SourceSettings), .fallback = "( {} )",
     .physics = true, .help = "the sources, over which correlators are averaged"},
    {KEY(InvertSettings, solver, KEY_GROUP), .members = SOLVER_KEYS},
    {KEY(CampaignSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

const CampaignSettings *invert_settings_read(Input *input, Error *error) {
    InvertSettings *settings = input_own(input, allocate(1, sizeof *settings));
    const bool ok = input_read(input, INVERT_KEYS, settings, error) &&
                    quarks_check(settings->quarks, settings->quark_count, input, error);
    return ok ? &settings->campaign : NULL;
}
