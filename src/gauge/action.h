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
    // With a tadpole factor, c0 is 1 and c1 is NaN. Only the one-loop action has a number of
    // flavours, and is then made of the derived paths.
    double u0, hisq_flavours;
    PathSettings one_loop[3];
} GaugeSettings;

extern const Key GAUGE_KEYS[];

#define COLOURS_KEY                                                                      \
    KEY(GaugeSettings, colours, KEY_INT), .min = 2, .max = MAX_COLOURS, .fallback = "3", \
                                          .physics = true, .help = "the N of SU(N)"

// Checks the input's group `gauge`, and derives the weights from the action's name. The sea has so
// many HISQ flavours.
bool gauge_settings_resolve(GaugeSettings *settings, int hisq_flavours, const Input *input,
                            Error *error);

// Checks that the action exists in so many dimensions.
bool gauge_settings_fit(const GaugeSettings *settings, int dimensions, const Input *input,
                        Error *error);

// Those that the action is made of, or none for plaquettes and rectangles. It refers to `settings`.
PathList gauge_paths(const GaugeSettings *settings);

typedef struct {
    double c0, c1;
} LoopWeights;

LoopWeights gauge_weights(const GaugeSettings *settings);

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
