#include "measure/eigenvalues.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "fermion/spectral_flow.h"
#include "measure/chosen_quarks.h"

typedef struct {
    EigenSettings search;
    ChosenQuarks quarks;
    bool sign;
    int given;
} EigenvalueSettings;

#define SEARCH_KEY(member, type) NAMED_KEY(#member, EigenvalueSettings, search.member, type)

static const Key MEMBERS[] = {
    {SEARCH_KEY(count, KEY_INT), .min = 1, .max = 1000, .physics = true,
     .help = "how many, from the one nearest 0"},
    {CHOSEN_QUARKS_KEY(EigenvalueSettings, quarks)},
    {KEY(EigenvalueSettings, sign, KEY_BOOL), .fallback = "false", .physics = true,
     .help = "whether to find the sign of each odd flavour's determinant, as a reweighting factor"},
    {SEARCH_KEY(tolerance, KEY_REAL), .min = 1e-13, .max = 0.01, .fallback = "1e-8",
     .physics = true, .help = "the largest residual |Q v - lambda v| of a unit vector"},
    {SEARCH_KEY(precision, KEY_CHOICE), .choices = SOLVER_PRECISIONS, .fallback = "\"mixed\"",
     .help = "all but \"double\" do most of the work in 32 bit"},
    {SEARCH_KEY(max_iterations, KEY_INT), .min = 1, .max = 1e9, .fallback = "1000000",
     .help = "the most products with the squared operator in one search"},
    {0},
};

static const Key KEYS[] = {
    {MEASUREMENT_GROUP("eigenvalues", EigenvalueSettings), .members = MEMBERS,
     .help = "the lowest eigenvalues of each quark; none if absent"},
    {0},
};

bool eigenvalues_have_sign(const void *settings, const Quarks *quarks, int index) {
    const EigenvalueSettings *own = settings;
    const QuarkSettings *quark = &quarks->items[index];
    return own->sign && own->quarks.has[index] && quark_may_change_sign(quark) &&
           (quark_is_doublet(quark) || quark->flavours % 2);
}

static bool resolve(void *settings, const Quarks *quarks, Input *input, Error *error) {
    EigenvalueSettings *own = settings;
    if (!chosen_quarks_resolve(&own->quarks, "eigenvalues", quarks, input, error) ||
        !chosen_quarks_have(&own->quarks, FEATURE_EIGENVALUES, "eigenvalues", quarks, input, error))
        return false;
    bool has_any = false;
    for (int i = 0; i < quarks->count; i++)
        has_any |= eigenvalues_have_sign(own, quarks, i);
    return has_any || !own->sign ||
           REFUSE(input, "eigenvalues.sign", error,
                  "needs, among the group's quarks, one whose determinant may not be positive: an "
                  "untwisted Wilson quark "
                  "with an odd number in its key flavours, or a doublet with |epsilon| >= |mu|");
}

static bool check(const void *settings, const Subject *subject, const Input *input, Error *error) {
    const EigenvalueSettings *own = settings;
    const int least = eigenpairs_least_dimension(MAX(own->search.count, own->sign * FLOWING_MODES));
    for (int i = 0; i < subject->quarks->count; i++) {
        const QuarkSettings *quark = &subject->quarks->items[i];
        const double dimension =
            low_modes_dimension(quark, subject->size, subject->is_open, subject->colours);
        if (own->quarks.has[i] && dimension < least)
            return REFUSE(input, "eigenvalues.count", error,
                          "needs a space of %d dimensions, and quark %s has only %.0f on %s", least,
                          quark->name, dimension, subject->name);
    }
    return true;
}

