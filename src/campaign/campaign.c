#include "campaign/campaign.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "campaign/results.h"
#include "field/footprint.h"

typedef enum { MEASURED, FOUND_DONE, TAKEN, LEFT_OUT, PAUSED, FATAL, VERDICT_COUNT } Verdict;

// Whether it has all its results, sound and from the same links and settings.
static bool check_finished(const Campaign *campaign, Configuration *item, bool *is_finished,
                           Error *error) {
    const CampaignKind *kind = campaign->kind;
    return (!kind->stamp_other_files ||
            ON_ROOT(campaign->comm, kind->stamp_other_files(campaign->settings, item, error),
                    error)) &&
           result_check(campaign, item, (Result){*kind->result}, CHECK_WHOLE, is_finished, error) &&
           (!*is_finished || !kind->check_the_rest ||
            kind->check_the_rest(campaign, item, is_finished, error));
}

static bool check_inputs(const Campaign *campaign, const Configuration *item, Error *error) {
    const CampaignKind *kind = campaign->kind;
    return !kind->check_other_files ||
           ON_ROOT(campaign->comm, kind->check_other_files(campaign, item, error), error);
}

static bool foresee_one(const Campaign *campaign, Configuration *item, bool *is_finished,
                        Error *error) {
    bool lie_outside = false;
    if (!results_lie_outside(campaign, item, &lie_outside, error))
        return false;
    if (lie_outside)
        *item->folder = '\0';
    return check_finished(campaign, item, is_finished, error) &&
           (*is_finished || check_inputs(campaign, item, error));
}

static double disk_bytes(const Campaign *campaign, const Configuration *item) {
    const Subject subject = configuration_subject(item);
    const Assignment assignment = {campaign->settings, &item->header};
    return measurements_bytes(&campaign->settings->measurements, &subject, 1) +
           (campaign->kind->other_bytes ? campaign->kind->other_bytes(assignment) : 0);
}

bool campaign_foresee(const Campaign *campaign, Error *error) {
    const Configurations *all = campaign->configurations;
    int finished = 0, faults = all->unreadable;
    double bytes = 0;
    for (Configuration *item = all->items; item < all->items + all->count; item++) {
        bool is_finished = false;
        progress_heartbeat(campaign->log, "checking the results of %s", item->path);
        if (!foresee_one(campaign, item, &is_finished, error)) {
            log_error(campaign->log, error);
            faults++;
        }
        finished += is_finished;
        bytes += disk_bytes(campaign, item);
    }
    log_line(campaign->log, "# %d readable configurations, of which %d are finished", all->count,
             finished);
    log_line(campaign->log, "# disk: %s in all", text_size(bytes).text);
    if (finished < all->count)
        folder_doubt_room(campaign->settings->output.directory,
                          bytes * (all->count - finished) / all->count, campaign->log);
    return !faults || FAIL_LOGGED(error, STATUS_FILE);
}

Task visit_task(Visit *visit) {
    return (Task){.gauge = visit->gauge,
                  .fixed = &visit->fixed,
                  .stream = {.trajectory = (Word)visit->item->number},
                  .log = visit->campaign->log,
                  .indent = "  ",
                  .occasion = ""};
}

void visit_put_gauge(const Visit *visit, Writer *file) {
    fixed_gauge_put(&visit->fixed, file);
    if (!visit->fixed.name && *visit->item->header.condition)
        writer_put_text(file, "/", "gauge_condition", visit->item->header.condition);
}

Writer *visit_begin_result(const Visit *visit) {
    Writer *file =
        result_begin(visit->campaign, visit->item, (Result){*visit->campaign->kind->result});
    stored_loops_put(&visit->stored, visit->gauge, file);
    visit_put_gauge(visit, file);
    return file;
}

static Verdict verdict_on(Status status) {
    return status == STATUS_PAUSED ? PAUSED : status == STATUS_NUMERICAL ? LEFT_OUT : FATAL;
}

static void look_ahead(Campaign *campaign, const Configuration *item) {
    if (campaign->ahead_item == item)
        return;
    read_ahead_cancel(campaign->ahead);
    campaign->ahead_item = item;
    campaign->ahead =
        item ? read_ahead_start(campaign->comm, &item->lattice, item->path, &item->header) : NULL;
}

// The next one is read while the device works on this.
static bool load(Visit *visit, Error *error) {
    Campaign *campaign = visit->campaign;
    const Configuration *item = visit->item;
    look_ahead(campaign, item);
    const bool ok = gauge_load(visit->gauge, item->path, &item->header, campaign->ahead,
                               &visit->stored, campaign->log, error);
    campaign->ahead = NULL;
    look_ahead(campaign, campaign->next_item);
    return ok;
}

