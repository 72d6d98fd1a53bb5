// D D^+ commutes with gamma5, and needs only one sign function on each chirality. So CG solves for
// each by itself. Its products get rougher as its steps get smaller (Cundy et al.,
// hep-lat/0405003), and it starts anew from the true residual often enough for 32 bit to do.
#include "fermion/overlap.h"

#include <math.h>

#include "fermion/chiral.h"
#include "fermion/shortfall.h"

// A pass lowers the residual by at most DEEPEST_FALL. One of its products may add GAP_SHARE of its
// target to the true residual, and less after each pass that has not halved that.
static const double DEEPEST_FALL = 1e-4, GAP_SHARE = 0.3, MORE_CARE = 0.03, ROUGHEST = 0.03;
enum { MAX_STALLS = 3 };

// Rounding leaves this much of a source, and of the sign function.
static const double LEAST_RESIDUAL = 1e-14, LEAST_ACCURACY = 1e-16;

static Fault resolve(QuarkSettings *quark) {
    const Fault shared = chiral_resolve(quark);
    if (shared.key)
        return shared;
    quark->modes = quark->modes ? quark->modes : 16;
    quark->sign_tolerance = isnan(quark->sign_tolerance) ? 1e-10 : quark->sign_tolerance;
    if (quark->mass < 0 || quark->mass >= 2 * quark->height)
        return (Fault){"mass", "must be from 0 up to below 2 height for an overlap quark"};
    return (Fault){0};
}

void overlap_apply(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint,
                   double accuracy) {
    const double weight = dirac->quark.height - dirac->quark.mass / 2;
    Spinor halfway = spinor_like(in);
    if (adjoint == PLAIN) {
        sign_apply(dirac->sign, &halfway, in, accuracy);
        chiral_multiply(out, (ChiralNumber){1, -1}, &halfway, NULL);
    } else {
        chiral_multiply(&halfway, (ChiralNumber){1, -1}, in, NULL);
        sign_apply(dirac->sign, out, &halfway, accuracy);
    }
    vectors_combine(out, weight, in, 1, &(double complex){weight + dirac->quark.mass});
    spinor_destroy(&halfway);
}

typedef struct {
    const Dirac *dirac;
    QuarkSystem system;
    SolveReport *report;
    Spinor r; // b - D x
    double source_norm, residual_norm;
    double care; // the share of its target that a product may add to the residual
} Solve;

// For a product with a vector of this norm, which is to err by no more than `allowed`.
static double accuracy_for(double allowed, double norm) {
    return fmax(LEAST_ACCURACY, fmin(ROUGHEST, allowed / norm));
}

// On one chirality, D D^+ = 2 (M^2 + m^2 / 4) + 2 (M^2 - m^2 / 4) gamma5 sign(Q).
static void apply_normal(const Solve *solve, Spinor *out, const Spinor *in, int chirality,
                         double allowed) {
    const double height = solve->dirac->quark.height, mass = solve->dirac->quark.mass;
    const double weight = 2 * height * height - mass * mass / 2;
    Spinor image = spinor_like(in);
    sign_apply(solve->dirac->sign, &image, in, accuracy_for(allowed, weight * vector_norm(in)));
    chiral_multiply(out, chiral_part(chirality, chirality * weight), &image, NULL);
    vectors_combine(out, 1, in, 1, &(double complex){weight + mass * mass});
    spinor_destroy(&image);
}

static bool may_iterate(const Solve *solve, double residual, Error *error) {
    const Domain *domain = solve->r.parity[ODD].domain;
    const int iterations = solve->report->iterations[0];
    if (iterations >= solve->system.settings->max_iterations)
        return solver_out_of_iterations(solve->system.settings, solve->report, error);
    solver_log_progress(domain, iterations, residual / solve->source_norm);
    return pause_allows_more(domain->pause, error);
}

// Adds the solution of D D^+ y = r on one chirality. The last step foretells the size of the next.
static bool run_cg(Solve *solve, Spinor *y, int chirality, double target, Error *error) {
    Spinor r = spinor_like(y), p = spinor_like(y), image = spinor_like(y);
    chiral_multiply(&r, chiral_part(chirality, 1), &solve->r, NULL);
    double rho = spinor_norm2(&r).of[0], beta = 0, alpha = 0.5 / pow(solve->dirac->quark.height, 2);
    bool ok = true;
    while (rho > target * target && (ok = may_iterate(solve, sqrt(rho), error))) {
        vectors_combine(&p, beta, &r, 1, &(double complex){1});
        apply_normal(solve, &image, &p, chirality, solve->care * target / alpha);
        double complex curvature = 0;
        vectors_overlaps(&p, 1, &image, &curvature);
        solve->report->iterations[0]++;
        if (!(creal(curvature) > 0))
            break;
        alpha = rho / creal(curvature);
        vectors_combine(y, 1, &p, 1, &(double complex){alpha});
        vectors_combine(&r, 1, &image, 1, &(double complex){-alpha});
        beta = spinor_norm2(&r).of[0] / rho;
        rho *= beta;
    }
    spinor_destroy(&r);
    spinor_destroy(&p);
    spinor_destroy(&image);
    return ok;
}

