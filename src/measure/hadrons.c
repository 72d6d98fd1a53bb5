#include "measure/hadrons.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "measure/contraction.h"
#include "measure/correlator_file.h"
#include "measure/source_field.h"
#include "measure/source_file.h"

// The propagator in progress.
typedef struct {
    int quark, index; // the second is the source's
    Source source;
    SourceField field;
    Writer *file; // receives /propagator; may be NULL
    double *pion; // |D^-1|^2 of each time slice, counted from the source
} Step;

Hadrons hadrons_create(Gauge *gauge, const HadronPlan *plan, RandomStream stream) {
    const HadronSettings *settings = plan->settings;
    Hadrons hadrons = {.plan = *plan,
                       .inverter = inverter_create(gauge, &plan->solves),
                       .correlators = correlators_create(settings, plan->channels, gauge, stream)};
    if (settings->smearing.given)
        hadrons.smearer = smearer_create(gauge, &settings->smearing);
    return hadrons;
}

void hadrons_destroy(Hadrons *hadrons) {
    for (int i = 0; i < SINK_KINDS * MAX_QUARKS; i++)
        spinor_destroy(&hadrons->held[i / MAX_QUARKS][i % MAX_QUARKS]);
    correlators_destroy(&hadrons->correlators);
    smearer_destroy(&hadrons->smearer);
    inverter_destroy(&hadrons->inverter);
}

// The last quark that this one has a meson with.
static int last_partner(const Channels *channels, int quark) {
    int last = quark;
    for (const Pair *pair = channels->pairs; pair < channels->pairs + channels->pair_count; pair++)
        if (MIN(pair->quark, pair->antiquark) == quark)
            last = MAX(last, MAX(pair->quark, pair->antiquark));
    return last;
}

// A whole time slice counts as the mean of its sites.
static double normalisation(const Hadrons *hadrons, const Step *step) {
    const Lattice *lattice = hadrons->correlators.lattice;
    return source_fills_slice(step->source.type) ? lattice->size[3] / (double)lattice->volume : 1;
}

// For a hadron of one quark and so many of another, which are antiquarks if that is negative.
static Projection projection_of(const Hadrons *hadrons, const Step *step, Pair pair, int others) {
    const HadronPlan *plan = &hadrons->plan;
    Projection projection = {step->source.position,
                             {0},
                             plan->channels.momenta,
                             plan->channels.momentum_count,
                             normalisation(hadrons, step)};
    for (int mu = 0; mu < 4; mu++)
        projection.boundary[mu] = boundary_of(&plan->settings->quarks, pair.quark)[mu] +
                                  others * boundary_of(&plan->settings->quarks, pair.antiquark)[mu];
    return projection;
}

// All that the step's quark completes, for the sink with this index.
static void contract(Hadrons *hadrons, const Step *step, int sink) {
    const Channels *channels = &hadrons->plan.channels;
    const Spinor *held = hadrons->held[sink];
    for (int i = 0; i < channels->pair_count; i++) {
        const Pair pair = channels->pairs[i];
        const Projection projection = projection_of(hadrons, step, pair, -1);
        if (MAX(pair.quark, pair.antiquark) != step->quark)
            continue;
        double complex *out = correlators_at(&hadrons->correlators, step->index, sink, i, 0);
        contract_mesons(&held[pair.quark], &held[pair.antiquark],
                        quark_spins(&hadrons->plan.settings->quarks.items[step->quark]),
                        channels->mesons, channels->meson_count, &projection, out);
    }
    const Projection projection = projection_of(hadrons, step, channels->pairs[step->quark], 2);
    if (channels_have_baryons(channels) &&
        has_baryons(hadrons->plan.settings, step->quark, step->source.type))
        contract_baryons(&held[step->quark], &projection,
                         correlators_at(&hadrons->correlators, step->index, sink, step->quark,
                                        channels->meson_count));
}

// The propagator is held as the first sink. The second is that smeared, in place if it can be.
static void contract_sinks(Hadrons *hadrons, const Step *step) {
    const Channels *channels = &hadrons->plan.channels;
    for (int sink = 0; sink < channels->sink_count; sink++) {
        Spinor *own = &hadrons->held[sink][step->quark], *first = &hadrons->held[0][step->quark];
        if (sink > 0 && last_partner(channels, step->quark) > step->quark) {
            *own = spinor_create_copy(first);
        } else if (sink > 0) {
            *own = *first;
            *first = (Spinor){0};
        }
        if (channels->sinks[sink] == SINK_GAUSSIAN)
            smearer_apply(&hadrons->smearer,
                          boundary_of(&hadrons->plan.settings->quarks, step->quark), own);
        contract(hadrons, step, sink);
    }
}

// Returns whether any is still held.
static bool release_unneeded(Hadrons *hadrons, int present) {
    bool holds = false;
    for (int quark = 0; quark <= present; quark++) {
        const bool is_needed = last_partner(&hadrons->plan.channels, quark) > present;
        for (int sink = 0; !is_needed && sink < SINK_KINDS; sink++)
            spinor_destroy(&hadrons->held[sink][quark]);
        holds |= is_needed;
    }
    return holds;
}

