// Dirac matrices on the host, in the basis of docs/conventions.md.
#pragma once

#include <complex.h>

typedef struct {
    double complex e[4][4];
} SpinMatrix;

// The 16 products, in the order of their names, which are those of Grid and Hadrons.
typedef enum {
    GAMMA_5,
    GAMMA_X,
    GAMMA_Y,
    GAMMA_Z,
    GAMMA_T,
    GAMMA_ONE,
    GAMMA_T_5 = 9,
    GAMMA_COUNT = 16
} Gamma;
extern const char *const GAMMA_NAMES[GAMMA_COUNT];

#define EACH_GAMMA_NAME                                                                           \
    "Gamma5", "GammaX", "GammaY", "GammaZ", "GammaT", "Identity", "GammaXGamma5", "GammaYGamma5", \
        "GammaZGamma5", "GammaTGamma5", "SigmaXY", "SigmaXZ", "SigmaXT", "SigmaYZ", "SigmaYT",    \
        "SigmaZT"

SpinMatrix gamma_matrix(Gamma gamma);
SpinMatrix spin_product(SpinMatrix a, SpinMatrix b);
SpinMatrix spin_dagger(SpinMatrix a);

// s a + t b
SpinMatrix spin_sum(double s, SpinMatrix a, double t, SpinMatrix b);
