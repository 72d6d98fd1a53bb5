#include "measure/hadrons.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "measure/contraction.h"
#include "measure/correlator_file.h"
#include "measure/hadron_step.h"
#include "measure/source_file.h"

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
    for (int i = 0; i < MAX_SINKS * MAX_QUARKS; i++)
        spinor_destroy(&hadrons->held[i / MAX_QUARKS][i % MAX_QUARKS]);
    correlators_destroy(&hadrons->correlators);
    smearer_destroy(&hadrons->smearer);
    inverter_destroy(&hadrons->inverter);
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

// Each column's report becomes the worse of the two flavours', with the iterations of both.
static bool solve_partner(Hadrons *hadrons, Step *step, PropagatorResult *result, Error *error) {
    const PropagatorTask task = {.columns = 4 * hadrons->plan.colours,
                                 .context = step,
                                 .fill = fill_source,
                                 .whole = &step->partner};
    PropagatorResult own = {.events = result->events, .missed = result->missed};
    const bool ok = inverter_solve(&hadrons->inverter, step->quark, true, &task, &own, error);
    for (int i = 0; i < own.column_count; i++) {
        ColumnReport *report = &result->columns[i];
        report->iterations += own.columns[i].iterations;
        report->residual = fmax(report->residual, own.columns[i].residual);
        report->slice_residual = fmax(report->slice_residual, own.columns[i].slice_residual);
    }
    result->events = own.events;
    return ok;
}

static bool needs_partner(const Hadrons *hadrons, const Step *step) {
    const HadronSettings *settings = hadrons->plan.settings;
    return settings->quarks.items[step->quark].mu != 0 && step->source.type != SOURCE_MOMENTUM &&
           channels_have_baryons(&hadrons->plan.channels) &&
           has_baryons(settings, step->quark, step->source.type);
}

static bool solve_step(Hadrons *hadrons, Step *step, PropagatorResult *result, Error *error) {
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
                           .progress = step->progress};
    if (!channels_are_pions(&hadrons->plan.channels) || hadrons->plan.settings->three_point.given ||
        step->source.type == SOURCE_MOMENTUM)
        task.whole = &hadrons->held[0][step->quark];
    const bool ok = inverter_solve(&hadrons->inverter, step->quark, false, &task, result, error) &&
                    (!needs_partner(hadrons, step) || solve_partner(hadrons, step, result, error));
    source_field_destroy(&step->field);
    return ok;
}

static bool take_in(Hadrons *hadrons, Step *step, const PropagatorResult *result, Error *error) {
    Correlators *correlators = &hadrons->correlators;
    correlators_note_solves(correlators, step->quark, step->index, step->source.position[3], result,
                            step->pion);
    step_note_midpoint(hadrons, step, result->midpoint);
    const bool holds_any = step_contract(hadrons, step);
    if (!correlators_are_finite(correlators, step->index))
        return FAIL(
            error, STATUS_NUMERICAL,
            "a correlator is not finite; the source may be too large, or smeared links singular");
    hadrons->next++;
    if (!holds_any)
        correlators->done = hadrons->next;
    return true;
}

bool hadrons_advance(Hadrons *hadrons, Writer *file, Progress *progress, Log *log, Error *error) {
    const HadronSettings *settings = hadrons->plan.settings;
    const Correlators *correlators = &hadrons->correlators;
    Step step = {.quark = hadrons->next % settings->quarks.count,
                 .index = hadrons->next / settings->quarks.count,
                 .file = file,
                 .log = log,
                 .progress = progress};
    step.source =
        source_at(&settings->sources, step.index, correlators->lattice, correlators->stream);
    if (!inverter_prepare(&hadrons->inverter, step.quark, log, error))
        return false;
    const double started = clock_seconds();
    char label[MAX_QUARK_NAME + 32];
    snprintf(label, sizeof label, "quark %s, source %d", settings->quarks.items[step.quark].name,
             step.index);
    step.pion = allocate((size_t)correlators->times, sizeof(double));
    PropagatorResult result = {.midpoint = allocate((size_t)correlators->times, sizeof(double)),
                               .missed = allocate((size_t)correlators->times, sizeof(bool))};
    bool ok = solve_step(hadrons, &step, &result, error);
    const double paused = clock_seconds(); // sequential propagators log their own times
    ok = ok && (!settings->three_point.given || (file && !writer_is_sound(file)) ||
                step_three_points(hadrons, &step, error));
    const double elsewhere = clock_seconds() - paused;
    ok = ok && take_in(hadrons, &step, &result, error);
    if (ok)
        inverter_log(log, label, &result, clock_seconds() - started - elsewhere);
    spinor_destroy(&step.partner);
    free(step.pion);
    free(result.midpoint);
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
