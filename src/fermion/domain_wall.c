// Moebius domain-wall quarks (Brower, Neff and Orginos, arXiv:1206.5214), of which Shamir's
// (hep-lat/9303005) have b = 1 and c = 0. With D_W = 4 - height - H / 2 and the step
// (T psi)_s = P- psi_(s + 1) + P+ psi_(s - 1), which has a factor -mass across the ends,
//   D5 = D_W (b + c T) + 1 - T = A - H (b + c T) / 2.
// A is a polynomial in T too. The solvers see D = D5 A^-1 = 1 - H K / 2 with K = (b + c T) A^-1,
// which has the residuals of D5, and needs nothing between its hops but K.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dslash/chiral_matrix.h"
#include "fermion/chiral.h"

static Fault resolve(QuarkSettings *quark) {
    const Fault shared = chiral_resolve(quark);
    if (shared.key)
        return shared;
    quark->b = isnan(quark->b) ? 1 : quark->b;
    quark->c = isnan(quark->c) ? 0 : quark->c;
    if (quark->mass < -0.05 || quark->mass > 1)
        return (Fault){"mass", "must be between -0.05 and 1 for a domain-wall quark, whose "
                               "critical mass is only minus its residual mass"};
    if (!quark->slices)
        return (Fault){"slices", "slices is missing (the extent of the fifth dimension)"};
    if (quark->slices % 2)
        return (Fault){"slices", "must be even, or the fifth dimension has no midpoint"};
    if (quark->c > quark->b)
        return (Fault){"c", "must not exceed b"};
    if ((quark->b - quark->c) * quark->height >= 2)
        return (Fault){"b", "(b - c) height must be below 2, or the kernel D_W / (2 + (b - c) D_W) "
                            "has a pole; the usual choice is b - c = 1"};
    return (Fault){0};
}

// The coefficient of T^power in A^-1, for powers from -slices on. With A = alpha (1 - ratio T), it
// is that of a geometric series, which T^slices = -mass wraps around.
static double inverse_term(const QuarkSettings *quark, int power) {
    if (power < 0)
        return -quark->mass * inverse_term(quark, power + quark->slices);
    const double alpha = quark->b * (4 - quark->height) + 1,
                 ratio = (1 - quark->c * (4 - quark->height)) / alpha;
    return pow(ratio, power) / (alpha * (1 + quark->mass * pow(ratio, quark->slices)));
}

// The same in K.
static double kernel_term(const QuarkSettings *quark, int power) {
    return quark->b * inverse_term(quark, power) + quark->c * inverse_term(quark, power - 1);
}

typedef ChiralNumber Entry(const QuarkSettings *quark, int row, int column);

static ChiralNumber kernel_entry(const QuarkSettings *quark, int row, int column) {
    return (ChiralNumber){kernel_term(quark, row - column), kernel_term(quark, column - row)};
}

// P+ at the first slice, and P- at the last.
static ChiralNumber source_entry(const QuarkSettings *quark, int row, int column) {
    (void)column;
    return (ChiralNumber){row == 0, row == quark->slices - 1};
}

// With psi = A^-1 z, the quark field is P+ psi_(slices - 1) + P- psi_0.
static ChiralNumber wall_entry(const QuarkSettings *quark, int row, int column) {
    (void)row;
    return (ChiralNumber){inverse_term(quark, quark->slices - 1 - column),
                          inverse_term(quark, column)};
}

// P+ psi_(slices / 2 - 1) + P- psi_(slices / 2)
static ChiralNumber midpoint_entry(const QuarkSettings *quark, int row, int column) {
    (void)row;
    return (ChiralNumber){inverse_term(quark, quark->slices / 2 - 1 - column),
                          inverse_term(quark, column - quark->slices / 2)};
}

static ChiralMatrix matrix_of(const Dirac *dirac, Entry *entry, int rows, int columns) {
    ChiralNumber *entries = allocate((size_t)rows * columns, sizeof *entries);
    for (int i = 0; i < rows * columns; i++)
        entries[i] = entry(&dirac->quark, i / columns, i % columns);
    const ChiralMatrix m =
        chiral_matrix_create(dirac_gauge(dirac)->domain->device, rows, columns, entries);
    free(entries);
    return m;
}

// The cache holds these.
typedef struct {
    ChiralMatrix kernel, source, walls, midpoint;
} Matrices;

static void create(Dirac *dirac) {
    const int slices = dirac->quark.slices;
    Matrices *all = dirac->cache = allocate(1, sizeof *all);
    *all = (Matrices){
        matrix_of(dirac, kernel_entry, slices, slices), matrix_of(dirac, source_entry, slices, 1),
        matrix_of(dirac, wall_entry, 1, slices), matrix_of(dirac, midpoint_entry, 1, slices)};
}

static void destroy(Dirac *dirac) {
    Matrices *all = dirac->cache;
    chiral_matrix_destroy(&all->kernel);
    chiral_matrix_destroy(&all->source);
    chiral_matrix_destroy(&all->walls);
    chiral_matrix_destroy(&all->midpoint);
    free(all);
}

