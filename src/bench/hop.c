#include "bench/problems.h"
#include "bench/timing.h"
#include "fermion/dirac.h"
#include "links/recipe.h"

typedef struct {
    Problem shown_as;
    int spins, most_columns;
    LinkScheme scheme;
    int flops; // for each output site and column
} HopProblem;

static const HopProblem WILSON = {PROBLEM_HOP, 4, 12, .flops = 1320},
                        DOUBLET = {PROBLEM_DOUBLET_HOP, 8, 12, .flops = 2640},
                        STAGGERED = {PROBLEM_STAGGERED_HOP, 1, 3, .flops = 570},
                        HISQ = {PROBLEM_STAGGERED_HOP, 1, 3, LINKS_HISQ, .flops = 1146};

// Of a site, without what pads it to whole words.
static double site_bytes(Layout layout) {
    const bool is_floats = layout.bits == 32 && !layout.bounded;
    return is_floats ? 8.0 * layout.columns * layout.components
                     : (double)layout_bytes(layout, TILE) / TILE;
}

// Of a site: its links, and a quark field in and out for each column.
static double least_traffic(const HopProblem *problem, Layout quarks) {
    const Layout thin = {quarks.bits, 8, 6, .bounded = true}, improved = {quarks.bits, 16, 9};
    return site_bytes(problem->scheme ? improved : thin) + 2 * site_bytes(quarks);
}

typedef struct {
    Dslash dslash;
    Field out, in;
} TimedHop;

static void hop_once(void *context) {
    TimedHop *hop = context;
    dslash_apply(&hop->dslash, &hop->out, (Hop){.factor = 1, .in = &hop->in}, PLAIN);
}

static void time_hop(Gauge *gauge, const HopProblem *problem, Layout layout,
                     BenchResults *results) {
    Domain *domain = gauge->domain;
    const Dslash dslash = dslash_create(problem->spins > 1 ? &WILSON_HOP : &STAGGERED_HOP,
                                        hopping_create(gauge, (double[]){0, 0, 0, 1}),
                                        &(LinkRecipe){problem->scheme});
    TimedHop hop = {dslash, field_create(domain, EVEN, layout), field_create(domain, ODD, layout)};
    field_gaussian(&hop.in, stream_for((RandomStream){0}, RANDOM_BENCH, 1), 1);
    const double sites = (double)domain->lattice.volume / 2;
    const double gigasites_per_second = 1e-9 * sites / time_work(domain->device, hop_once, &hop);
    BenchResult result = {problem->shown_as,
                          .bits = layout.bits,
                          .columns = layout.columns,
                          .variant = problem->scheme ? "HISQ links" : NULL,
                          .gflops = gigasites_per_second * problem->flops * layout.columns,
                          .gbs = gigasites_per_second * least_traffic(problem, layout)};
    results_add(results, domain, result);
    field_destroy(&hop.in);
    field_destroy(&hop.out);
    hopping_destroy(dslash.hopping);
    device_trim(domain->device);
}

// Gives a notice if not.
static bool fits_on_all_ranks(const Domain *domain, Layout layout, Log *log) {
    const size_t bytes = layout_bytes(layout, lattice_sites(&domain->lattice, ODD));
    const bool fits =
        !comm_any(domain->comm, bytes > device_info(domain->device)->memory_bytes / 4);
    if (!fits)
        log_notice(log, "the hop on %d columns in %d bit does not fit in memory", layout.columns,
                   layout.bits);
    return fits;
}

static void time_rows(Domain *domain, const HopProblem *problem, Rows rows, BenchResults *results) {
    Gauge *gauge = gauge_create(domain, 3);
    gauge_set_random(gauge, stream_for((RandomStream){0}, RANDOM_BENCH, 0));
    for (int columns = 1; columns <= problem->most_columns; columns *= problem->most_columns) {
        for (int bits = 64; bits >= 16; bits /= 2) {
            if (!rows_include(rows, bits, columns))
                continue;
            const Layout layout = {bits, columns, 3 * problem->spins};
            if (fits_on_all_ranks(domain, layout, results->log))
                time_hop(gauge, problem, layout, results);
        }
    }
    gauge_destroy(gauge);
}

void bench_hop(Domain *domain, Rows rows, BenchResults *results) {
    time_rows(domain, &WILSON, rows, results);
}

void bench_doublet_hop(Domain *domain, Rows rows, BenchResults *results) {
    time_rows(domain, &DOUBLET, rows, results);
}

void bench_staggered_hop(Domain *domain, Rows rows, BenchResults *results) {
    time_rows(domain, &STAGGERED, rows, results);
    time_rows(domain, &HISQ, rows, results);
}

typedef struct {
    Dirac dirac;
    Field out, in;
} TimedSlices;

static void hop_slices_once(void *context) {
    TimedSlices *hop = context;
    Field out = field_unfolded(&hop->out), in = field_unfolded(&hop->in);
    dslash_apply(&hop->dirac.dslash, &out, (Hop){.factor = 1, .in = &in}, PLAIN);
}

static void mix_and_hop_once(void *context) {
    TimedSlices *hop = context;
    dirac_complete_even(&hop->dirac, &hop->out, &hop->in, PLAIN, NULL);
}

// Both count only the flops and the traffic of the hop.
static void time_slices(Gauge *gauge, Layout columns, BenchResults *results) {
    Domain *domain = gauge->domain;
    Hopping *hopping = hopping_create(gauge, (double[]){0, 0, 0, 1});
    const Field model = {domain, ODD, columns, lattice_sites(&domain->lattice, ODD)};
    TimedSlices hop = {dirac_create(hopping, &BENCH_MOEBIUS_QUARK),
                       .in = field_with_fifth(&model, columns.columns)};
    hop.out = field_on_other_parity(&hop.in);
    Field unfolded = field_unfolded_output(&hop.in);
    field_gaussian(&unfolded, stream_for((RandomStream){0}, RANDOM_BENCH, 1), 1);
    for (int mixes = 0; mixes < 2; mixes++) {
        const double seconds =
            time_work(domain->device, mixes ? mix_and_hop_once : hop_slices_once, &hop);
        const double gigasites_per_second = 0.5e-9 * (double)domain->lattice.volume / seconds;
        results_add(results, domain,
                    (BenchResult){PROBLEM_DOMAIN_WALL_HOP, .bits = columns.bits, .columns = 1,
                                  .slices = columns.columns,
                                  .variant = mixes ? "with the matrix that mixes the slices" : NULL,
                                  .gflops = gigasites_per_second * WILSON.flops * columns.columns,
                                  .gbs = gigasites_per_second * least_traffic(&WILSON, columns)});
    }
    field_destroy(&hop.in);
    field_destroy(&hop.out);
    dirac_destroy(&hop.dirac);
    hopping_destroy(hopping);
    device_trim(domain->device);
}

void bench_domain_wall_hop(Domain *domain, Rows rows, BenchResults *results) {
    Gauge *gauge = gauge_create(domain, 3);
    gauge_set_random(gauge, stream_for((RandomStream){0}, RANDOM_BENCH, 0));
    for (int bits = 64; bits >= 16; bits /= 2) {
        const Layout layout = {bits, BENCH_MOEBIUS_QUARK.slices, 12};
        if ((rows.bits && rows.bits != bits) || !fits_on_all_ranks(domain, layout, results->log))
            continue;
        time_hop(gauge, &WILSON, layout, results);
        time_slices(gauge, layout, results);
    }
    gauge_destroy(gauge);
}
