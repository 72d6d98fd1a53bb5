// All links of one direction and class are updated at once.
#include "gauge/heatbath.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

// The sites of one direction, sorted by class.
typedef struct {
    int classes, *starts;
    Buffer *sites;
} Schedule;

struct Heatbath {
    Gauge *gauge;
    GaugeSettings settings;
    Schedule schedules[4];
    int most_classes;
};

static void sort_sites(Schedule *schedule, LinkClasses classes, int volume) {
    schedule->classes = classes.count;
    schedule->starts = allocate((size_t)classes.count + 1, sizeof(int));
    int *sites = allocate((size_t)volume, sizeof *sites), *starts = schedule->starts;
    for (int site = 0; site < volume; site++)
        starts[classes.of_site[site]]++;
    for (int group = 0; group < classes.count; group++)
        starts[group + 1] += starts[group];
    for (int site = volume - 1; site >= 0; site--)
        sites[--starts[classes.of_site[site]]] = site;
    buffer_write(schedule->sites, 0, volume * sizeof *sites, sites);
    free(sites);
    free(classes.of_site);
}

// A rehearsal needs only the memory, and one empty class to go through.
static Schedule schedule_create(const Domain *domain, const GaugeSettings *settings, int mu) {
    const Lattice *lattice = &domain->lattice;
    Schedule schedule = {.sites =
                             buffer_acquire(domain->device, lattice->local_volume * sizeof(int))};
    if (device_is_rehearsing(domain->device))
        sort_sites(&schedule, (LinkClasses){.count = 1}, 0);
    else
        sort_sites(&schedule, link_classes(settings, lattice, mu), lattice->local_volume);
    return schedule;
}

Heatbath *heatbath_create(Gauge *gauge, const GaugeSettings *settings) {
    Heatbath *heatbath = allocate(1, sizeof *heatbath);
    *heatbath = (Heatbath){gauge, *settings};
    for (int mu = 0; mu < 4; mu++) {
        if (lattice_lacks(&gauge->domain->lattice, mu))
            continue;
        heatbath->schedules[mu] = schedule_create(gauge->domain, settings, mu);
        heatbath->most_classes = MAX(heatbath->most_classes, heatbath->schedules[mu].classes);
    }
    return heatbath;
}

void heatbath_destroy(Heatbath *heatbath) {
    for (int mu = 0; heatbath && mu < 4; mu++) {
        buffer_release(heatbath->schedules[mu].sites);
        free(heatbath->schedules[mu].starts);
    }
    free(heatbath);
}

static void update_class(Heatbath *heatbath, int mu, int group, bool overrelax,
                         RandomStream stream) {
    Gauge *gauge = heatbath->gauge;
    const Lattice *lattice = &gauge->domain->lattice;
    Staples staples = gauge_staples(gauge, &heatbath->settings, "gauge/heatbath.cl", "update");
    kernel_define(&staples.kernel, "OVERRELAX", overrelax);
    const Schedule *schedule = &heatbath->schedules[mu];
    const int first = schedule->starts[group], count = schedule->starts[group + 1] - first;
    const Range range = {{count ? count : 1, 1}, {GROUP, 1}};
    LAUNCH(gauge->domain->device, staples.kernel, range, ARG_FIELD(&gauge->links),
           ARG_FIELD(&gauge->links), ARG_FIELD(&staples.walk.ghosts->links),
           ARG_BUFFER(schedule->sites), ARG_VALUE(first), ARG_VALUE(count), ARG_VALUE(mu),
           ARG_ACTION(staples), ARG_VALUE(stream), ARG_VALUE(lattice->origin),
           ARG_VALUE(lattice->size));
    buffer_release(staples.walk.table);
    gauge_changed(gauge);
}

static void update_all(Heatbath *heatbath, bool overrelax, RandomStream stream) {
    for (int group = 0; group < heatbath->most_classes; group++)
        for (int mu = 0; mu < 4; mu++)
            if (group < heatbath->schedules[mu].classes)
                update_class(heatbath, mu, group, overrelax, stream);
}

void heatbath_overrelax(Heatbath *heatbath) {
    update_all(heatbath, true, (RandomStream){0});
}

void heatbath_sweep(Heatbath *heatbath, RandomStream stream, int overrelaxations) {
    update_all(heatbath, false, stream_for(stream, RANDOM_HEATBATH, 0));
    for (int i = 0; i < overrelaxations; i++)
        heatbath_overrelax(heatbath);
    gauge_project(heatbath->gauge);
}
