#include "bench/problems.h"
#include "bench/timing.h"
#include "dirac/hopping.h"

enum { FLOPS = 1320, SPINOR_COMPONENTS = 12 }; // for each output site and column

// Of a site: eight two-row links, and a spinor in and out for each column.
static double least_traffic(Layout spinors) {
    const Layout links = {spinors.bits, 8, 6, .bounded = true};
    return (double)(layout_bytes(links, TILE) + 2 * layout_bytes(spinors, TILE)) / TILE;
}

typedef struct {
    Hopping *hopping;
    Field out, in;
} TimedHop;

static void hop_once(void *context) {
    TimedHop *hop = context;
    hopping_apply(hop->hopping, &hop->out, (Hop){1, &hop->in}, PLAIN);
}

static void time_hop(Gauge *gauge, Layout layout, BenchResults *results) {
    Domain *domain = gauge->domain;
    TimedHop hop = {hopping_create(gauge, (double[]){0, 0, 0, 1}),
                    field_create(domain, EVEN, layout), field_create(domain, ODD, layout)};
    field_gaussian(&hop.in, stream_for((RandomStream){0}, RANDOM_BENCH, 1), 1);
    const double sites = (double)domain->lattice.volume / 2;
    const double gigasites_per_second = 1e-9 * sites / time_work(domain->device, hop_once, &hop);
    BenchResult result = {PROBLEM_HOP, .bits = layout.bits, .columns = layout.columns,
                          .gflops = gigasites_per_second * FLOPS * layout.columns,
                          .gbs = gigasites_per_second * least_traffic(layout)};
    results_add(results, domain, result);
    field_destroy(&hop.in);
    field_destroy(&hop.out);
    hopping_destroy(hop.hopping);
    device_trim(domain->device);
}

static bool fits_on_all_ranks(const Domain *domain, Layout layout) {
    const size_t bytes = layout_bytes(layout, lattice_sites(&domain->lattice, ODD));
    Error ignored = {0};
    return comm_agree(domain->comm, bytes <= device_info(domain->device)->memory_bytes / 4,
                      &ignored);
}

void bench_hop(Domain *domain, Rows rows, BenchResults *results) {
    Gauge *gauge = gauge_create(domain, 3);
    gauge_set_random(gauge, stream_for((RandomStream){0}, RANDOM_BENCH, 0));
    for (int columns = 1; columns <= 12; columns *= 12) {
        for (int bits = 64; bits >= 16; bits /= 2) {
            if (!rows_include(rows, bits, columns))
                continue;
            const Layout layout = {bits, columns, SPINOR_COMPONENTS};
            if (fits_on_all_ranks(domain, layout))
                time_hop(gauge, layout, results);
            else
                log_notice(results->log, "the hop on %d columns in %d bit does not fit in memory",
                           columns, bits);
        }
    }
    gauge_destroy(gauge);
}
