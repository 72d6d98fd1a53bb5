// The links of one direction fall into classes, within which no two share a loop. A class is
// updated at once.
#include "gauge/heatbath.h"

#include <stdlib.h>

#include "base/memory.h"

enum { MAX_CLASSES = 8 };

struct Heatbath {
    Gauge *gauge;
    GaugeSettings settings;
    int classes;
    Buffer *sites[4];               // for each direction, sorted by class
    int starts[4][MAX_CLASSES + 1]; // of the classes in that
};

bool heatbath_fits(const GaugeSettings *settings, const int size[4]) {
    return settings->c1 == 0 || (size[0] > 2 && size[1] > 2 && size[2] > 2 && size[3] > 2);
}

// A label from 0 to 3 that differs between any two places on a ring that are 1 or 2 apart.
static int ring_label(int x, int extent) {
    const int in_threes = extent % 4 ? 6 : 0;
    return x < in_threes ? x % 3 : (x - in_threes) % 4;
}

// Rectangles join parallel links that are 1 or 2 apart sideways, or 1 apart lengthwise and at most
// 1 sideways. Plaquettes only join those 1 apart sideways.
static int class_of(const Heatbath *heatbath, int site, int mu) {
    const Lattice *lattice = &heatbath->gauge->domain->lattice;
    int x[4], sideways = 0;
    lattice_coordinates(lattice, ALL_SITES, site, x);
    if (heatbath->classes == 2)
        return (int)site_parity(x);
    for (int nu = 0; nu < 4; nu++)
        sideways += nu == mu ? 0 : ring_label(lattice->origin[nu] + x[nu], lattice->size[nu]);
    return 2 * (sideways % 4) + x[mu] % 2;
}

static void sort_sites(Heatbath *heatbath, int mu) {
    const int volume = heatbath->gauge->links.sites;
    int *sites = allocate((size_t)volume, sizeof *sites), count = 0;
    for (int group = 0; group < heatbath->classes; group++) {
        for (int site = 0; site < volume; site++)
            if (class_of(heatbath, site, mu) == group)
                sites[count++] = site;
        heatbath->starts[mu][group + 1] = count;
    }
    heatbath->sites[mu] = buffer_acquire(heatbath->gauge->domain->device, volume * sizeof *sites);
    buffer_write(heatbath->sites[mu], 0, volume * sizeof *sites, sites);
    free(sites);
}

Heatbath *heatbath_create(Gauge *gauge, const GaugeSettings *settings) {
    Heatbath *heatbath = allocate(1, sizeof *heatbath);
    *heatbath = (Heatbath){gauge, *settings, settings->c1 == 0 ? 2 : MAX_CLASSES};
    for (int mu = 0; mu < 4; mu++)
        sort_sites(heatbath, mu);
    return heatbath;
}

void heatbath_destroy(Heatbath *heatbath) {
    for (int mu = 0; heatbath && mu < 4; mu++)
        buffer_release(heatbath->sites[mu]);
    free(heatbath);
}

static void update_class(Heatbath *heatbath, int mu, int group, bool overrelax,
                         RandomStream stream) {
    Gauge *gauge = heatbath->gauge;
    const Lattice *lattice = &gauge->domain->lattice;
    Staples staples = gauge_staples(gauge, &heatbath->settings, "gauge/heatbath.cl", "update");
    kernel_define(&staples.kernel, "OVERRELAX", overrelax);
    const int first = heatbath->starts[mu][group], count = heatbath->starts[mu][group + 1] - first;
    const Range range = {{count ? count : 1, 1}, {GROUP, 1}};
    LAUNCH(gauge->domain->device, staples.kernel, range, ARG_FIELD(&gauge->links),
           ARG_FIELD(&gauge->links), ARG_FIELD(staples.ghosts), ARG_BUFFER(heatbath->sites[mu]),
           ARG_VALUE(first), ARG_VALUE(count), ARG_VALUE(mu), ARG_VALUE(staples.c0),
           ARG_VALUE(staples.c1), ARG_VALUE(stream), ARG_VALUE(lattice->origin),
           ARG_VALUE(lattice->size));
    gauge_changed(gauge);
}

static void update_all(Heatbath *heatbath, bool overrelax, RandomStream stream) {
    for (int group = 0; group < heatbath->classes; group++)
        for (int mu = 0; mu < 4; mu++)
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
