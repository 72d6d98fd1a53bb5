#include "measure/hadrons.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "measure/contraction.h"
#include "multigrid/choice.h"

// The propagator in progress.
typedef struct {
    int quark, index; // the second is the source's
    Source source;
} Step;

Hadrons hadrons_create(Gauge *gauge, const HadronPlan *plan, RandomStream stream) {
    const HadronSettings *settings = plan->settings;
    Hadrons hadrons = {*plan, hopping_create(gauge, settings->boundary),
                       .correlators = correlators_create(settings, plan->channels, gauge, stream)};
    if (settings->smearing.given)
        hadrons.smearer = smearer_create(gauge, &settings->smearing);
    return hadrons;
}

void hadrons_destroy(Hadrons *hadrons) {
    for (int i = 0; i < SINK_KINDS * MAX_QUARKS; i++)
        spinor_destroy(&hadrons->held[i / MAX_QUARKS][i % MAX_QUARKS]);
    correlators_destroy(&hadrons->correlators);
    multigrid_destroy(hadrons->multigrid);
    smearer_destroy(&hadrons->smearer);
    hopping_destroy(hadrons->hopping);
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
        projection.boundary[mu] = boundary_of(plan->settings, pair.quark)[mu] +
                                  others * boundary_of(plan->settings, pair.antiquark)[mu];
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
        if (is_staggered(&hadrons->plan.settings->quarks[step->quark]))
            contract_goldstone(&held[pair.quark], &held[pair.antiquark], &projection, out);
        else
            contract_mesons(&held[pair.quark], &held[pair.antiquark], channels->mesons,
                            channels->meson_count, &projection, out);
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
            smearer_apply(&hadrons->smearer, boundary_of(hadrons->plan.settings, step->quark), own);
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

// One setup, on the lightest quark, serves all.
static bool set_up_multigrid(Hadrons *hadrons, Log *log, Error *error) {
    const double started = clock_seconds();
    const HadronSettings *settings = hadrons->plan.settings;
    const Gauge *gauge = hopping_gauge(hadrons->hopping);
    const int quark =
        lightest_quark(settings->quarks, settings->quark_count, hadrons->plan.by_multigrid);
    MultigridPlan plan = hadrons->plan.multigrid;
    plan.width = hadrons->plan.batch;
    hadrons->multigrid = multigrid_create(gauge, &plan, settings->solver.precision);
    hopping_set_boundary(hadrons->hopping, boundary_of(settings, quark));
    Dirac dirac = dirac_create(hadrons->hopping, &settings->quarks[quark]);
    const bool ok = multigrid_set_up(hadrons->multigrid, &dirac, (RandomStream){0}, error);
    dirac_destroy(&dirac);
    device_finish(gauge->domain->device);
    char *text = multigrid_plan_text(&plan);
    if (ok)
        log_line(log, "  multigrid for quark %s: %s, set up in %.3f s",
                 settings->quarks[quark].name, text, clock_seconds() - started);
    free(text);
    return ok;
}

static bool solve_step(Hadrons *hadrons, const Step *step, PropagatorTask task,
                       PropagatorResult *result, Error *error) {
    const HadronSettings *settings = hadrons->plan.settings;
    const double *boundary = boundary_of(settings, step->quark);
    hopping_set_boundary(hadrons->hopping, boundary);
    Dirac dirac = dirac_create(hadrons->hopping, &settings->quarks[step->quark]);
    if (hadrons->plan.by_multigrid[step->quark])
        dirac.solver = multigrid_solver(hadrons->multigrid);
    SourceField source = source_field_create(step->source, hopping_gauge(hadrons->hopping),
                                             quark_spins(&settings->quarks[step->quark]), boundary,
                                             &hadrons->smearer);
    task.dirac = &dirac;
    task.source = &source;
    const bool ok = propagator_compute(&task, result, error);
    source_field_destroy(&source);
    dirac_destroy(&dirac);
    return ok;
}

static bool take_in(Hadrons *hadrons, const Step *step, const PropagatorResult *result,
                    Error *error) {
    Correlators *correlators = &hadrons->correlators;
    correlators_note_solves(correlators, step->quark, step->index, step->source.position[3],
                            result);
    if (channels_are_pions(&hadrons->plan.channels)) {
        double complex *pion = correlators_at(correlators, step->index, 0, step->quark, 0);
        for (int t = 0; t < correlators->times; t++)
            pion[t] = normalisation(hadrons, step) * result->pion[t];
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

static void log_solves(Log *log, const char *label, const PropagatorResult *result,
                       double seconds) {
    const SolveReport *report = &result->events;
    double iterations = 0, residual = 0;
    for (int column = 0; column < result->column_count; column++) {
        iterations += (double)result->columns[column].iterations / result->column_count;
        residual = fmax(residual, result->columns[column].residual);
    }
    log_line(log, "  %s: %.0f iterations a column, residual %.2e, %.3f s", label, iterations,
             residual, seconds);
    solver_log_trouble(log, label, report->restarts, report->fallbacks);
    if (report->improvements)
        log_notice(log, "%s: the multigrid converged slowly, and improved its setup %d times",
                   label, report->improvements);
    multigrid_log_retreats(log, label, report->retreats);
}

bool hadrons_advance(Hadrons *hadrons, Writer *file, Progress *progress, Log *log, Error *error) {
    const HadronSettings *settings = hadrons->plan.settings;
    const Correlators *correlators = &hadrons->correlators;
    Step step = {hadrons->next % settings->quark_count, hadrons->next / settings->quark_count};
    step.source =
        source_at(&settings->sources, step.index, correlators->lattice->size, correlators->stream);
    if (hadrons->plan.by_multigrid[step.quark] && !hadrons->multigrid &&
        !set_up_multigrid(hadrons, log, error))
        return false;
    const double started = clock_seconds();
    char label[MAX_QUARK_NAME + 32];
    snprintf(label, sizeof label, "quark %s, source %d", settings->quarks[step.quark].name,
             step.index);
    PropagatorTask task = {
        .solver = &settings->solver, hadrons->plan.batch, .file = file, .progress = progress};
    if (!channels_are_pions(&hadrons->plan.channels))
        task.whole = &hadrons->held[0][step.quark];
    PropagatorResult result = {.pion = allocate((size_t)correlators->times, sizeof(double)),
                               .missed = allocate((size_t)correlators->times, sizeof(bool))};
    const bool ok =
        solve_step(hadrons, &step, task, &result, error) && take_in(hadrons, &step, &result, error);
    if (ok)
        log_solves(log, label, &result, clock_seconds() - started);
    free(result.pion);
    free(result.missed);
    return ok || FAIL_WITHIN(error, "%s", label);
}
