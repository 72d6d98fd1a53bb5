#include "device/profile.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

enum { MAX_PENDING = 4096 };

typedef struct {
    char name[48];
    double seconds, bytes;
    long calls;
} Entry;

struct Profile {
    double started, build_seconds;
    Entry *entries;
    int entry_count, pending_count;
    cl_event pending[MAX_PENDING];
    int entry_of_pending[MAX_PENDING];
};

Profile *profile_create(void) {
    Profile *profile = allocate(1, sizeof *profile);
    profile->started = clock_seconds();
    return profile;
}

static void collect(Profile *profile) {
    for (int i = 0; i < profile->pending_count; i++) {
        cl_event event = profile->pending[i];
        cl_ulong start = 0, end = 0;
        clWaitForEvents(1, &event);
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        clReleaseEvent(event);
        profile->entries[profile->entry_of_pending[i]].seconds += 1e-9 * (double)(end - start);
    }
    profile->pending_count = 0;
}

void profile_destroy(Profile *profile) {
    if (!profile)
        return;
    collect(profile);
    free(profile->entries);
    free(profile);
}

static int find_entry(Profile *profile, const char *name) {
    for (int i = 0; i < profile->entry_count; i++)
        if (strcmp(profile->entries[i].name, name) == 0)
            return i;
    profile->entries =
        reallocate(profile->entries, (size_t)profile->entry_count + 1, sizeof(Entry));
    Entry *entry = &profile->entries[profile->entry_count];
    *entry = (Entry){0};
    snprintf(entry->name, sizeof entry->name, "%s", name);
    return profile->entry_count++;
}

cl_event *profile_event(Device *device, const char *name, double bytes) {
    Profile *profile = device->profile;
    if (!profile)
        return NULL;
    if (profile->pending_count == MAX_PENDING)
        collect(profile);
    const int index = find_entry(profile, name);
    profile->entries[index].calls++;
    profile->entries[index].bytes += bytes;
    profile->entry_of_pending[profile->pending_count] = index;
    return &profile->pending[profile->pending_count++];
}

void profile_add_build(Device *device, double seconds) {
    if (device->profile)
        device->profile->build_seconds += seconds;
}

static int longest_first(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

void device_log_profile(Device *device, Log *log) {
    Profile *profile = device->profile;
    if (!profile || !profile->entry_count)
        return;
    collect(profile);
    const double total = clock_seconds() - profile->started;
    qsort(profile->entries, (size_t)profile->entry_count, sizeof(Entry), longest_first);
    log_line(log, "%-36s %9s %9s %6s %10s %8s", "profile of rank 0", "calls", "seconds", "share",
             "us a call", "GB/s");
    double busy = 0;
    for (const Entry *e = profile->entries; e < profile->entries + profile->entry_count; e++) {
        log_line(log, "%-36s %9ld %9.4f %5.1f%% %10.1f %8.1f", e->name, e->calls, e->seconds,
                 100 * e->seconds / total, 1e6 * e->seconds / (double)e->calls,
                 1e-9 * e->bytes / e->seconds);
        busy += e->seconds;
    }
    log_line(log, "of %.3f s, the device worked for %.3f s and waited for the host for %.3f s",
             total, busy, total - busy);
    const Traffic traffic = comm_traffic(device->comm);
    log_line(log, "the host waited for the network for %.3f s, and built kernels for %.3f s",
             traffic.seconds_waited, profile->build_seconds);
    if (traffic.exchanges > 0)
        log_line(
            log,
            "%.0f global sums, and %.0f messages for %.0f halo exchanges of %.3f GB in all; %.0f "
            "exchanges used shared memory",
            traffic.sums, traffic.messages, traffic.exchanges, 1e-9 * traffic.halo_bytes,
            traffic.shared_exchanges);
}
