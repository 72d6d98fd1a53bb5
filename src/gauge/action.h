// The plaquette plus rectangle action,
//   S = beta sum_x [c0 sum_{m<n} (1 - Re tr P / N) + c1 sum_{m!=n} (1 - Re tr R / N)],  c0 = 1 - 8
//   c1.
#pragma once

#include "config/input.h"
#include "gauge/gauge.h"

typedef struct {
    int action; // the named choice of c1, or -1
    double beta, c1;
    int colours;
} GaugeSettings;

extern const Key GAUGE_KEYS[];

// Derives c1 from the action's name, and refuses a c1 that contradicts it.
bool gauge_settings_resolve(GaugeSettings *settings, const Input *input, Error *error);

// Means of Re tr / N.
typedef struct {
    double plaquette, rectangle;
} Loops;

// Collective, as are the two below.
Loops gauge_loops(Gauge *gauge);

double gauge_action(Gauge *gauge, const GaugeSettings *settings);

// Overwrites an algebra field with -dS/d omega_a, where U changes to exp(omega_a T_a) U.
void gauge_force(Gauge *gauge, const GaugeSettings *settings, Field *force);

// A kernel of a file that includes kernels/gauge/staples.cl, and the arguments that go with it.
typedef struct {
    Kernel kernel;
    const Field *ghosts;
    double c0, c1;
} Staples;

// Collective, since it brings the ghosts up to date.
Staples gauge_staples(Gauge *gauge, const GaugeSettings *settings, const char *file,
                      const char *name);