// With the whole rational function, and to within `allowed`.
static void apply_exactly(const Dirac *dirac, Spinor *out, const Spinor *in, Adjoint adjoint,
                          double allowed) {
    const double accuracy = accuracy_for(allowed, dirac->quark.height * vector_norm(in));
    overlap_apply(dirac, out, in, adjoint, fmin(accuracy, dirac->sign->tolerance));
}

// x += D^+ y, and its true residual. A rough D^+ would leave a residual in the other chirality, and
// double the work for a source that has only one.
static void correct(Solve *solve, const Spinor *y, double goal) {
    const Dirac *dirac = solve->dirac;
    apply_exactly(dirac, &solve->r, y, ADJOINT, goal / (20 * dirac->quark.height));
    vectors_combine(solve->system.x, 1, &solve->r, 1, &(double complex){1});
    apply_exactly(dirac, &solve->r, solve->system.x, PLAIN, goal / 10);
    vectors_combine(&solve->r, -1, solve->system.b, 1, &(double complex){1});
    solve->residual_norm = vector_norm(&solve->r);
    solve->report->residual.of[0] =
        ratio_of_norms(pow(solve->residual_norm, 2), pow(solve->source_norm, 2));
}

// The passes that are left get equal falls.
static bool run_pass(Solve *solve, double goal, Error *error) {
    const double fall = goal / 2 / solve->residual_norm;
    const double target = solve->residual_norm * pow(fall, 1 / ceil(log(fall) / log(DEEPEST_FALL)));
    Spinor y = spinor_like(&solve->r);
    vectors_combine(&y, 0, NULL, 0, NULL);
    const bool ok = run_cg(solve, &y, 1, target, error) && run_cg(solve, &y, -1, target, error);
    if (ok)
        correct(solve, &y, goal);
    spinor_destroy(&y);
    return ok;
}

// It ends at the goal for |r|, or when it stalls.
static bool approach(Solve *solve, double goal, Error *error) {
    solve->care = GAP_SHARE;
    for (int stalls = 0; solve->residual_norm > goal && stalls < MAX_STALLS;) {
        const double before = solve->residual_norm;
        if (!run_pass(solve, goal, error))
            return false;
        if (!(solve->residual_norm < before / 2)) {
            solve->care *= MORE_CARE;
            stalls++;
        }
    }
    return true;
}

// The low modes reach everywhere, so a time slice cannot be corrected by itself.
static bool settle_slices(Solve *solve, Error *error) {
    const QuarkSystem *system = &solve->system;
    Shortfall shortfall = {0};
    shortfall_find(&shortfall, &solve->r, system->x, system->settings, solve->report);
    const bool ok =
        approach(solve, fmax(shortfall.allowed.of[0], LEAST_RESIDUAL * solve->source_norm), error);
    shortfall_find(&shortfall, &solve->r, system->x, system->settings, solve->report);
    shortfall_conclude(&shortfall, solve->report);
    return ok;
}

// Its sources are zero, so no loop would run. CG and its pass hold four vectors.
static void rehearse(Solve *solve) {
    const Field *odd = &solve->r.parity[ODD];
    Spinor *held = vectors_create((VectorSpace){odd->domain, odd->layout.components}, 64, 4);
    sign_apply(solve->dirac->sign, held, &solve->r, ROUGHEST);
    overlap_apply(solve->dirac, held, &solve->r, PLAIN, 0);
    vectors_destroy(held, 4);
}

static bool solve_column(const Dirac *dirac, QuarkSystem system, SolveReport *report,
                         Error *error) {
    const double norm = vector_norm(system.b), tolerance = system.settings->tolerance;
    Solve solve = {dirac, system, report, spinor_create_copy(system.b), norm, norm};
    vectors_combine(system.x, 0, NULL, 0, NULL);
    report->residual.of[0] = norm != 0;
    if (device_is_rehearsing(dirac_gauge(dirac)->domain->device))
        rehearse(&solve);
    const bool ok = approach(&solve, tolerance * norm, error) &&
                    (report->residual.of[0] > tolerance || settle_slices(&solve, error));
    spinor_destroy(&solve.r);
    return ok &&
           (report->residual.of[0] <= tolerance ||
            FAIL(error, STATUS_NUMERICAL,
                 "the solver stagnates at a true residual of %.2e, and solver.tolerance is "
                 "%.2e; %s",
                 report->residual.of[0], tolerance,
                 dirac->quark.mass == 0 ? "without a mass, a zero mode makes D singular"
                                        : "a very light quark may need a smaller sign_tolerance"));
}

const QuarkKind OVERLAP_QUARK = {
    .title = "action = \"overlap\"",
    .spins = 4,
    .hop = &WILSON_HOP,
    .couplings = (const Coupling[]){{"mass"}, {"height"}, {"sign_tolerance"}, {0}},
    .other_keys = (const char *const[]){"modes", NULL},
    .resolve = resolve,
    .lacks = chiral_lacks,
    .solve = solve_column,
};
