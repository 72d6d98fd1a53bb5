#include "measure/observables.h"

#include "base/memory.h"
#include "measure/results.h"

static const Key OUTPUT_KEYS[] = {
    {KEY(CampaignOutput, directory, KEY_TEXT), .fallback = "\"gauge\"", .help = "where results go"},
    {0},
};

const Key OBSERVABLES_KEYS[] = {
    CAMPAIGN_KEYS,
    {KEY(CampaignSettings, output, KEY_GROUP), .members = OUTPUT_KEYS},
    {0},
};

static const CampaignSettings *read_settings(Input *input, Error *error) {
    CampaignSettings *settings = input_own(input, allocate(1, sizeof *settings));
    return input_read(input, OBSERVABLES_KEYS, settings, error) ? settings : NULL;
}

static long units(const CampaignSettings *settings) {
    (void)settings;
    return 1;
}

static double disk_bytes(const CampaignSettings *settings, const int size[4]) {
    (void)settings, (void)size;
    return SMALL_FILE_BYTES;
}

static void rehearse(Domain *domain, const void *settings) {
    (void)settings;
    Gauge *gauge = gauge_create(domain, LINK_COLOURS);
    gauge_loops(gauge);
    gauge_destroy(gauge);
}

static bool measure(Campaign *campaign, const Configuration *item, Gauge *gauge,
                    const StoredLoops *stored, Error *error) {
    (void)gauge;
    Writer *file = result_begin(campaign, item, OBSERVABLES.result, "");
    writer_put_numbers(file, "/", "plaquette", VALUE_REAL, &stored->loops.plaquette, 1);
    writer_put_numbers(file, "/", "rectangle", VALUE_REAL, &stored->loops.rectangle, 1);
    writer_put_numbers(file, "/", "polyakov", VALUE_COMPLEX, &stored->polyakov, 1);
    if (!writer_publish(file, error))
        return false;
    pause_end_step(&campaign->pause);
    progress_advance(&campaign->progress, 1);
    return true;
}

const Measurement OBSERVABLES = {OBSERVABLES_KEYS,
                                 {"gauge", "lqcd gauge observables"},
                                 (const char *const[]){"gauge", NULL},
                                 "configurations",
                                 .wants_polyakov = true,
                                 .read = read_settings,
                                 .units = units,
                                 .disk_bytes = disk_bytes,
                                 .rehearse = rehearse,
                                 .measure = measure};
