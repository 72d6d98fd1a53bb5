// Quark loops from volume noise, which give the chiral condensate and its susceptibility.
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/chosen_quarks.h"
#include "measure/gamma.h"
#include "measure/propagator.h"
#include "measure/traces.h"
#include "multigrid/choice.h"

typedef enum { DILUTE_SPIN, DILUTE_COLOUR, DILUTE_PARITY, DILUTIONS } DilutedIndex;

static const char *const DILUTED_INDICES[] = {"spin", "colour", "parity", NULL};

typedef struct {
    int noise, time_dilution;
    const int *dilution;
    int dilution_count;
    bool connected;
    int64_t seed;
    ChosenQuarks quarks;
    OwnSolver own;
    int given;
} LoopSettings;

static const Key MEMBERS[] = {
    {KEY(LoopSettings, noise, KEY_INT), .min = 2, .max = 1000, .fallback = "4", .physics = true,
     .help = "Z4 noise vectors"},
    {KEY(LoopSettings, dilution, KEY_CHOICE), KEY_LIST(LoopSettings, dilution_count, DILUTIONS),
     .choices = DILUTED_INDICES, .optional = true, .fallback = "[\"spin\", \"colour\"]",
     .physics = true, .help = "each vector is split by these, and each part is solved for"},
    {KEY(LoopSettings, time_dilution, KEY_INT), .min = 1, .max = MAX_EXTENT, .fallback = "1",
     .physics = true, .help = "and into so many parts in time, whose slices are interlaced"},
    {KEY(LoopSettings, connected, KEY_BOOL), .fallback = "true", .physics = true,
     .help = "whether to solve again for tr D^-2, the susceptibility's connected part"},
    {CHOSEN_QUARKS_KEY(LoopSettings, quarks)},
    {KEY(LoopSettings, seed, KEY_LONG), .fallback = "0L", .physics = true,
     .help = "each value gives other noise"},
    {NAMED_KEY("solver", LoopSettings, own.solver, KEY_GROUP), .members = OWN_SOLVER_KEYS},
    {NAMED_KEY("multigrid", LoopSettings, own.multigrid, KEY_GROUP), .members = MULTIGRID_KEYS},
    {0},
};

static const Key KEYS[] = {
    {MEASUREMENT_GROUP("quark_loops", LoopSettings), .members = MEMBERS,
     .help = "tr Gamma D^-1 of each quark and time slice; none if absent"},
    {0},
};

static bool resolve(void *settings, const Quarks *quarks, Input *input, Error *error) {
    ChosenQuarks *chosen = &((LoopSettings *)settings)->quarks;
    return chosen_quarks_resolve(chosen, "quark_loops", quarks, input, error) &&
           chosen_quarks_have(chosen, FEATURE_LOOPS, "quark_loops", quarks, input, error);
}

static bool check(const void *settings, const Subject *subject, const Input *input, Error *error) {
    const LoopSettings *own = settings;
    const int times = subject->size[3] - 2 * subject->is_open;
    if (own->time_dilution > times)
        return REFUSE(input, "quark_loops.time_dilution", error,
                      "quarks live on only %d time slices of %s", times, subject->name);
    for (int i = 0; own->own.solver.method == METHOD_MULTIGRID && i < subject->quarks->count; i++)
        if (own->quarks.has[i] && !multigrid_can_solve(&subject->quarks->items[i]))
            return REFUSE(
                input, "quark_loops.solver.method", error,
                "the multigrid cannot solve for quark %s; \"auto\" takes it only where it can",
                subject->quarks->items[i].name);
    return own_solver_check(&own->own, "quark_loops.solver.method", subject, input, error);
}

static Dilution dilution_for(const LoopSettings *settings, int spins, int colours) {
    bool has[DILUTIONS] = {0};
    for (int i = 0; i < settings->dilution_count; i++)
        has[settings->dilution[i]] = true;
    return (Dilution){has[DILUTE_COLOUR] ? colours : 1, has[DILUTE_SPIN] ? spins : 1,
                      1 + has[DILUTE_PARITY], settings->time_dilution};
}

static void put_gamma_names(const Traces *traces, const char *array, Writer *file) {
    TextBuilder text;
    text_begin(&text);
    for (int i = 0; i < traces->gammas; i++)
        fprintf(text.stream, "%s%s", i ? " " : "", GAMMA_NAMES[traces->gammas > 1 ? i : GAMMA_ONE]);
    char *names = text_end(&text);
    writer_put_text(file, array, "gammas", names);
    free(names);
}

