// Integration schemes, as tables of coefficients.
#pragma once

typedef enum { SCHEME_LEAPFROG, SCHEME_OMF2, SCHEME_OMF4, SCHEME_FORCE_GRADIENT } SchemeName;

enum { SCHEME_COUNT = SCHEME_FORCE_GRADIENT + 1, MAX_DRIFTS = 5 };

// A step of length h is kicks[0], drifts[0], kicks[1], ..., kicks[drift_count], in units of h.
// A kick with a gradient takes its force at the links exp(gradients[i] h^2 F) U.
typedef struct {
    int order, drift_count;
    double kicks[MAX_DRIFTS + 1], drifts[MAX_DRIFTS], gradients[MAX_DRIFTS + 1];
} Scheme;

extern const char *const SCHEME_NAMES[];
extern const Scheme SCHEMES[];

// The force evaluations of one step.
static inline int scheme_forces(SchemeName scheme) {
    return SCHEMES[scheme].drift_count + (scheme == SCHEME_FORCE_GRADIENT);
}