static bool measure_values(Task *task, Hopping *hopping, const QuarkSettings *quark, Error *error) {
    const EigenvalueSettings *settings = task->settings;
    const double started = clock_seconds();
    Eigenpairs pairs;
    const bool ok = low_modes_find(&pairs, hopping, quark, &settings->search, error);
    if (ok) {
        task_log(task, "eigenvalues",
                 ": %s has first %.10f and last %.10f, residual %.1e, after %d iterations, %.3f s",
                 quark->name, pairs.values[0], pairs.values[pairs.count - 1], pairs.residual,
                 pairs.iterations, clock_seconds() - started);
        char *name = text_format("eigenvalues/%s", quark->name);
        writer_put_array(task_file(task), name, &(Shape){VALUE_REAL, {{"mode", pairs.count}}},
                         pairs.values);
        writer_put_numbers(task->file, name, "residual", VALUE_REAL, &pairs.residual, 1);
        free(name);
    }
    eigenpairs_destroy(&pairs);
    return ok;
}

// Its group is like that of any reweighting factor. No other factor's name has a dot.
static void put_sign(const SpectralFlow *flow, const QuarkSettings *quark, const double *boundary,
                     Writer *file) {
    char *group = text_format("reweighting/%s.sign", quark->name),
         *shifts = text_format("%s/shifts", group), *values = text_format("%s/eigenvalues", group);
    const Axis step = {"step", flow->count};
    writer_put_array(file, shifts, &(Shape){VALUE_REAL, {step}}, flow->shifts);
    writer_put_array(file, values, &(Shape){VALUE_REAL, {step, {"mode", FLOWING_MODES}}},
                     flow->values);
    writer_put_text(file, group, "kind", "sign");
    writer_put_text(file, group, "quark", quark->name);
    writer_put_numbers(file, group, "sign", VALUE_REAL, &(double){flow->crossings % 2 ? -1 : 1}, 1);
    writer_put_numbers(file, group, "crossings", VALUE_INT, &flow->crossings, 1);
    writer_put_numbers(file, group, "log_factor", VALUE_REAL, &(double){0}, 1);
    writer_put_numbers(file, group, "relative_error", VALUE_REAL, &(double){0}, 1);
    quark_put(quark, boundary, group, file);
    free(group);
    free(shifts);
    free(values);
}

static bool measure_sign(Task *task, Hopping *hopping, int index, Error *error) {
    const EigenvalueSettings *settings = task->settings;
    const QuarkSettings *quark = &task->quarks->items[index];
    const double started = clock_seconds();
    SpectralFlow flow;
    const bool ok = spectral_flow_follow(&flow, hopping, quark, settings->search, error);
    if (ok) {
        task_log(task, "determinant", ": that of %s is %s, after %d shifts, %d iterations, %.3f s",
                 quark->name, flow.crossings % 2 ? "negative" : "positive", flow.count,
                 flow.iterations, clock_seconds() - started);
        put_sign(&flow, quark, boundary_of(task->quarks, index), task_file(task));
    }
    spectral_flow_destroy(&flow);
    return ok;
}

static bool measure(Task *task, Error *error) {
    const EigenvalueSettings *settings = task->settings;
    const Quarks *quarks = task->quarks;
    for (int i = 0; i < quarks->count; i++) {
        if (!settings->quarks.has[i])
            continue;
        Hopping *hopping = hopping_create(task->gauge, boundary_of(quarks, i));
        const bool ok =
            measure_values(task, hopping, &quarks->items[i], error) &&
            (!eigenvalues_have_sign(settings, quarks, i) || measure_sign(task, hopping, i, error));
        hopping_destroy(hopping);
        if (!ok)
            return FAIL_WITHIN(error, "eigenvalues of quark %s", quarks->items[i].name);
    }
    return true;
}

static double bytes(const void *settings, const Subject *subject) {
    const EigenvalueSettings *own = settings;
    return subject->quarks->count *
           (1000.0 + sizeof(double) * own->search.count + 3000 * own->sign);
}

const Measurement EIGENVALUES = {
    .uses = IN_MEASURE | IN_HMC,
    .keys = KEYS,
    .settings_size = sizeof(EigenvalueSettings),
    .uses_quarks = true,
    .resolve = resolve,
    .check = check,
    .bytes = bytes,
    .measure = measure,
};
