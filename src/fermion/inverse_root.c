// Multi-shift CG on both parities (Jegerlehner, hep-lat/9612014), which keeps only the sum of the
// poles' solutions. Their directions are combinations of CG's residuals, so the host follows the
// coefficients for a block of iterations, and the vectors are updated once for each block.
#include "fermion/inverse_root.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 8 };

typedef struct {
    double shift, weight;
    double gain;                // the most by which its residual enters the error
    double zeta, previous_zeta; // its residual over CG's own
    // Its direction is `kept` times the stored one, plus these multiples of the block's residuals.
    double kept;
    double complex parts[BLOCK];
} Pole;

typedef struct {
    const InverseRoot *root;
    int active, stored; // the poles that go on, and those whose directions were last stored
    int filled;         // the iterations of this block
    Pole poles[MAX_DEGREE];
    // The block's residuals, of which the last is the present one, and then the poles' directions.
    Spinor *vectors;
    double complex steps[BLOCK + 1 + MAX_DEGREE]; // the multiples of those that x has yet to get
    double alpha, beta, rho;
} Solve;

// |lambda| / (lambda^2 + shift) is largest at lambda^2 = shift.
static Pole pole_of(const InverseRoot *root, int k) {
    const double shift = root->fit.poles[k], weight = root->fit.scale * root->fit.residues[k];
    const double worst = fmin(fmax(shift, root->range.lowest), root->range.highest);
    return (Pole){shift, weight, fabs(weight) * sqrt(worst) / (worst + shift), .zeta = 1,
                  .previous_zeta = 1};
}

// Each pole may leave an equal share of the error. The highest are the first to get there.
static void retire_poles(Solve *solve) {
    const double allowed = solve->root->tolerance / solve->root->fit.degree;
    for (; solve->active; solve->active--) {
        const Pole *pole = &solve->poles[solve->active - 1];
        if (pole->gain * pole->zeta * sqrt(solve->rho) > allowed)
            return;
    }
}

static void follow_step(Solve *solve, int k, double alpha) {
    Pole *pole = &solve->poles[k];
    const double fall = pole->zeta / pole->previous_zeta, beta = solve->beta * fall * fall;
    const double ratio = 1 / (1 + alpha * (pole->shift + solve->beta * (1 - fall) / solve->alpha));
    const double step = pole->weight * alpha * ratio;
    pole->kept *= beta;
    solve->steps[BLOCK + 1 + k] += step * pole->kept;
    for (int i = 0; i <= solve->filled; i++) {
        pole->parts[i] = i == solve->filled ? pole->zeta : beta * pole->parts[i];
        solve->steps[i] += step * pole->parts[i];
    }
    pole->previous_zeta = pole->zeta;
    pole->zeta *= ratio;
}

// Before the first block ends, x and the directions are undefined.
static void end_block(Solve *solve, Spinor *x) {
    Spinor *directions = solve->vectors + BLOCK + 1;
    vectors_combine(x, solve->stored > 0, solve->vectors, solve->filled, solve->steps);
    if (solve->stored)
        vectors_combine(x, 1, directions, solve->stored, solve->steps + BLOCK + 1);
    for (int k = 0; k < solve->active; k++) {
        Pole *pole = &solve->poles[k];
        vectors_combine(&directions[k], pole->kept, solve->vectors, solve->filled, pole->parts);
        pole->kept = 1;
    }
    memset(solve->steps, 0, sizeof solve->steps);
    spinor_swap(&solve->vectors[0], &solve->vectors[solve->filled]);
    solve->stored = solve->active;
    solve->filled = 0;
}

// The hop takes alpha as a float. The poles' recurrences hold for any alpha, so that loses nothing.
static void iterate(Solve *solve, Spinor *p, Spinor *image) {
    const Dirac *dirac = solve->root->dirac;
    Spinor *r = &solve->vectors[solve->filled], *next = r + 1;
    vectors_combine(p, solve->beta, r, 1, &(double complex){1});
    dirac_apply(dirac, image, p, PLAIN);
    const float alpha = (float)(solve->rho / spinor_norm2(image).of[0]);
    dirac_recur(dirac, next, image, ADJOINT, (Recurrence){-alpha, 1, r});
    for (int k = 0; k < solve->active; k++)
        follow_step(solve, k, alpha);
    const double rho = spinor_norm2(next).of[0];
    solve->alpha = alpha;
    solve->beta = rho / solve->rho;
    solve->rho = rho;
    solve->filled++;
}

void inverse_root_apply(const InverseRoot *root, Spinor *x, const Spinor *b) {
    const Field *odd = &b->parity[ODD];
    const int count = root->fit.degree, vectors = BLOCK + 1 + count;
    const VectorSpace space = {odd->domain, odd->layout.components};
    Solve solve = {root,
                   count,
                   .vectors = vectors_create(space, odd->layout.bits, vectors),
                   .steps = {root->fit.scale},
                   .alpha = 1,
                   .rho = 1};
    for (int k = 0; k < count; k++)
        solve.poles[k] = pole_of(root, k);
    Spinor p = spinor_like(b), image = spinor_like(b);
    vector_copy(solve.vectors, b);
    while (solve.active) {
        iterate(&solve, &p, &image);
        retire_poles(&solve);
        if (solve.filled == BLOCK || !solve.active)
            end_block(&solve, x);
    }
    spinor_destroy(&p);
    spinor_destroy(&image);
    vectors_destroy(solve.vectors, vectors);
}
