#include "measure/traces.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "field/columns.h"
#include "measure/propagator.h"
#include "measure/slice_sums.h"

// The work on one batch of columns. The last is filled up with noise that is not counted.
typedef struct {
    const TraceTask *task;
    const Dirac *dirac;
    Traces *traces;
    int first, count; // of the columns that count
    Spinor noise;
} Batch;

static void draw_noise(Batch *batch) {
    const Gauge *gauge = dirac_gauge(batch->dirac);
    const Lattice *lattice = &gauge->domain->lattice;
    const Kernel kernel = {"measure/source.cl", "diluted_noise",
                           .defines = {{"BITS", 64},
                                       {"COLOURS", gauge->colours},
                                       {"SPINS", quark_spins(&batch->dirac->quark)}}};
    for (Field *part = batch->noise.parity; part < batch->noise.parity + 2; part++) {
        LAUNCH(gauge->domain->device, kernel, field_range(part), ARG_FIELD(part),
               ARG_VALUE(batch->task->stream), ARG_VALUE(batch->task->dilution),
               ARG_INT(batch->first), ARG_INT(part->sites), ARG_INT(part->subset),
               ARG_VALUE(lattice->local), ARG_VALUE(lattice->origin), ARG_VALUE(lattice->size));
        field_clear_boundaries(part);
    }
}

static bool solve_for(Batch *batch, Spinor *x, const Spinor *b, Error *error) {
    SolveReport report = {0};
    const bool ok = dirac_solve(batch->dirac, x, b, &batch->task->solver->solver, &report, error);
    for (int column = 0; column < batch->count; column++)
        batch->traces->iterations += report.iterations[column];
    batch->traces->solves += batch->count;
    return ok;
}

static int noise_of(const Batch *batch, int column) {
    return (batch->first + column) / dilution_parts(batch->task->dilution);
}

// A flavour of the solution is a row of D^-1, and one of the noise a column.
static void add_loops(Batch *batch, const Spinor *solution) {
    const Traces *traces = batch->traces;
    const int spins = quark_spins(&batch->dirac->quark), flavours = traces->flavours;
    const size_t times = (size_t)solution->parity[EVEN].domain->lattice.size[3];
    const size_t columns = (size_t)solution->parity[EVEN].layout.columns;
    const int channels = flavours * flavours * traces->gammas;
    double complex *overlaps = spin_overlaps(&batch->noise, solution, spins, EQUAL_COLUMNS);
    for (int k = 0; k < batch->count * channels; k++) {
        const int column = k / channels, channel = k % channels, block = channel / traces->gammas;
        const SpinMatrix gamma = gamma_matrix((Gamma)(channel % traces->gammas));
        const int corner = 4 * (block % flavours * spins + block / flavours);
        double complex *loop =
            traces->loops + ((size_t)noise_of(batch, column) * channels + channel) * times;
        for (size_t t = 0; t < times; t++) {
            const double complex *own = overlaps + (t * columns + column) * spins * spins + corner;
            loop[t] += spins == 1 ? *own : spin_sandwich(own, spins, gamma);
        }
    }
    free(overlaps);
}

static void times_i_gamma5(const Dirac *dirac, Spinor *psi) {
    Spinor turned = spinor_like(psi);
    for (Subset parity = EVEN; parity <= ODD; parity++)
        site_matrix_apply((SiteMatrix){.twist = 1}, dirac_gauge(dirac)->colours,
                          &turned.parity[parity], &psi->parity[parity]);
    spinor_swap(psi, &turned);
    spinor_destroy(&turned);
}

// Adds noise^+ D^-1 psi.
static bool add_square(Batch *batch, const Spinor *psi, double complex *square, Error *error) {
    Spinor twice = spinor_like(psi);
    const bool ok = solve_for(batch, &twice, psi, error);
    for (Subset parity = EVEN; ok && parity <= ODD; parity++) {
        double complex dots[MAX_COLUMNS];
        field_dot(&batch->noise.parity[parity], &twice.parity[parity], dots);
        for (int column = 0; column < batch->count; column++)
            square[noise_of(batch, column)] += dots[column];
    }
    spinor_destroy(&twice);
    return ok;
}

static bool work_on(Batch *batch, Error *error) {
    double complex *const *squares = batch->traces->squares;
    draw_noise(batch);
    Spinor psi = spinor_like(&batch->noise);
    bool ok = solve_for(batch, &psi, &batch->noise, error);
    if (ok)
        add_loops(batch, &psi);
    ok = ok && (!squares[0] || add_square(batch, &psi, squares[0], error));
    if (ok && squares[1]) {
        times_i_gamma5(batch->dirac, &psi);
        times_i_gamma5(batch->dirac, &batch->noise);
        ok = add_square(batch, &psi, squares[1], error);
    }
    spinor_destroy(&psi);
    return ok;
}

static Traces traces_create(const QuarkSettings *quark, const TraceTask *task, int times) {
    const size_t noise = (size_t)task->noise;
    Traces traces = {1 + quark_is_doublet(quark), quark_spins(quark) == 1 ? 1 : GAMMA_COUNT};
    traces.loops = allocate(noise * traces.flavours * traces.flavours * traces.gammas * times,
                            sizeof *traces.loops);
    for (int i = 0; task->has_squares && i <= (quark->mu != 0 && traces.flavours == 1); i++)
        traces.squares[i] = allocate(noise, sizeof(double complex));
    return traces;
}

bool traces_estimate(Traces *traces, Hopping *hopping, const QuarkSettings *quark,
                     const TraceTask *task, Error *error) {
    const Domain *domain = hopping_gauge(hopping)->domain;
    const int total = task->noise * dilution_parts(task->dilution), width = MIN(task->batch, total);
    *traces = traces_create(quark, task, domain->lattice.size[3]);
    Dirac dirac = dirac_create(hopping, quark);
    Standby *standby = own_solver_standby(task->solver, &dirac, width);
    dirac.solver = standby_solver(standby, 0, quark);
    standby_begin(standby, task->stream);
    Batch batch = {task, &dirac, traces, .noise = dirac_spinor(&dirac, width)};
    const int end = device_is_rehearsing(domain->device) ? width : total;
    bool ok = true;
    for (; ok && batch.first < end; batch.first += width) {
        batch.count = MIN(total - batch.first, width);
        ok = work_on(&batch, error);
        progress_heartbeat(device_log(domain->device), "quark loops, after %d of %d columns",
                           batch.first + batch.count, total);
    }
    spinor_destroy(&batch.noise);
    standby_destroy(standby);
    dirac_destroy(&dirac);
    return ok;
}

void traces_destroy(Traces *traces) {
    free(traces->loops);
    free(traces->squares[0]);
    free(traces->squares[1]);
}