static void put_traces(Task *task, const Traces *traces, const char *quark) {
    const Axis noise = {"noise", ((const LoopSettings *)task->settings)->noise},
               gamma = {"gamma", traces->gammas}, t = {"t", task->gauge->domain->lattice.size[3]};
    const Shape plain = {VALUE_COMPLEX, {noise, gamma, t}},
                doublet = {VALUE_COMPLEX, {noise, {"row", 2}, {"column", 2}, gamma, t}};
    char *name = text_format("quark_loops/%s/loops", quark);
    writer_put_array(task_file(task), name, traces->flavours > 1 ? &doublet : &plain,
                     traces->loops);
    put_gamma_names(traces, name, task->file);
    free(name);
    for (int i = 0; i < 2 && traces->squares[i]; i++) {
        name = text_format("quark_loops/%s/squared%s", quark, i ? "_gamma5" : "");
        writer_put_array(task->file, name, &(Shape){VALUE_COMPLEX, {noise}}, traces->squares[i]);
        free(name);
    }
}

// Re tr D^-1 for each site.
static double mean_trace(const Traces *traces, int noise, const Lattice *lattice) {
    const int blocks = traces->flavours * traces->flavours,
              one = traces->gammas > 1 ? GAMMA_ONE : 0;
    double sum = 0;
    for (size_t k = 0; k < (size_t)noise * blocks; k++)
        for (int t = 0; k % blocks % 3 == 0 && t < lattice->size[3]; t++) // the diagonal blocks
            sum += creal(traces->loops[(k * traces->gammas + one) * lattice->size[3] + t]);
    return sum / noise / (double)lattice->volume;
}

static bool measure_quark(Task *task, int index, Error *error) {
    const LoopSettings *settings = task->settings;
    const QuarkSettings *quark = &task->quarks->items[index];
    const double started = clock_seconds();
    TraceTask work = {
        settings->noise,     dilution_for(settings, quark_spins(quark), task->gauge->colours),
        settings->connected, task->batch,
        &settings->own,      stream_for(task->stream, RANDOM_LOOP_NOISE, 0)};
    work.stream.seed += (Word)settings->seed;
    Hopping *hopping = hopping_create(task->gauge, boundary_of(task->quarks, index));
    Traces traces;
    const bool ok = traces_estimate(&traces, hopping, quark, &work, error);
    if (ok) {
        task_log(task, "quark loops",
                 ": %s has tr D^-1 / V = %.8f, %.0f iterations a column, %.3f s", quark->name,
                 mean_trace(&traces, settings->noise, &task->gauge->domain->lattice),
                 (double)traces.iterations / (double)traces.solves, clock_seconds() - started);
        put_traces(task, &traces, quark->name);
    }
    traces_destroy(&traces);
    hopping_destroy(hopping);
    return ok || FAIL_WITHIN(error, "loops of quark %s", quark->name);
}

static bool measure_all(Task *task, Error *error) {
    for (int i = 0; i < task->quarks->count; i++)
        if (((const LoopSettings *)task->settings)->quarks.has[i] && !measure_quark(task, i, error))
            return false;
    return true;
}

static void rehearse_batch(Domain *domain, const void *context) {
    const Task *model = context;
    Task task = {model->settings,         gauge_create(domain, model->gauge->colours),
                 .quarks = model->quarks, .batch = model->batch,
                 .log = &(Log){0},        .indent = "",
                 .occasion = ""};
    measure_all(&task, &(Error){0});
    gauge_destroy(task.gauge);
}

// Outside a run, it has the device to itself.
static bool measure(Task *task, Error *error) {
    const int given = task->batch;
    if (!given)
        propagator_choose_batch(task->gauge->domain, (Work){rehearse_batch, task},
                                4 * task->gauge->colours, &task->batch);
    const bool ok = measure_all(task, error);
    task->batch = given;
    return ok;
}

static double bytes(const void *settings, const Subject *subject) {
    const int spins = most_spins(subject->quarks);
    return subject->quarks->count * (2000 + 16.0 * ((const LoopSettings *)settings)->noise * spins *
                                                spins * subject->size[3]);
}

const Measurement QUARK_LOOPS = {
    .uses = IN_MEASURE | IN_HMC,
    .keys = KEYS,
    .settings_size = sizeof(LoopSettings),
    .uses_quarks = true,
    .solves = true,
    .resolve = resolve,
    .check = check,
    .bytes = bytes,
    .measure = measure,
};
