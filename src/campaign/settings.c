// A campaign's settings, and what follows from them for one configuration.
#include "base/memory.h"
#include "campaign/campaign.h"

const Key FILE_GROUP_KEYS[] = {
    {KEY(FileGroup, colours, KEY_INT), .min = 2, .max = MAX_COLOURS, .optional = true,
     .help = "the N of SU(N), to check the files against"},
    {0},
};

const CampaignSettings *campaign_settings_read(const CampaignKind *kind, Input *input,
                                               Error *error) {
    CampaignSettings *settings = input_own(input, allocate(1, sizeof *settings));
    Measurements *set = &settings->measurements;
    if (!measurements_read(set, kind->keys, kind->use, settings, input, error) ||
        !quarks_resolve(set->quarks.items, set->quarks.count,
                        schema_find(kind->keys, "quarks")->members, input, error) ||
        !measurements_resolve(set, input, error))
        return NULL;
    settings->lattice.reach = measurements_reach(set);
    return settings;
}

bool campaign_check(const Campaign *campaign, const Configuration *item, const Input *input,
                    Error *error) {
    const Subject subject = configuration_subject(item);
    return (!campaign->kind->check ||
            campaign->kind->check(campaign->settings, item, input, error)) &&
           measurements_check(&campaign->settings->measurements, &subject, input, error);
}

static void rehearse(Domain *domain, const void *context) {
    const Assignment *assignment = context;
    Gauge *gauge = gauge_create(domain, assignment->header->colours);
    gauge_loops(gauge);
    measurements_rehearse(&assignment->settings->measurements, gauge, 0);
    gauge_destroy(gauge);
}

Work campaign_work(const Assignment *assignment) {
    return (Work){rehearse, assignment};
}
