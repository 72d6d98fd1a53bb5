// The two commands that work through a set of configurations.
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "campaign/campaign.h"
#include "campaign/sea.h"
#include "cli/command.h"
#include "config/format.h"

static bool plan_one(Invocation *invocation, const Campaign *campaign, Configuration *item,
                     Error *error) {
    const int *size = item->header.size;
    LatticeSettings wanted = campaign->settings->lattice;
    if (wanted.size[0] && memcmp(wanted.size, size, sizeof wanted.size) != 0)
        return REFUSE(invocation->input, "lattice.size", error, "%s has the extents [%s]",
                      item->path, text_directions(size, size, ", ").text);
    const int colours = campaign->settings->gauge.colours;
    if (colours && colours != item->header.colours)
        return REFUSE(invocation->input, "gauge.colours", error, "%s has %d colours", item->path,
                      item->header.colours);
    const int boundary = item->header.is_open ? TIME_OPEN : TIME_PERIODIC;
    if (wanted.time_boundary >= 0 && wanted.time_boundary != boundary)
        return REFUSE(invocation->input, "lattice.time_boundary", error, "%s is %s in time",
                      item->path, TIME_BOUNDARIES[boundary]);
    wanted.time_boundary = boundary;
    memcpy(wanted.size, size, sizeof wanted.size);
    if (!invocation_plan(invocation, &wanted, &item->lattice, error))
        return FAIL_WITHIN(error, "%s", item->path);
    return campaign_check(campaign, item, invocation->input, error);
}

static bool has_new_shape(const Configurations *found, int i) {
    const Configuration *item = &found->items[i];
    return i == 0 || item[-1].header.colours != item->header.colours ||
           item[-1].header.is_open != item->header.is_open ||
           !item[-1].couplings != !item->couplings ||
           memcmp(item[-1].header.size, item->header.size, sizeof item->header.size) != 0;
}

static bool forecast(Invocation *invocation, const Campaign *campaign, const Configuration *item,
                     Error *error) {
    const Lattice *lattice = &item->lattice;
    const Assignment assignment = {campaign->settings, &item->header};
    if (!invocation_foresee_memory(invocation, &campaign->settings->device, lattice,
                                   campaign_work(&assignment), error))
        return false;
    if (!campaign->kind->describe)
        return true;
    Device *typical = device_open_typical(campaign->comm, &campaign->settings->device);
    Domain *domain = domain_create(typical, lattice);
    campaign->kind->describe(domain, assignment, campaign->log);
    domain_destroy(domain);
    device_close(typical);
    return true;
}

// Once for each stretch of the list that is of one ensemble.
static void doubt_ensembles(const Campaign *campaign) {
    const Configurations *found = campaign->configurations;
    const Configuration *last = NULL;
    for (const Configuration *item = found->items; item < found->items + found->count; item++) {
        const char *ensemble = item->header.lineage.ensemble;
        const bool is_new =
            *ensemble && !(last && strcmp(last->header.lineage.ensemble, ensemble) == 0);
        if (campaign->kind->doubt && (is_new || item == found->items))
            campaign->kind->doubt(campaign->settings, item, campaign->log);
        if (!is_new)
            continue;
        if (last)
            log_notice(
                campaign->log,
                "%s and %s are of different ensembles, whose results the analysis will not mix%s",
                last->path, item->path,
                item->header.lineage.has_seed
                    ? ""
                    : "; if only their labels differ, give the key ensemble");
        last = item;
    }
}

static bool plan_all(Invocation *invocation, const Campaign *campaign, Error *error) {
    const Configurations *found = campaign->configurations;
    for (int i = 0; i < found->count; i++) {
        Configuration *item = &found->items[i];
        if (!has_new_shape(found, i)) {
            item->lattice = item[-1].lattice;
            continue;
        }
        if (!plan_one(invocation, campaign, item, error))
            return false;
        invocation_log_lattice(invocation, &item->lattice);
        if (invocation->arguments.dry_run && !forecast(invocation, campaign, item, error))
            return false;
    }
    doubt_ensembles(campaign);
    return found->count > 0 || !found->unreadable || FAIL_LOGGED(error, STATUS_FILE);
}

static bool run_on_device(Invocation *invocation, Campaign *campaign, Error *error) {
    Device *device = invocation_open_device(invocation, &campaign->settings->device, error);
    if (!device)
        return false;
    campaign->provenance.device = device_info(device)->name;
    const Configurations *found = campaign->configurations;
    bool ok = true;
    for (int i = 0; ok && i < found->count; i++) {
        const Assignment assignment = {campaign->settings, &found->items[i].header};
        ok = !has_new_shape(found, i) || invocation_prepare(device, &found->items[i].lattice,
                                                            campaign_work(&assignment), error);
    }
    campaign->pause =
        pause_create(campaign->comm, invocation->started, campaign->settings->walltime,
                     campaign->settings->output.directory);
    campaign->pause.shares_stop = invocation->arguments.part.count > 1;
    ok = ok && campaign_run(campaign, device, error);
    pause_destroy(&campaign->pause);
    invocation_close_device(invocation, device);
    return ok;
}

