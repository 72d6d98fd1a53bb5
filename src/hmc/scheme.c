#include "hmc/scheme.h"

#include <stddef.h>

// These minimise the norm of the leading error (Omelyan, Mryglod and Folk, CPC 151, 272).
#define OMF2_KICK 0.1931833275037836
#define OMF4_KICK_1 0.08398315262876693
#define OMF4_KICK_2 0.6822365335719091
#define OMF4_KICK_3 (0.5 - OMF4_KICK_1 - OMF4_KICK_2)
#define OMF4_DRIFT_1 0.2539785108410595
#define OMF4_DRIFT_2 (-0.03230286765269967)
#define OMF4_DRIFT_3 (1 - 2 * (OMF4_DRIFT_1 + OMF4_DRIFT_2))

const char *const SCHEME_NAMES[] = {"leapfrog", "omf2", "omf4", "force-gradient", NULL};

const Scheme SCHEMES[] = {
    [SCHEME_LEAPFROG] = {2, 1, {0.5, 0.5}, {1}},
    [SCHEME_OMF2] = {2, 2, {OMF2_KICK, 1 - 2 * OMF2_KICK, OMF2_KICK}, {0.5, 0.5}},
    [SCHEME_OMF4] = {4,
                     5,
                     {OMF4_KICK_1, OMF4_KICK_2, OMF4_KICK_3, OMF4_KICK_3, OMF4_KICK_2, OMF4_KICK_1},
                     {OMF4_DRIFT_1, OMF4_DRIFT_2, OMF4_DRIFT_3, OMF4_DRIFT_2, OMF4_DRIFT_1}},
    // Without second derivatives, as by Yin and Mawhinney, arXiv:1111.5059.
    [SCHEME_FORCE_GRADIENT] = {4, 2, {1.0 / 6, 2.0 / 3, 1.0 / 6}, {0.5, 0.5}, {0, 1.0 / 24, 0}},
};
