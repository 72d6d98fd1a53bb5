// Reading and checking the group `gauge`.
#include <math.h>

#include "base/memory.h"
#include "gauge/action.h"

static const char *const ACTIONS[] = {"wilson",           "symanzik",          "iwasaki", "dbw2",
                                      "tadpole-symanzik", "one-loop-symanzik", NULL};
static const double ACTION_C1[] = {0, -1.0 / 12, -0.331, -1.4088};

enum { TADPOLE = COUNT_OF(ACTION_C1), ONE_LOOP };

const Key GAUGE_KEYS[] = {
    {KEY(GaugeSettings, action, KEY_CHOICE), .choices = ACTIONS, .optional = true,
     .help = "the action, \"wilson\" unless c1 or paths are given"},
    {KEY(GaugeSettings, beta, KEY_REAL), .max = 1e6, .physics = true,
     .help = "the inverse coupling"},
    {PATHS_KEY(GaugeSettings, paths),
     .help = "closed paths, as ( { ... }, ... ), in place of action"},
    {KEY(GaugeSettings, c1, KEY_REAL), .min = -100, .max = 100, .optional = true, .physics = true,
     .help = "the weight of rectangles, in place of action"},
    {KEY(GaugeSettings, u0, KEY_REAL), .min = 0.5, .max = 1, .optional = true, .physics = true,
     .help = "the tadpole factor of the last two actions, whose beta multiplies the plaquettes"},
    {KEY(GaugeSettings, hisq_flavours, KEY_REAL), .max = 64, .optional = true, .physics = true,
     .help = "those in the weights of the one-loop action; the sea's if absent"},
    {KEY(GaugeSettings, cG, KEY_REAL), .max = 100, .fallback = "1.0", .physics = true,
     .help = "the improvement coefficient of open boundaries"},
    {COLOURS_KEY},
    {0},
};

static const PathSettings LOOPS[] = {PATH(1, 1, 2, -1, -2), PATH(1, 1, 1, 2, -1, -1, -2),
                                     PATH(1, 1, 2, 3, -1, -2, -3)};

// Alford et al., hep-lat/9507010, with the quark loops of Hart et al., arXiv:0812.0503.
static void weigh_one_loop(GaugeSettings *settings) {
    const double u0 = settings->u0, flavours = settings->hisq_flavours;
    const double weights[] = {1, -(1 - (0.6264 - 1.1746 * flavours) * log(u0)) / (20 * u0 * u0),
                              (0.0433 - 0.0156 * flavours) * log(u0) / (u0 * u0)};
    for (int i = 0; i < COUNT_OF(LOOPS); i++)
        settings->one_loop[i] = (PathSettings){LOOPS[i].steps, LOOPS[i].step_count, weights[i]};
}

static bool resolve_tadpole(GaugeSettings *settings, int hisq_flavours, const Input *input,
                            Error *error) {
    if (!isnan(settings->c1))
        return REFUSE(input, "gauge.c1", error, "follows from u0 in this action; leave it out");
    if (isnan(settings->u0))
        return REFUSE(input, "gauge.action", error, "needs u0, the tadpole factor");
    if (settings->action == TADPOLE)
        return true;
    if (settings->colours != 3)
        return REFUSE(input, "gauge.action", error, "its weights are only those of SU(3)");
    if (isnan(settings->hisq_flavours))
        settings->hisq_flavours = hisq_flavours;
    weigh_one_loop(settings);
    return true;
}

bool gauge_settings_resolve(GaugeSettings *settings, int hisq_flavours, const Input *input,
                            Error *error) {
    if (settings->action < TADPOLE && !isnan(settings->u0))
        return REFUSE(input, "gauge.u0", error, "is only for the actions \"%s\" and \"%s\"",
                      ACTIONS[TADPOLE], ACTIONS[ONE_LOOP]);
    if (settings->action != ONE_LOOP && !isnan(settings->hisq_flavours))
        return REFUSE(input, "gauge.hisq_flavours", error, "is only for the action \"%s\"",
                      ACTIONS[ONE_LOOP]);
    if (settings->paths.count && (settings->action >= 0 || !isnan(settings->c1)))
        return REFUSE(input, settings->action >= 0 ? "gauge.action" : "gauge.c1", error,
                      "cannot be given together with gauge.paths, which are the whole action");
    if (input_has(input, "gauge.paths"))
        return paths_check(settings->paths, PATHS_CLOSED, "gauge.paths", input, error);
    if (settings->action >= TADPOLE)
        return resolve_tadpole(settings, hisq_flavours, input, error);
    if (isnan(settings->c1)) {
        settings->action = settings->action < 0 ? 0 : settings->action;
        settings->c1 = ACTION_C1[settings->action];
    }
    if (settings->action >= 0 && settings->c1 != ACTION_C1[settings->action])
        return REFUSE(input, "gauge.c1", error,
                      "contradicts action = \"%s\"; give only one of them",
                      ACTIONS[settings->action]);
    return true;
}

bool gauge_settings_fit(const GaugeSettings *settings, int dimensions, const Input *input,
                        Error *error) {
    if (settings->action == ONE_LOOP && dimensions < 4)
        return REFUSE(input, "gauge.action", error,
                      "its weights are only those of four dimensions");
    const int axes = paths_reach(settings->paths).axes;
    return axes <= dimensions ||
           REFUSE(input, "gauge.paths", error,
                  "a path runs along %d axes, and the lattice has only %d dimensions", axes,
                  dimensions);
}

PathList gauge_paths(const GaugeSettings *settings) {
    return settings->action == ONE_LOOP
               ? (PathList){settings->one_loop, COUNT_OF(settings->one_loop)}
               : settings->paths;
}

LoopWeights gauge_weights(const GaugeSettings *settings) {
    return settings->action >= TADPOLE ? (LoopWeights){1, -1 / (20 * settings->u0 * settings->u0)}
                                       : (LoopWeights){1 - 8 * settings->c1, settings->c1};
}