static bool dry_run(const Campaign *campaign, Error *error) {
    if (!ON_ROOT(campaign->comm, folder_check_writable(campaign->settings->output.directory, error),
                 error))
        return false;
    const bool ok = campaign_foresee(campaign, error);
    log_line(campaign->log, "%s", campaign->provenance.settings);
    return ok;
}

static bool run_with(Invocation *invocation, const CampaignKind *kind,
                     const CampaignSettings *settings, Configurations *found, Error *error) {
    configurations_keep_part(found, invocation->arguments.part);
    char *resolved = settings_format(settings->measurements.keys, settings);
    Campaign campaign = {.kind = kind,
                         .settings = settings,
                         .configurations = found,
                         .comm = invocation->comm,
                         .log = &invocation->log,
                         .provenance = {input_text(invocation->input), resolved}};
    const bool ok = plan_all(invocation, &campaign, error) &&
                    (invocation->arguments.dry_run ? dry_run(&campaign, error)
                                                   : run_on_device(invocation, &campaign, error));
    free(resolved);
    return ok;
}

// Its files have the same names as a campaign's.
static bool is_online_folder(const Comm *comm, const char *directory) {
    char *path = text_format("%s", directory), *name = text_format("%s", directory);
    char *history = text_format("%s/history.h5", dirname(path));
    const bool is_online = strcmp(basename(name), "online") == 0 && access(history, F_OK) == 0;
    free(history);
    free(name);
    free(path);
    return comm_any(comm, is_online);
}

static bool find(Invocation *invocation, const CampaignSettings *settings, Configurations *found,
                 Error *error) {
    const Arguments *arguments = &invocation->arguments;
    if (is_online_folder(invocation->comm, settings->output.directory))
        return REFUSE(invocation->input, "output.directory", error,
                      "holds a run's own measurements; choose another");
    Selection selection = {settings->files, settings->output.directory, arguments->part,
                           arguments->gauge};
    memcpy(selection.options.size, settings->lattice.size, sizeof selection.options.size);
    return configurations_find(found, invocation->comm, &selection, invocation->input,
                               &invocation->log, error);
}

// The quarks must come from the files before the whole input can be read.
static bool find_with_sea(Invocation *invocation, const CampaignKind *kind, Configurations *found,
                          Error *error) {
    static const char *const NAMES[] = {"configurations", "ensemble", "replicas", "lattice",
                                        "output"};
    Key keys[COUNT_OF(NAMES) + 1] = {0};
    for (int i = 0; i < COUNT_OF(NAMES); i++)
        keys[i] = *schema_find(kind->keys, NAMES[i]);
    CampaignSettings settings = {0};
    return input_read_part(invocation->input, keys, &settings, error) &&
           find(invocation, &settings, found, error) &&
           sea_adopt(invocation->input, schema_find(kind->keys, "quarks")->members, found, error);
}

static bool run(Invocation *invocation, const CampaignKind *kind, Error *error) {
    const bool takes_sea = input_word(invocation->input, "quarks");
    Configurations found = {0};
    const CampaignSettings *settings = !takes_sea || find_with_sea(invocation, kind, &found, error)
                                           ? campaign_settings_read(kind, invocation->input, error)
                                           : NULL;
    const bool ok = settings && (takes_sea || find(invocation, settings, &found, error)) &&
                    run_with(invocation, kind, settings, &found, error);
    configurations_destroy(&found);
    return ok;
}

static bool run_invert(Invocation *invocation, Error *error) {
    return run(invocation, &INVERT_CAMPAIGN, error);
}

static bool run_measure(Invocation *invocation, Error *error) {
    return run(invocation, &MEASURE_CAMPAIGN, error);
}

const Command INVERT_COMMAND = {
    .name = "invert",
    .summary = "Compute propagators and hadron correlators on configurations",
    .takes = TAKES_AS_A_JOB | TAKES_PART,
    .keys = INVERT_KEYS,
    .use = IN_INVERT,
    .run = run_invert,
    .operands = INPUT_OPERAND,
};

const Command MEASURE_COMMAND = {
    .name = "measure",
    .summary =
        "Measure loops, the flow, eigenvalues and more on configurations, or fix their gauge",
    .takes = TAKES_AS_A_JOB | TAKES_PART,
    .keys = MEASURE_KEYS,
    .use = IN_MEASURE,
    .run = run_measure,
    .operands = INPUT_OPERAND,
};
