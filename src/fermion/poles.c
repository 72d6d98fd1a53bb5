#include "fermion/poles.h"

#include <math.h>

bool poles_solve(Poles *poles, const Dirac *dirac, const double *shifts, int count, const Field *b,
                 const SolverSettings *solver, SolveReport *report, Error *error) {
    const bool is_positive = dirac_schur(dirac).is_positive;
    poles->count = count;
    for (int k = 0; k < count; k++) {
        poles->diracs[k] = dirac_shifted(dirac, is_positive ? shifts[k] : sqrt(shifts[k]));
        poles->m[k] = dirac_schur(&poles->diracs[k]);
        poles->y[k] = field_like(b);
    }
    return solve_shifted(poles->m, shifts, count, poles->y, b, solver, report, error);
}

void poles_destroy(Poles *poles) {
    for (int k = 0; k < poles->count; k++)
        field_destroy(&poles->y[k]);
}

// Each pole has dS = -2 residue Re(y^+ dM x), with x = M_k^+ y, or y / 2 for a positive M.
void poles_add_force(const Poles *poles, const RationalApprox *r, DiracForce *sum) {
    Field x = field_like(poles->y);
    for (int k = 0; k < poles->count; k++) {
        if (poles->m[k].is_positive)
            field_axpby(&x, all_columns(0.5), &poles->y[k], all_columns(0));
        else
            operator_apply(&poles->m[k], &x, &poles->y[k], ADJOINT);
        dirac_force_add_schur(sum, -2 * r->scale * r->residues[k], &poles->y[k], &x);
    }
    field_destroy(&x);
}
