// Three-point functions by sequential propagators through the sink (Martinelli and Sachrajda, Nucl.
// Phys. B316 (1989) 355). A two-point function changes by tr(W^+ dS) with one of its propagators.
// So with dS = S J S and gamma5 D(-mu) gamma5 = D^+, it is tr(B^+ gamma5 J S) for D(-mu) B = gamma5
// W.
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "dslash/boundary.h"
#include "field/columns.h"
#include "measure/contraction.h"
#include "measure/hadron_step.h"
#include "measure/slice_sums.h"

// The work on one forward propagator.
typedef struct {
    Hadrons *hadrons;
    const Step *step;
    const ThreePointSettings *settings;
    const double *boundary;
    const Spinor *forward;
    Spinor smeared; // the same, at the time of the present sink; it has no buffers for a local one
    int separation; // of that sink
} Insertions;

static SpinMatrix projector_of(const Sequential *sequential) {
    if (!sequential->polarisation)
        return parity_projector(1);
    SpinMatrix spin = spin_product(gamma_matrix(GAMMA_5),
                                   gamma_matrix((Gamma)(GAMMA_X + sequential->polarisation - 1)));
    for (int k = 0; k < 16; k++)
        spin.e[k / 4][k % 4] *= I;
    return spin_product(parity_projector(1), spin);
}

// For kernels/measure/sequential.cl. Returns the number of terms.
static int derivative_terms(const Sequential *sequential, WickTerm terms[2 * MAX_BARYON_TERMS]) {
    const int count = wick_proton(projector_of(sequential), terms);
    for (int i = 0; i < count; i++) {
        const int u = terms[i].blocks[0], v = terms[i].blocks[1], d = terms[i].blocks[2] - BLOCKS;
        terms[count + i] = terms[i];
        memcpy(terms[i].blocks, sequential->flavour == 'd' ? (int[]){u, v, d} : (int[]){v, d, u},
               3 * sizeof(int));
        memcpy(terms[count + i].blocks, (int[]){u, d, v}, 3 * sizeof(int));
    }
    return sequential->flavour == 'd' ? count : 2 * count;
}

static int sink_time(const Insertions *work) {
    return (work->step->source.position[3] + work->separation) % work->hadrons->correlators.times;
}

static void smear_sink(const Insertions *work, Spinor *psi) {
    smearer_apply(&work->hadrons->smearer, work->step->source.width, work->boundary,
                  sink_time(work), psi);
}

static void move_sink(Insertions *work, int separation) {
    const bool is_new = separation != work->separation;
    work->separation = separation;
    if (!is_new || work->settings->sink != SINK_GAUSSIAN)
        return;
    spinor_destroy(&work->smeared);
    work->smeared = spinor_create_copy(work->forward);
    smear_sink(work, &work->smeared);
}

// Its phases are those that the two-point function has.
static Spinor create_source(const Insertions *work, const Sequential *sequential) {
    const bool is_smeared = work->settings->sink == SINK_GAUSSIAN,
               is_pion = sequential->hadron == HADRON_PION;
    const Spinor *at_sink = is_smeared ? &work->smeared : work->forward;
    const Domain *domain = work->forward->parity[EVEN].domain;
    const Lattice *lattice = &domain->lattice;
    const Projection own = step_projection(
        work->hadrons, work->step, (Pair){work->step->quark, work->step->quark}, is_pion ? -1 : 2);
    const Wave wave = wave_of(lattice, sequential->momentum, own.boundary, own.position);
    const double complex factor =
        own.factor * (sink_time(work) < own.position[3] ? half_turns(-own.boundary[3]) : 1);
    WickTerm *terms = allocate(2 * (size_t)MAX_BARYON_TERMS, sizeof *terms);
    const int count = is_pion ? 0 : derivative_terms(sequential, terms);
    Buffer *table = upload_terms(domain->device, terms, count + is_pion);
    const Kernel kernel = {
        "measure/sequential.cl", "sequential_source",
        .defines = {{"BITS", 64}, {"COLOURS", work->hadrons->plan.colours}, {"SPINS", 4}}};
    Spinor source = spinor_like(at_sink);
    for (Field *part = source.parity; part < source.parity + 2; part++)
        LAUNCH(domain->device, kernel, ((Range){{part->sites, BLOCKS}, {TILE, 4}}), ARG_FIELD(part),
               ARG_FIELD(&at_sink->parity[part->subset]), ARG_BUFFER(table), ARG_INT(count),
               ARG_VALUE(factor), ARG_WAVE(wave), ARG_INT(sink_time(work) - lattice->origin[3]),
               ARG_VALUE(lattice->local), ARG_INT(part->subset), ARG_INT(part->sites));
    buffer_release(table);
    free(terms);
    if (is_smeared)
        smear_sink(work, &source);
    return source;
}

