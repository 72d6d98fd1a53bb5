#include "measure/wick.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

// Products of gamma matrices have one entry in each row.
static int column_in_row(SpinMatrix m, int row) {
    int column = 0;
    while (m.e[row][column] == 0)
        column++;
    return column;
}

static int block_of(int sink_spin, int source_spin) {
    return 4 * source_spin + sink_spin;
}

// sum left[a][i] S1[i][j] right[j][b] conj(S2[a][b])
void wick_meson(Meson meson, WickTerm terms[MESON_TERMS]) {
    const SpinMatrix gamma5 = gamma_matrix(GAMMA_5);
    const SpinMatrix left = spin_product(gamma5, gamma_matrix(meson.sink));
    const SpinMatrix right = spin_product(spin_dagger(gamma_matrix(meson.source)), gamma5);
    for (int k = 0; k < MESON_TERMS; k++) {
        const int a = k % 4, j = k / 4, i = column_in_row(left, a), b = column_in_row(right, j);
        const double complex weight = left.e[a][i] * right.e[j][b];
        terms[k] = (WickTerm){{{creal(weight), cimag(weight)}}, {block_of(i, j), block_of(a, b)}};
    }
}

typedef struct {
    WickTerm *terms;
    int count;
    char other; // the letter of the flavour that has the other propagator
} Expansion;

// The colour sum is symmetric in its three blocks, so terms that differ in their order merge.
static void add_term(Expansion *sum, int baryon, double complex weight, const int blocks[3]) {
    const int low = MIN(blocks[0], MIN(blocks[1], blocks[2]));
    const int high = MAX(blocks[0], MAX(blocks[1], blocks[2]));
    const WickTerm fresh = {.blocks = {low, blocks[0] + blocks[1] + blocks[2] - low - high, high}};
    WickTerm *term = sum->terms;
    while (term < sum->terms + sum->count &&
           memcmp(term->blocks, fresh.blocks, sizeof fresh.blocks) != 0)
        term++;
    if (term == sum->terms + sum->count)
        sum->terms[sum->count++] = fresh;
    term->weights[baryon][0] += creal(weight);
    term->weights[baryon][1] += cimag(weight);
}

// The ways to join three quarks to three antiquarks. Each has the same sign in the quarks' order as
// in their colours.
static const int PAIRINGS[6][3] = {{0, 1, 2}, {2, 1, 0}, {0, 2, 1},
                                   {1, 0, 2}, {1, 2, 0}, {2, 0, 1}};

// The flavours of a baryon's field at each end, and a factor.
typedef struct {
    const char *sink, *source;
    double factor;
} Flavours;

static void add_pairings(Expansion *sum, int baryon, Flavours flavours, double complex weight,
                         const int sink[3], const int source[3]) {
    for (int way = 0; way < 6; way++) {
        int blocks[3], joined = 0;
        for (int q = 0; q < 3; q++) {
            joined += flavours.sink[q] == flavours.source[PAIRINGS[way][q]];
            blocks[q] = block_of(sink[q], source[PAIRINGS[way][q]]) +
                        BLOCKS * (flavours.sink[q] == sum->other);
        }
        if (joined == 3)
            add_term(sum, baryon, flavours.factor * weight, blocks);
    }
}

// Adds tr(projector <chi chibar>) for chi = eps (q^T C sink q) q, and chibar = chi^+ gamma_t with
// `source` in that place.
static void add_correlator(Expansion *sum, int baryon, Flavours flavours, Meson diquarks,
                           SpinMatrix projector) {
    const SpinMatrix time = gamma_matrix(GAMMA_T), c = spin_product(gamma_matrix(GAMMA_Y), time);
    const SpinMatrix left = spin_product(c, gamma_matrix(diquarks.sink));
    const SpinMatrix right = spin_product(
        time, spin_product(spin_dagger(spin_product(c, gamma_matrix(diquarks.source))), time));
    for (int k = 0; k < 256; k++) {
        const int sink[3] = {k % 4, column_in_row(left, k % 4), k / 4 % 4};
        const int source[3] = {column_in_row(right, k / 16 % 4), k / 16 % 4, k / 64};
        const double complex weight = left.e[sink[0]][sink[1]] * right.e[source[1]][source[0]] *
                                      projector.e[source[2]][sink[2]];
        if (weight != 0)
            add_pairings(sum, baryon, flavours, weight, sink, source);
    }
}

static const Meson SCALAR_DIQUARKS = {GAMMA_5, GAMMA_5};

// Its field is (2 uds + usd - dsu) / sqrt 6.
static void add_lambda(Expansion *sum, int baryon, SpinMatrix parity) {
    static const char *const ORDERS[] = {"uds", "usd", "dsu"};
    static const double WEIGHTS[] = {2, 1, -1};
    for (int k = 0; k < 9; k++)
        add_correlator(
            sum, baryon,
            (Flavours){ORDERS[k / 3], ORDERS[k % 3], WEIGHTS[k / 3] * WEIGHTS[k % 3] / 6},
            SCALAR_DIQUARKS, parity);
}

// Spin 3/2 is picked by delta_ij - gamma_i gamma_j / 3, between the sink j and the source i.
static void add_delta(Expansion *sum, int baryon, SpinMatrix parity) {
    for (Gamma i = GAMMA_X; i <= GAMMA_Z; i++) {
        for (Gamma j = GAMMA_X; j <= GAMMA_Z; j++) {
            const SpinMatrix spin = spin_sum(i == j, gamma_matrix(GAMMA_ONE), -1.0 / 3,
                                             spin_product(gamma_matrix(i), gamma_matrix(j)));
            add_correlator(sum, baryon, (Flavours){"uuu", "uuu", 1}, (Meson){j, i},
                           spin_product(parity, spin));
        }
    }
}

// Weights are multiples of 1/12, so anything much less is what rounding left of a cancellation.
static bool has_cancelled(const WickTerm *term) {
    double size = 0;
    for (int baryon = 0; baryon < BARYONS; baryon++)
        size += fabs(term->weights[baryon][0]) + fabs(term->weights[baryon][1]);
    return size < 1e-6;
}

static int drop_cancelled(const Expansion *sum) {
    int kept = 0;
    for (int i = 0; i < sum->count; i++)
        if (!has_cancelled(&sum->terms[i]))
            sum->terms[kept++] = sum->terms[i];
    return kept;
}

SpinMatrix parity_projector(int parity) {
    return spin_sum(0.5, gamma_matrix(GAMMA_ONE), 0.5 * parity, gamma_matrix(GAMMA_T));
}

// The Sigma is a proton with a strange quark for its d.
int wick_baryons(BaryonTable table, WickTerm terms[MAX_BARYON_TERMS]) {
    Expansion sum = {terms, .other = table == ONE_FLAVOUR ? '\0' : 's'};
    for (int is_negative = 0; is_negative < 2; is_negative++) {
        const SpinMatrix parity = parity_projector(1 - 2 * is_negative);
        add_correlator(&sum, is_negative, (Flavours){"usu", "usu", 1}, SCALAR_DIQUARKS, parity);
        (table == HYPERONS ? add_lambda : add_delta)(&sum, 2 + is_negative, parity);
    }
    return drop_cancelled(&sum);
}

int wick_proton(SpinMatrix projector, WickTerm terms[MAX_BARYON_TERMS]) {
    Expansion sum = {terms, .other = 'd'};
    add_correlator(&sum, 0, (Flavours){"udu", "udu", 1}, SCALAR_DIQUARKS, projector);
    return drop_cancelled(&sum);
}