static void store_columns(Writer *file, const Spinor *x, int first_column) {
    const Field *even = &x->parity[EVEN];
    for (int column = 0; column < even->layout.columns; column++) {
        const Sites sites = {&even->domain->lattice, even->layout.components,
                             .device = {even, &x->parity[ODD], column, .count = 1}};
        writer_fill_field(file, first_column + column, &sites);
    }
}

static bool fill_source(void *context, int first, Spinor *b, Error *error) {
    return source_field_fill(&((const Step *)context)->field, first, b, error);
}

// A file that has failed ends the work, and writer_publish tells the cause.
static bool take_columns(void *context, int first, const Spinor *x) {
    const Step *step = context;
    contract_pion_columns(step->pion, x, step->source.position[3]);
    if (step->file)
        store_columns(step->file, x, first);
    return !step->file || writer_is_sound(step->file);
}

static bool solve_step(Hadrons *hadrons, Step *step, Progress *progress, PropagatorResult *result,
                       Error *error) {
    const Quarks *quarks = &hadrons->plan.settings->quarks;
    const Gauge *gauge = hopping_gauge(hadrons->inverter.hopping);
    const int spins = quark_spins(&quarks->items[step->quark]);
    const Shape shape = propagator_shape(gauge->domain->lattice.size, spins, gauge->colours);
    if (step->file)
        writer_reserve_field(step->file, "propagator", &shape);
    step->field = source_field_create(step->source, gauge, spins, boundary_of(quarks, step->quark),
                                      &hadrons->smearer);
    PropagatorTask task = {.columns = spins * gauge->colours,
                           .context = step,
                           .fill = fill_source,
                           .take = take_columns,
                           .progress = progress};
    if (!channels_are_pions(&hadrons->plan.channels))
        task.whole = &hadrons->held[0][step->quark];
    const bool ok = inverter_solve(&hadrons->inverter, step->quark, &task, result, error);
    source_field_destroy(&step->field);
    return ok;
}

static bool take_in(Hadrons *hadrons, const Step *step, const PropagatorResult *result,
                    Error *error) {
    Correlators *correlators = &hadrons->correlators;
    correlators_note_solves(correlators, step->quark, step->index, step->source.position[3], result,
                            step->pion);
    if (channels_are_pions(&hadrons->plan.channels)) {
        double complex *pion = correlators_at(correlators, step->index, 0, step->quark, 0);
        for (int t = 0; t < correlators->times; t++)
            pion[t] = normalisation(hadrons, step) * step->pion[t];
    } else {
        contract_sinks(hadrons, step);
    }
    if (!correlators_are_finite(correlators, step->index))
        return FAIL(
            error, STATUS_NUMERICAL,
            "a correlator is not finite; the source may be too large, or smeared links singular");
    hadrons->next++;
    if (!release_unneeded(hadrons, step->quark))
        correlators->done = hadrons->next;
    return true;
}

bool hadrons_advance(Hadrons *hadrons, Writer *file, Progress *progress, Log *log, Error *error) {
    const HadronSettings *settings = hadrons->plan.settings;
    const Correlators *correlators = &hadrons->correlators;
    Step step = {.quark = hadrons->next % settings->quarks.count,
                 .index = hadrons->next / settings->quarks.count,
                 .file = file};
    step.source =
        source_at(&settings->sources, step.index, correlators->lattice->size, correlators->stream);
    if (!inverter_prepare(&hadrons->inverter, step.quark, log, error))
        return false;
    const double started = clock_seconds();
    char label[MAX_QUARK_NAME + 32];
    snprintf(label, sizeof label, "quark %s, source %d", settings->quarks.items[step.quark].name,
             step.index);
    step.pion = allocate((size_t)correlators->times, sizeof(double));
    PropagatorResult result = {.missed = allocate((size_t)correlators->times, sizeof(bool))};
    const bool ok = solve_step(hadrons, &step, progress, &result, error) &&
                    take_in(hadrons, &step, &result, error);
    if (ok)
        inverter_log(log, label, &result, clock_seconds() - started);
    free(step.pion);
    free(result.missed);
    return ok || FAIL_WITHIN(error, "%s", label);
}

bool hadrons_measure(Task *task, const HadronPlan *plan, RandomStream stream, Error *error) {
    Hadrons hadrons = hadrons_create(task->gauge, plan, stream);
    bool ok = !task->solve_propagators || task->solve_propagators(task->context, &hadrons, error);
    while (ok && hadrons.next < propagator_count(plan->settings))
        ok = hadrons_advance(&hadrons, NULL, NULL, task->log, error);
    if (ok && task_file(task))
        correlator_file_put(&hadrons.correlators, task->file, task->log);
    hadrons_destroy(&hadrons);
    return ok;
}
