#include "measure/gamma.h"

const char *const GAMMA_NAMES[GAMMA_COUNT] = {EACH_GAMMA_NAME};

// Each as a product of gamma_x, gamma_y, gamma_z and gamma_t, which are 0 to 3.
static const char *const FACTORS[GAMMA_COUNT] = {"3012",  "0",     "1",     "2",     "3",  "",
                                                 "03012", "13012", "23012", "33012", "01", "02",
                                                 "03",    "12",    "13",    "23"};

static const SpinMatrix BASIS[4] = {
    {{{0, 0, 0, -I}, {0, 0, -I, 0}, {0, I, 0, 0}, {I, 0, 0, 0}}},
    {{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}},
    {{{0, 0, -I, 0}, {0, 0, 0, I}, {I, 0, 0, 0}, {0, -I, 0, 0}}},
    {{{0, 0, -1, 0}, {0, 0, 0, -1}, {-1, 0, 0, 0}, {0, -1, 0, 0}}},
};

SpinMatrix gamma_matrix(Gamma gamma) {
    SpinMatrix product = spin_product(BASIS[0], BASIS[0]);
    for (const char *factor = FACTORS[gamma]; *factor; factor++)
        product = spin_product(product, BASIS[*factor - '0']);
    return product;
}

SpinMatrix spin_product(SpinMatrix a, SpinMatrix b) {
    SpinMatrix product = {0};
    for (int k = 0; k < 64; k++)
        product.e[k / 16][k % 4] += a.e[k / 16][k / 4 % 4] * b.e[k / 4 % 4][k % 4];
    return product;
}

SpinMatrix spin_dagger(SpinMatrix a) {
    SpinMatrix dagger;
    for (int k = 0; k < 16; k++)
        dagger.e[k / 4][k % 4] = conj(a.e[k % 4][k / 4]);
    return dagger;
}

SpinMatrix spin_sum(double s, SpinMatrix a, double t, SpinMatrix b) {
    for (int k = 0; k < 16; k++)
        a.e[k / 4][k % 4] = s * a.e[k / 4][k % 4] + t * b.e[k / 4][k % 4];
    return a;
}
