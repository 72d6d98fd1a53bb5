#include "hmc/cost.h"

static const double MULTIGRID_ITERATION = 9, MULTIGRID_PASS = 700, PASSES_OF_SETUP = 3;

// Of each shift in an iteration, and of checking its solution and adding it to a force.
static const double SHIFT_IN_ITERATION = 0.025, SOLUTION = 11;

// Of one 16-bit iteration.
static double iteration_cost(const QuarkSettings *quark) {
    if (quark_spins(quark) == 1)
        return quark->links.scheme >= LINKS_ASQTAD ? 0.6 : 0.25;
    return (quark->csw != 0 ? 1 : 0.8) * quark_spins(quark) / 4;
}

double cost_of_solve(const QuarkSettings *quark, int bits, int shifts, const SolveReport *report) {
    const double width = bits == 16 ? 1 : bits == 32 ? 1.35 : 2.7;
    const double krylov = report->iterations[0] - report->multigrid_iterations;
    return iteration_cost(quark) *
           (krylov * width * (1 + SHIFT_IN_ITERATION * (shifts - 1)) +
            report->multigrid_iterations * MULTIGRID_ITERATION + SOLUTION * shifts);
}

double cost_of_quark_force(const QuarkSettings *quark) {
    return quark->csw != 0 ? 10 : 3;
}

// It includes the drift that follows.
double cost_of_gauge_force(const GaugeSettings *gauge) {
    return gauge_paths(gauge).count ? 23 : gauge_weights(gauge).c1 != 0 ? 9 : 5;
}

double cost_of_links(const QuarkSettings *quark) {
    const LinkRecipe *links = &quark->links;
    if (recipe_has_stout(links))
        return 8 * links->stout.steps;
    return links->scheme == LINKS_HISQ ? 115 : links->scheme > LINKS_PLAIN ? 55 : 0;
}

double cost_of_multigrid(int improvements) {
    return MULTIGRID_PASS * (PASSES_OF_SETUP + improvements);
}