// A source that is solved at once changes hands.
static bool fill_columns(void *context, int first, Spinor *b, Error *error) {
    (void)error;
    Spinor *source = context;
    const int columns = b->parity[EVEN].layout.columns;
    if (columns == source->parity[EVEN].layout.columns) {
        spinor_swap(b, source);
        spinor_destroy(source);
        return true;
    }
    for (int k = 0; k < 2 * columns; k++)
        field_copy_column(&b->parity[k / columns], k % columns, &source->parity[k / columns],
                          first + k % columns);
    return true;
}

static void contract_local(const Insertions *work, const Spinor *backward, int count,
                           const Projection *projection, double complex *out) {
    Meson currents[GAMMA_COUNT];
    for (int i = 0; i < count; i++)
        currents[i] = (Meson){(Gamma)work->settings->wanted[i], GAMMA_5};
    contract_mesons(work->forward, backward, 4, currents, count, projection, out);
}

// For the wanted currents from `first` on.
static void contract_on_links(const Insertions *work, const Spinor *backward, int first,
                              Projection projection, double complex *out) {
    const QuarkSettings *quark = &work->hadrons->plan.settings->quarks.items[work->step->quark];
    const Dslash dslash =
        dslash_create(&WILSON_HOP, work->hadrons->inverter.hopping, &quark->links);
    const size_t stride = (size_t)projection.momentum_count * work->hadrons->correlators.times;
    double complex *all = allocate(4 * stride, sizeof *all);
    projection.factor = quark->kappa;
    contract_conserved(work->forward, backward, &dslash, &projection, all);
    for (int i = first; i < work->settings->wanted_count; i++)
        memcpy(out + i * stride, all + (work->settings->wanted[i] - GAMMA_COUNT) * stride,
               stride * sizeof *all);
    free(all);
}

// A projection takes a momentum out, where the current brings it in.
static void contract_currents(const Insertions *work, const Spinor *backward, double complex *out) {
    const ThreePointSettings *settings = work->settings;
    int(*opposite)[3] = allocate((size_t)settings->transfer_count, sizeof *opposite), local = 0;
    for (int k = 0; k < 3 * settings->transfer_count; k++)
        opposite[k / 3][k % 3] = -settings->transfers[k / 3][k % 3];
    const Projection projection = {
        work->step->source.position, {0}, (const int(*)[3])opposite, settings->transfer_count, 1};
    while (local < settings->wanted_count && settings->wanted[local] < GAMMA_COUNT)
        local++;
    contract_local(work, backward, local, &projection, out);
    if (local < settings->wanted_count)
        contract_on_links(work, backward, local, projection, out);
    free(opposite);
}

static void log_sequential(const Insertions *work, const Sequential *sequential,
                           const PropagatorResult *result, double seconds) {
    const int *n = sequential->momentum;
    char *label = text_format(
        "  %s%s%.1s at separation %d, momentum %d %d %d%s%s", HADRON_NAMES[sequential->hadron],
        sequential->flavour ? " " : "", &sequential->flavour, sequential->separation, n[0], n[1],
        n[2], sequential->polarisation ? ", polarised along " : "",
        sequential->polarisation ? POLARISATIONS[sequential->polarisation] : "");
    inverter_log(work->step->log, label, result, seconds);
    free(label);
}

static bool compute(Insertions *work, int index, Error *error) {
    Hadrons *hadrons = work->hadrons;
    const Step *step = work->step;
    const Sequential *sequential = &work->settings->sequentials[index];
    const double started = clock_seconds();
    move_sink(work, sequential->separation);
    Spinor source = create_source(work, sequential), backward = {0};
    const PropagatorTask task = {4 * hadrons->plan.colours, &source, fill_columns,
                                 .whole = &backward, .progress = step->progress};
    PropagatorResult result = {0};
    const bool ok = inverter_solve(&hadrons->inverter, step->quark, true, &task, &result, error);
    spinor_destroy(&source);
    if (ok) {
        contract_currents(work, &backward,
                          three_points_at(&hadrons->correlators, step->index, step->quark, index));
        log_sequential(work, sequential, &result, clock_seconds() - started);
    }
    spinor_destroy(&backward);
    return ok;
}

// In a rehearsal, two take as much memory as all.
bool step_three_points(Hadrons *hadrons, const Step *step, Error *error) {
    const HadronSettings *settings = hadrons->plan.settings;
    Insertions work = {hadrons, step, &settings->three_point,
                       boundary_of(&settings->quarks, step->quark), &hadrons->held[0][step->quark]};
    const bool is_rehearsal = device_is_rehearsing(work.forward->parity[EVEN].domain->device);
    bool ok = true;
    for (int i = 0; ok && i < work.settings->sequential_count && !(is_rehearsal && i > 1); i++)
        ok = !has_sequential(settings, i, step->quark, step->source.type, hadrons->plan.colours) ||
             compute(&work, i, error);
    spinor_destroy(&work.smeared);
    return ok;
}
