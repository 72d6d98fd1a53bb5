// `lqcd measure`: all the measurements of a configuration in one step.
#include "campaign/campaign.h"
#include "campaign/sea.h"
#include "measure/reweighting.h"

static const Key OUTPUT_KEYS[] = {
    {KEY(CampaignOutput, directory, KEY_TEXT), .is_path = true, .fallback = "\"gauge\"",
     .help = "where results go"},
    {0},
};

const Key MEASURE_KEYS[] = {
    CAMPAIGN_KEYS,
    {MEASUREMENT_KEYS(CampaignSettings, measurements)},
    {QUARKS_KEY, .members = MEASURED_QUARK_KEYS, .optional = true,
     .help = "as for invert, or \"sea\"; for reweighting, and stored with the results"},
    {BOUNDARY_KEY},
    {KEY(CampaignSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

static Writer *begin_file(void *context) {
    const Visit *visit = context;
    const Quarks *quarks = &visit->campaign->settings->measurements.quarks;
    Writer *file = visit_begin_result(visit);
    quarks_put(quarks->items, quarks->count, quarks->boundary, file);
    return file;
}

static bool measure(Visit *visit, Error *error) {
    Campaign *campaign = visit->campaign;
    const Measurements *set = &campaign->settings->measurements;
    Task task = visit_task(visit);
    task.context = visit;
    task.begin_file = begin_file;
    if (!measurements_run(set, measurements_wanted(set), task, error))
        return error->status == STATUS_NUMERICAL && FAIL_WITHIN(error, "%s", visit->item->path);
    pause_end_step(&campaign->pause);
    progress_advance(&campaign->progress, 1);
    return true;
}

// A factor that starts from another quark than the sea's belongs to no ensemble.
static bool check(const CampaignSettings *settings, const Configuration *item, const Input *input,
                  Error *error) {
    const Measurements *set = &settings->measurements;
    const ReweightingSettings *own = measurements_settings(set, &REWEIGHTING);
    for (int i = 0; i < own->factor_count; i++) {
        const Reweighting *factor = &own->factors[i];
        if (!sea_may_have(item, &factor->sea, boundary_of(&set->quarks, factor->quark)))
            return REFUSE(input, "quarks", error,
                          "quark %s is not a sea quark of %s, and so cannot be reweighted; quarks "
                          "= \"sea\" gives the ensemble's own",
                          factor->sea.name, item->path);
    }
    return true;
}

const CampaignKind MEASURE_CAMPAIGN = {
    .keys = MEASURE_KEYS,
    .use = IN_MEASURE,
    .result = &GAUGE_RESULT,
    .file_names = (const char *const[]){"gauge", NULL},
    .unit = "configurations",
    .wants_polyakov = true,
    .check = check,
    .measure = measure,
};
