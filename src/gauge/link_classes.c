#include "gauge/link_classes.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const PathSettings RECTANGLE[] = {PATH(1, 1, 1, 2, -1, -1, -2)};

// The offsets from a link to the parallel ones that share a loop with it.
typedef struct {
    int (*offsets)[4];
    int count;
} Rivals;

static void add_once(Rivals *rivals, const int offset[4]) {
    for (int i = 0; i < rivals->count; i++)
        if (memcmp(rivals->offsets[i], offset, sizeof *rivals->offsets) == 0)
            return;
    rivals->offsets =
        reallocate(rivals->offsets, (size_t)rivals->count + 1, sizeof *rivals->offsets);
    memcpy(rivals->offsets[rivals->count++], offset, sizeof *rivals->offsets);
}

static Rivals rivals_of(PathList loops, int mu) {
    const PathTable staples = orbits_of_staples(loops);
    Rivals rivals = {0};
    for (int i = mu * staples.count; i < (mu + 1) * staples.count; i++) {
        int x[4] = {0};
        for (Path path = staples.paths[i].path; path; path >>= STEP_BITS) {
            int base[4] = {x[0], x[1], x[2], x[3]};
            base[mu] -= path_sign(path) < 0;
            if (path_direction(path) == mu)
                add_once(&rivals, base);
            path_advance(x, path);
        }
    }
    free(staples.paths);
    return rivals;
}

// No loop goes along a direction whose extent is 1.
static bool is_whole_turns(const int offset[4], const int *size) {
    for (int nu = 0; nu < 4; nu++)
        if (size && size[nu] > 1 ? offset[nu] % size[nu] : offset[nu])
            return false;
    return true;
}

bool loops_repeat_a_link(const GaugeSettings *settings, const int *size) {
    const PathList loops = gauge_paths(settings).count
                               ? gauge_paths(settings)
                               : (PathList){RECTANGLE, gauge_weights(settings).c1 != 0};
    bool repeats = false;
    for (int mu = 0; mu < 4; mu++) {
        const Rivals rivals = rivals_of(loops, mu);
        for (int i = 0; i < rivals.count; i++)
            repeats |= is_whole_turns(rivals.offsets[i], size);
        free(rivals.offsets);
    }
    return repeats;
}

// Classes that repeat with these periods.
typedef struct {
    int period[4];
    int *classes, count;
} Pattern;

static size_t place_in(const Pattern *pattern, const int x[4], const int offset[4]) {
    size_t place = 0;
    for (int nu = 3; nu >= 0; nu--) {
        const int period = pattern->period[nu];
        place = place * period + ((x[nu] + offset[nu]) % period + period) % period;
    }
    return place;
}

// The shortest that fits the extent and keeps a link apart from its rivals' copies.
static int period_for(const Rivals *rivals, int nu, int extent) {
    int period = 1;
    for (int i = 0; i < rivals->count; i++)
        while (period < extent && (extent % period || period <= abs(rivals->offsets[i][nu])))
            period++;
    return period;
}

// Each link takes the lowest class that no rival has yet.
static Pattern greedy_pattern(const Rivals *rivals, const int size[4]) {
    Pattern pattern = {0};
    size_t volume = 1;
    for (int nu = 0; nu < 4; nu++)
        volume *= pattern.period[nu] = period_for(rivals, nu, size[nu]);
    pattern.classes = allocate(volume, sizeof *pattern.classes);
    size_t *barred_for = allocate((size_t)rivals->count + 1, sizeof *barred_for);
    for (size_t place = 0; place < volume; place++) {
        int x[4], own = 0;
        for (size_t nu = 0, rest = place; nu < 4; rest /= pattern.period[nu++])
            x[nu] = (int)(rest % pattern.period[nu]);
        for (int i = 0; i < rivals->count; i++) {
            const size_t other = place_in(&pattern, x, rivals->offsets[i]);
            if (other < place)
                barred_for[pattern.classes[other]] = place;
        }
        while (place > 0 && barred_for[own] == place)
            own++;
        pattern.classes[place] = own;
        pattern.count += own == pattern.count;
    }
    free(barred_for);
    return pattern;
}

// A label from 0 to 3 that differs between any two places on a ring that are 1 or 2 apart.
static int ring_label(int x, int extent) {
    const int in_threes = extent % 4 ? 6 : 0;
    return x < in_threes ? x % 3 : (x - in_threes) % 4;
}

// Rectangles join parallel links that are 1 or 2 apart sideways, or 1 apart lengthwise and at most
// 1 sideways.
static int class_with_rectangles(const Lattice *lattice, const int x[4], int mu) {
    int sideways = 0;
    for (int nu = 0; nu < 4; nu++)
        sideways += nu == mu ? 0 : ring_label(lattice->origin[nu] + x[nu], lattice->size[nu]);
    return 2 * (sideways % 4) + x[mu] % 2;
}

LinkClasses link_classes(const GaugeSettings *settings, const Lattice *lattice, int mu) {
    Pattern pattern = {.count = gauge_weights(settings).c1 == 0 ? 2 : 8};
    if (gauge_paths(settings).count) {
        const Rivals rivals = rivals_of(gauge_paths(settings), mu);
        pattern = greedy_pattern(&rivals, lattice->size);
        free(rivals.offsets);
    }
    const LinkClasses classes = {pattern.count,
                                 allocate((size_t)lattice->local_volume, sizeof(int))};
    for (int site = 0; site < lattice->local_volume; site++) {
        int x[4];
        lattice_coordinates(lattice, ALL_SITES, site, x);
        if (pattern.classes)
            classes.of_site[site] = pattern.classes[place_in(&pattern, x, lattice->origin)];
        else
            classes.of_site[site] = gauge_weights(settings).c1 == 0
                                        ? (int)site_parity(x)
                                        : class_with_rectangles(lattice, x, mu);
    }
    free(pattern.classes);
    return classes;
}
