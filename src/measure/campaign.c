#include "measure/campaign.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/files.h"
#include "base/text.h"
#include "field/footprint.h"
#include "measure/results.h"

const Key FILE_GROUP_KEYS[] = {
    {KEY(FileGroup, colours, KEY_INT), .min = 2, .max = MAX_COLOURS, .optional = true,
     .help = "the N of SU(N), to check the files against"},
    {0},
};

typedef enum { MEASURED, FOUND_DONE, TAKEN, LEFT_OUT, PAUSED, FATAL, VERDICT_COUNT } Verdict;

bool campaign_has_finished(const Campaign *campaign, const Configuration *item) {
    const Measurement *measurement = campaign->measurement;
    return result_is_current(campaign, item, measurement->result, "", CHECK_WHOLE) &&
           (!measurement->has_the_rest || measurement->has_the_rest(campaign, item));
}

bool campaign_has_inputs(const Campaign *campaign, const Configuration *item, Error *error) {
    const Measurement *measurement = campaign->measurement;
    return !measurement->check_other_files || measurement->check_other_files(campaign, item, error);
}

static Verdict verdict_on(Status status) {
    return status == STATUS_PAUSED ? PAUSED : status == STATUS_NUMERICAL ? LEFT_OUT : FATAL;
}

static Verdict measure(Campaign *campaign, const Configuration *item, Device *device,
                       Error *error) {
    if (!pause_allows_step(&campaign->pause))
        return PAUSED;
    if (!campaign_has_inputs(campaign, item, error))
        return LEFT_OUT;
    Domain *domain = domain_create(device, &item->lattice);
    domain->pause = &campaign->pause;
    Gauge *gauge = gauge_create(domain, item->header.colours);
    StoredLoops stored = {.wants_polyakov = campaign->measurement->wants_polyakov};
    Verdict verdict = LEFT_OUT;
    if (gauge_load(gauge, item->path, &item->header, &stored, campaign->log, error)) {
        log_line(campaign->log, "configuration %" PRId64 ": %s, plaquette %.12f", item->number,
                 item->path, stored.loops.plaquette);
        const bool ok = campaign->measurement->measure(campaign, item, gauge, &stored, error);
        verdict = ok ? MEASURED : verdict_on(error->status);
    }
    gauge_destroy(gauge);
    domain_destroy(domain);
    return verdict;
}

static Verdict visit(Campaign *campaign, const Configuration *item, Device *device, Error *error) {
    Lock lock = {0};
    const LockOutcome outcome = results_claim(campaign, item, &lock, error);
    if (outcome == LOCK_FAILED)
        return FATAL;
    if (outcome == LOCK_BUSY) {
        log_notice(campaign->log, "%s is left to another job, which is working on it", item->path);
        return TAKEN;
    }
    const Verdict verdict =
        campaign_has_finished(campaign, item) ? FOUND_DONE : measure(campaign, item, device, error);
    lock_remove(&lock);
    return verdict;
}

static void conclude(Campaign *campaign, const Device *device, const int *tally) {
    const Configurations *all = campaign->configurations;
    if (tally[FOUND_DONE])
        log_line(campaign->log, "skipped %d configurations that were finished", tally[FOUND_DONE]);
    footprint_log_actual(device, campaign->log);
    char *result = text_format("results for %d of %d configurations are in %s",
                               tally[MEASURED] + tally[FOUND_DONE], all->count + all->unreadable,
                               campaign->settings->output.directory);
    pause_conclude(&campaign->pause, campaign->log, result);
    free(result);
}

bool campaign_run(Campaign *campaign, Device *device, Error *error) {
    const Configurations *all = campaign->configurations;
    const char *directory = campaign->settings->output.directory;
    const Comm *comm = campaign->comm;
    if (!comm_agree(comm, !comm_is_root(comm) || directory_create(directory, error), error))
        return false;
    Progress *progress = &campaign->progress;
    *progress = progress_begin(campaign->log, campaign->measurement->unit, 0, 0);
    int tally[VERDICT_COUNT] = {0};
    Status status = all->unreadable ? STATUS_FILE : STATUS_OK;
    for (int i = 0; i < all->count && !tally[PAUSED]; i++) {
        const long units =
            campaign->measurement->units((Assignment){campaign->settings, &all->items[i].header});
        progress->total = progress->done + units * (all->count - i);
        const Verdict verdict = visit(campaign, &all->items[i], device, error);
        if (verdict == FATAL)
            return false;
        if (verdict == LEFT_OUT) {
            log_error(campaign->log, error);
            pause_drop_step(&campaign->pause);
            status = MAX(status, error->status);
        }
        tally[verdict]++;
    }
    conclude(campaign, device, tally);
    return status == STATUS_OK || FAIL_LOGGED(error, status);
}
