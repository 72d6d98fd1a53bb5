// `lqcd measure`: all the measurements of a configuration in one step.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "campaign/results.h"
#include "campaign/sea.h"
#include "io/reader.h"
#include "measure/eigenvalues.h"
#include "measure/reweighting.h"

static const Result LINKS = {{"conf", GAUGE_FORMAT}};

static const Key OUTPUT_KEYS[] = {
    {KEY(CampaignOutput, directory, KEY_TEXT), .is_path = true, .fallback = "\"gauge\"",
     .help = "where results go"},
    {KEY(CampaignOutput, links, KEY_BOOL), .fallback = "false",
     .help = "whether to save the links as they were measured, after any gauge fixing"},
    {0},
};

const Key MEASURE_KEYS[] = {
    CAMPAIGN_KEYS,
    {MEASUREMENT_KEYS(CampaignSettings, measurements)},
    {QUARKS_KEY, .members = MEASURED_QUARK_KEYS, .optional = true,
     .help = "as for invert, or \"sea\"; for eigenvalues, quark loops and reweighting"},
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

static bool save_links(const Visit *visit, Error *error) {
    const Loops loops = gauge_loops(visit->gauge);
    const GaugeRecord record = {visit->item->number, .plaquette = loops.plaquette,
                                .rectangle = loops.rectangle, .labels = visit->item->header.labels};
    const Sites links = gauge_as_sites(visit->gauge);
    Writer *file = result_begin(visit->campaign, visit->item, LINKS);
    visit_put_gauge(visit, file);
    gauge_file_put(file, &record, &links);
    return writer_publish(file, error);
}

static bool check_links(const Campaign *campaign, Configuration *item, bool *are_current,
                        Error *error) {
    *are_current = true;
    return !campaign->settings->output.links ||
           result_check(campaign, item, LINKS, CHECK_HEADER, are_current, error);
}

static double link_bytes(Assignment assignment) {
    const GaugeHeader *header = assignment.header;
    return assignment.settings->output.links *
           field_file_bytes(header->size, 4 * header->colours * header->colours);
}

static bool measure(Visit *visit, Error *error) {
    Campaign *campaign = visit->campaign;
    const Measurements *set = &campaign->settings->measurements;
    Task task = visit_task(visit);
    task.context = visit;
    task.begin_file = begin_file;
    if (!measurements_run(set, measurements_wanted(set), task, error))
        return error->status == STATUS_NUMERICAL && FAIL_WITHIN(error, "%s", visit->item->path);
    if (campaign->settings->output.links && !save_links(visit, error))
        return false;
    pause_end_step(&campaign->pause);
    progress_advance(&campaign->progress, 1);
    return true;
}

// Whether it exists, and is not the result of an earlier job, or is the configuration itself.
static bool is_original(const char *path, const Configuration *item) {
    char *file = realpath(path, NULL), *own = realpath(item->path, NULL), *stamp = NULL;
    bool is_readable = false;
    if (file) {
        Reader *reader = reader_open(file, GAUGE_FORMAT);
        stamp = reader_get_text(reader, "configuration_stamp");
        is_readable = reader_close(reader, &(Error){0});
    }
    const bool answer = file && ((is_readable && !stamp) || (own && strcmp(file, own) == 0));
    free(file);
    free(own);
    free(stamp);
    return answer;
}

// In a run's directory, they would also be taken for its states.
static bool would_displace(const CampaignSettings *settings, const Configuration *item) {
    char *state = text_format("%s/state", settings->output.directory);
    char *target = result_path(&(Campaign){.settings = settings}, item, LINKS);
    const bool would = access(state, F_OK) == 0 || is_original(target, item);
    free(state);
    free(target);
    return would;
}

static bool is_reweighted(const Measurements *set, int quark) {
    const ReweightingSettings *own = measurements_settings(set, &REWEIGHTING);
    bool has_factor =
        eigenvalues_have_sign(measurements_settings(set, &EIGENVALUES), &set->quarks, quark);
    for (int i = 0; i < own->factor_count; i++)
        has_factor |= own->factors[i].quark == quark;
    return has_factor;
}

// A factor that starts from another quark than the sea's belongs to no ensemble.
static bool check(const CampaignSettings *settings, const Configuration *item, const Input *input,
                  Error *error) {
    const Quarks *quarks = &settings->measurements.quarks;
    if (settings->output.links && would_displace(settings, item))
        return REFUSE(input, "output.links", error,
                      "the saved links would take the names of the configurations in %s; choose "
                      "another output.directory",
                      settings->output.directory);
    for (int i = 0; i < quarks->count; i++)
        if (is_reweighted(&settings->measurements, i) &&
            !sea_may_have(item, &quarks->items[i], boundary_of(quarks, i)))
            return REFUSE(input, "quarks", error,
                          "quark %s is not a sea quark of %s, and so cannot be reweighted; quarks "
                          "= \"sea\" gives the ensemble's own",
                          quarks->items[i].name, item->path);
    return true;
}

const CampaignKind MEASURE_CAMPAIGN = {
    .keys = MEASURE_KEYS,
    .use = IN_MEASURE,
    .result = &GAUGE_RESULT,
    .file_names = (const char *const[]){"conf", "gauge", NULL},
    .unit = "configurations",
    .wants_polyakov = true,
    .check = check,
    .measure = measure,
    .other_bytes = link_bytes,
    .check_the_rest = check_links,
};