static Verdict measure(Campaign *campaign, Configuration *item, Device *device, Error *error) {
    if (!pause_allows_step(&campaign->pause))
        return PAUSED;
    if (!check_inputs(campaign, item, error) ||
        !ON_ROOT(campaign->comm, configuration_read_crc(item, error), error))
        return LEFT_OUT;
    Domain *domain = domain_create(device, &item->lattice);
    domain->pause = &campaign->pause;
    Gauge *gauge = gauge_create(domain, item->header.colours);
    Visit visit = {.campaign = campaign,
                   .item = item,
                   .gauge = gauge,
                   .stored = {.wants_polyakov = campaign->kind->wants_polyakov}};
    Verdict verdict = LEFT_OUT;
    if (load(&visit, error)) {
        log_line(campaign->log, "configuration %" PRId64 ": %s, plaquette %.12f", item->number,
                 item->path, visit.stored.loops.plaquette);
        const bool ok = campaign->kind->measure(&visit, error);
        verdict = ok ? MEASURED : verdict_on(error->status);
    }
    gauge_destroy(gauge);
    domain_destroy(domain);
    return verdict;
}

static Verdict work_on(Campaign *campaign, Configuration *item, Device *device, Error *error) {
    bool is_finished = false;
    if (!results_gather(campaign, item, error) ||
        !check_finished(campaign, item, &is_finished, error))
        return LEFT_OUT;
    return is_finished ? FOUND_DONE : measure(campaign, item, device, error);
}

static Verdict take_on(Campaign *campaign, Configuration *item, Device *device, Error *error) {
    if (!pause_allows_more(&campaign->pause, error))
        return PAUSED;
    progress_heartbeat(campaign->log, "checking the results of %s", item->path);
    const LockOutcome outcome = results_claim(campaign, item, error);
    if (outcome == LOCK_FAILED)
        return FATAL;
    const Verdict verdict = outcome == LOCK_BUSY ? TAKEN : work_on(campaign, item, device, error);
    const bool was_kept = outcome != LOCK_BUSY && results_release(campaign);
    if (!ON_ROOT(campaign->comm, directory_check(&campaign->directory, error), error))
        return FATAL;
    if (was_kept || (verdict != TAKEN && verdict != FATAL))
        return verdict;
    log_notice(campaign->log, "%s is left to another job, which is working on it", item->path);
    pause_drop_step(&campaign->pause);
    return TAKEN;
}

// Those without a result come first, so that checking the others cannot use up a job's time.
// Returns how many they are.
static int set_order(const Campaign *campaign, int *order) {
    const Configurations *all = campaign->configurations;
    bool *has_result = allocate((size_t)all->count, sizeof *has_result);
    for (int i = 0; comm_is_root(campaign->comm) && i < all->count; i++) {
        char *path = result_path(campaign, &all->items[i], (Result){*campaign->kind->result});
        has_result[i] = access(path, F_OK) == 0;
        free(path);
    }
    comm_broadcast(campaign->comm, has_result, (size_t)all->count * sizeof *has_result);
    int without = 0;
    for (int i = 0; i < all->count; i++)
        without += !has_result[i];
    for (int i = 0, next[] = {0, without}; i < all->count; i++)
        order[next[has_result[i]]++] = i;
    free(has_result);
    return without;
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

// False if the job must end at once. Else `status` is the gravest of the faults that it logged.
static bool take_all(Campaign *campaign, Device *device, int *tally, Status *status, Error *error) {
    const Configurations *all = campaign->configurations;
    Progress *progress = &campaign->progress;
    *progress = progress_begin(campaign->log, campaign->kind->unit, 0, 0);
    int *order = allocate((size_t)all->count, sizeof *order);
    const int unfinished = set_order(campaign, order);
    for (int i = 0; i < all->count && !tally[PAUSED] && !tally[FATAL]; i++) {
        Configuration *item = &all->items[order[i]];
        const long units =
            campaign->kind->units ? campaign->kind->units(campaign->settings, item) : 1;
        progress->total = progress->done + units * ((i < unfinished ? unfinished : all->count) - i);
        campaign->next_item = i + 1 < unfinished ? &all->items[order[i + 1]] : NULL;
        const Verdict verdict = take_on(campaign, item, device, error);
        if (verdict == LEFT_OUT) {
            log_error(campaign->log, error);
            pause_drop_step(&campaign->pause);
            *status = MAX(*status, error->status);
        }
        tally[verdict]++;
    }
    look_ahead(campaign, NULL);
    free(order);
    return !tally[FATAL];
}

bool campaign_run(Campaign *campaign, Device *device, Error *error) {
    const char *path = campaign->settings->output.directory;
    int tally[VERDICT_COUNT] = {0};
    Status status = campaign->configurations->unreadable ? STATUS_FILE : STATUS_OK;
    const bool ok = ON_ROOT(campaign->comm,
                            folder_create(path, error) &&
                                directory_open(&campaign->directory, path, campaign->log, error),
                            error) &&
                    take_all(campaign, device, tally, &status, error);
    if (ok)
        conclude(campaign, device, tally);
    directory_close(&campaign->directory);
    return ok && (status == STATUS_OK || FAIL_LOGGED(error, status));
}
