#include "fermion/poles.h"

#include <math.h>

void poles_weigh(Poles *poles, const RationalApprox *r, double power) {
    for (int k = 0; k < r->degree; k++)
        poles->weights[k] = pow(fabs(r->scale * r->residues[k]), power);
}

bool poles_solve(Poles *poles, const Dirac *dirac, const double *shifts, int count, const Field *b,
                 const SolverSettings *solver, SolveReport *report, Error *error) {
    const bool is_positive = dirac_schur(dirac).is_positive;
    poles->count = count;
    for (int k = 0; k < count; k++) {
        poles->diracs[k] = dirac_shifted(dirac, is_positive ? shifts[k] : sqrt(shifts[k]));
        poles->m[k] = dirac_schur(&poles->diracs[k]);
        poles->y[k] = field_like(b);
    }
    poles->spectrum = (Spectrum){NAN, NAN};
    const ShiftedSystem system = {poles->m,
                                  shifts,
                                  count,
                                  poles->y,
                                  b,
                                  solver,
                                  poles->wants_spectrum ? &poles->spectrum : NULL,
                                  poles->is_weighted ? poles->weights : NULL};
    const SchurSolver own = dirac->solver;
    return !count ||
           (own.solve_shifted ? own.solve_shifted(own.context, poles->diracs, system, report, error)
                              : solve_shifted(system, report, error));
}

void poles_destroy(Poles *poles) {
    for (int k = 0; k < poles->count; k++)
        field_destroy(&poles->y[k]);
}

double poles_action(const Poles *poles, const RationalApprox *r, const Field *b) {
    double sum = r->constant * field_total_norm2(b);
    for (int k = 0; k < poles->count; k++)
        sum += r->residues[k] * operator_inverse_form(&poles->m[k], b, &poles->y[k]);
    return r->scale * sum;
}

// Each pole has dS = -2 residue Re(y^+ dM x), with x = M_k^+ y, or y / 2 for a positive M.
void poles_add_force(const Poles *poles, const RationalApprox *r, DiracForce *sum) {
    for (int k = 0; k < poles->count; k++) {
        Field x = field_like(poles->y);
        if (poles->m[k].is_positive)
            field_axpby(&x, all_columns(0.5), &poles->y[k], all_columns(0));
        else
            operator_apply(&poles->m[k], &x, &poles->y[k], ADJOINT);
        dirac_force_add_schur(sum, -2 * r->scale * r->residues[k], &poles->y[k], &x);
        field_destroy(&x);
    }
}