// The slices are the columns of one Wilson hop, and so share its links.
static void hop_slices(const Dirac *dirac, Field *out, Hop hop, Adjoint adjoint) {
    const Field in = field_unfolded(hop.in),
                diagonal = hop.diagonal ? field_unfolded(hop.diagonal) : (Field){0};
    Field result = field_unfolded_output(out);
    hop.in = &in;
    hop.diagonal = hop.diagonal ? &diagonal : NULL;
    dslash_apply(&dirac->dslash, &result, hop, adjoint);
}

// out = added + factor H K in, or with the adjoint of H K. `added` may be NULL.
static void add_hop(const Dirac *dirac, Field *out, const Field *added, double factor,
                    const Field *in, Adjoint adjoint) {
    const ChiralMatrix *k = &((const Matrices *)dirac->cache)->kernel;
    Field halfway = field_like(adjoint == PLAIN ? in : out);
    if (adjoint == PLAIN) {
        chiral_matrix_apply(k, &halfway, in, NULL, PLAIN);
        hop_slices(dirac, out, (Hop){factor, &halfway, added}, PLAIN);
    } else {
        hop_slices(dirac, &halfway, (Hop){factor, in}, ADJOINT);
        chiral_matrix_apply(k, out, &halfway, added, ADJOINT);
    }
    field_destroy(&halfway);
}

static void apply_rows(const Dirac *dirac, Field *out, const Field *here, const Field *there,
                       Adjoint adjoint, FusedReduction fused) {
    (void)fused;
    add_hop(dirac, out, here, -0.5, there, adjoint);
}

static void reconstruct(const Dirac *dirac, Field *even, const Field *odd, const Field *source,
                        Adjoint adjoint, FusedReduction fused) {
    (void)fused;
    add_hop(dirac, even, source, 0.5, odd, adjoint);
}

static void schur_source(const Dirac *dirac, Field *source, const Spinor *b, Field *scratch) {
    (void)scratch;
    add_hop(dirac, source, &b->parity[ODD], 0.5, &b->parity[EVEN], PLAIN);
}

static void apply_matrix(const ChiralMatrix *m, Spinor *out, const Spinor *in) {
    for (Subset parity = EVEN; parity <= ODD; parity++)
        chiral_matrix_apply(m, &out->parity[parity], &in->parity[parity], NULL, PLAIN);
}

// 1 - c D_W times b on the walls. It overwrites `scratch`.
static void place_source(const Dirac *dirac, Spinor *source, const Spinor *b, Spinor *scratch) {
    const QuarkSettings *quark = &dirac->quark;
    apply_matrix(&((const Matrices *)dirac->cache)->source, quark->c == 0 ? source : scratch, b);
    for (Subset here = EVEN; quark->c != 0 && here <= ODD; here++) {
        Field *out = &source->parity[here];
        hop_slices(dirac, out, (Hop){quark->c / 2, &scratch->parity[other_parity(here)]}, PLAIN);
        field_axpy(out, 1 - quark->c * (4 - quark->height), &scratch->parity[here]);
    }
}

// It overwrites the system's x.
static void add_midpoint(const Matrices *matrices, QuarkSystem system, const Spinor *z) {
    apply_matrix(&matrices->midpoint, system.x, z);
    PerColumn *norms = spinor_slice_norms(system.x);
    for (int t = 0; t < z->parity[ODD].domain->lattice.size[3]; t++)
        system.midpoint[t] += norms[t].of[0];
    free(norms);
}

static bool solve_column(const Dirac *dirac, QuarkSystem system, SolveReport *report,
                         Error *error) {
    const Matrices *matrices = dirac->cache;
    Spinor z = {{field_with_fifth(&system.b->parity[EVEN], dirac->quark.slices),
                 field_with_fifth(&system.b->parity[ODD], dirac->quark.slices)}};
    Spinor source = spinor_like(&z);
    place_source(dirac, &source, system.b, &z);
    const bool ok = dirac_solve(dirac, &z, &source, system.settings, report, error);
    if (system.midpoint)
        add_midpoint(matrices, system, &z);
    apply_matrix(&matrices->walls, system.x, &z);
    spinor_destroy(&source);
    spinor_destroy(&z);
    return ok;
}

const QuarkKind DOMAIN_WALL_QUARK = {
    .title = "action = \"domain-wall\"",
    .spins = 4,
    .hop = &WILSON_HOP,
    .needs_cg = true,
    .couplings = (const Coupling[]){{"mass"}, {"height"}, {"slices"}, {"b"}, {"c"}, {0}},
    .other_keys = (const char *const[]){NULL},
    .resolve = resolve,
    .lacks = chiral_lacks,
    .create = create,
    .destroy = destroy,
    .apply_rows = apply_rows,
    .reconstruct = reconstruct,
    .schur_source = schur_source,
    .solve = solve_column,
};
