// Measures of how far the device is from what must hold. Each is collective, and returns a relative
// deviation. Where a solve fails, that is infinite, and the rig's error says why.
#pragma once

#include "hmc/trajectory.h"
#include "selftest/rig.h"

// On the rig's present links, against the host's reference or an undivided lattice.
double random_field_deviation(Rig *rig);
double loops_deviation(Rig *rig);
double gauge_force_deviation(Rig *rig, const GaugeSettings *settings);
double dirac_deviation(Rig *rig, const QuarkSettings *quark, int bits, int columns);
double hopping_force_deviation(Rig *rig);

// gamma5 D(mu) gamma5 against D(-mu)^+.
double adjoint_deviation(Rig *rig, const QuarkSettings *quark);

// The change of the action by overrelaxation.
double overrelaxation_deviation(Rig *rig, const GaugeSettings *settings);

// Solves D x = source, and gives |source - D x| / |source| of each column by the reference
// operator.
PerColumn reference_residuals(Rig *rig, const QuarkSettings *quark, const HostField *source,
                              const SolverSettings *settings, SolveReport *report);

// The rest is about the action of some quarks, on smooth links, with the Symanzik gauge action and
// tight tolerances. Its spectra are covered.
Action rig_action(Rig *rig, QuarkSettings *quarks, int count, HmcSolver solver);

// A term's force against a four-point derivative of its action.
double force_deviation(Rig *rig, const Action *action, int term);

// A term's action just after a refresh against the squared norm of its noise.
double refresh_deviation(Rig *rig, const Action *action, int term);

// The change of the links by a trajectory and its reverse.
double reversibility_deviation(Rig *rig, const Action *action, const Integrator *integrator);

// The dH of a trajectory with one outer step, against that with its violations measured, and
// against the sum of those.
double violations_deviation(Rig *rig, const Action *action, const Integrator *integrator);

// The change of a loop by Landau gauge fixing, and of its functional by fixing again.
double gauge_fixing_deviation(Rig *rig);

// For a Wilson quark without a twisted mass: |lambda D^-1 gamma5 v| against 1 for its lowest mode,
// and the conserved charges of its pion and nucleon against their two-point functions.
double eigenvalue_deviation(Rig *rig, const QuarkSettings *quark);
double charge_deviation(Rig *rig, const QuarkSettings *quark);

// For a chiral quark and a noisy source b: Re b^+ S b against what the axial Ward identity makes
// it.
double ward_identity_deviation(Rig *rig, const QuarkSettings *quark);

// For a massless overlap quark: |(gamma5 D + D gamma5 - D gamma5 D / height) v| / (height |v|),
// over twice the stated error of the sign function, which bounds it.
double ginsparg_wilson_deviation(Rig *rig, const QuarkSettings *quark);

// The loops of a quark that hardly hops, against their closed form.
double quark_loop_deviation(Rig *rig);

// What they are made of, for further checks.
HostField applied_dirac(const Dirac *dirac, const HostField *psi, int bits, Adjoint adjoint);
HostField applied_gauge_force(Rig *rig, const GaugeSettings *settings);
