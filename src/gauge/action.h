// The gauge action: beta times the sum of coefficient (1 - Re tr / N) over all loops. These are the
// images of a list of paths, or else plaquettes with c0 = 1 - 8 c1 and rectangles with c1, which
// have kernels of their own. On an open lattice the spatial loops of the two boundaries have a
// further factor cG / 2.
#pragma once

#include "config/input.h"
#include "gauge/path_sums.h"

typedef struct {
    int action; // the named choice of c1, or -1
    double beta, c1, cG;
    int colours;
    PathList paths;
} GaugeSettings;

extern const Key GAUGE_KEYS[];

#define COLOURS_KEY                                                                      \
    KEY(GaugeSettings, colours, KEY_INT), .min = 2, .max = MAX_COLOURS, .fallback = "3", \
                                          .physics = true, .help = "the N of SU(N)"

// Checks the input's group `gauge`, and derives c1 from the action's name.
bool gauge_settings_resolve(GaugeSettings *settings, const Input *input, Error *error);

// Means of Re tr / N. On an open lattice they are over the loops that fit, with the weights of the
// action at cG = 1.
typedef struct {
    double plaquette, rectangle;
} Loops;

// Collective, as are the three below.
Loops gauge_loops(Gauge *gauge);

// The plaquette as other codes' headers state it: unweighted, with the missing ones as zeros.
double gauge_plain_plaquette(Gauge *gauge);

double gauge_action(Gauge *gauge, const GaugeSettings *settings);

// Overwrites an algebra field with -dS/d omega_a, where U changes to exp(omega_a T_a) U.
void gauge_force(Gauge *gauge, const GaugeSettings *settings, Field *force);

// A kernel of a file that includes kernels/gauge/staples.cl, and the arguments that go with it.
typedef struct {
    Kernel kernel;
    Walk walk; // with a table only for a list of paths
    double c0, c1, cg;
    Edges edges;
} Staples;

#define ARG_ACTION(staples)                                                       \
    ARG_DOUBLE((staples).c0), ARG_DOUBLE((staples).c1), ARG_WALK((staples).walk), \
        ARG_VALUE((staples).edges), ARG_DOUBLE((staples).cg)

// Collective, since it brings the ghosts up to date. The caller releases the walk's table.
Staples gauge_staples(Gauge *gauge, const GaugeSettings *settings, const char *file,
                      const char *name);
