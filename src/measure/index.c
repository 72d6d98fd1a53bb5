// The index of the overlap operator.
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "fermion/zero_modes.h"
#include "measure/chosen_quarks.h"

typedef struct {
    ChosenQuarks quarks;
    double tolerance;
    int given;
} IndexSettings;

static const Key MEMBERS[] = {
    {CHOSEN_QUARKS_KEY(IndexSettings, quarks)},
    {KEY(IndexSettings, tolerance, KEY_REAL), .min = 1e-10, .max = 1e-3, .fallback = "1e-6",
     .physics = true, .help = "the precision of the eigenvalues of D^+ D / (2 height)^2"},
    {0},
};

static const Key KEYS[] = {
    {MEASUREMENT_GROUP("index", IndexSettings), .members = MEMBERS,
     .help = "the index and zero modes of each overlap quark; none if absent"},
    {0},
};

static bool resolve(void *settings, const Quarks *quarks, Input *input, Error *error) {
    IndexSettings *own = settings;
    if (!chosen_quarks_resolve(&own->quarks, "index", quarks, input, error))
        return false;
    for (int i = 0; i < quarks->count; i++) {
        const QuarkSettings *quark = &quarks->items[i];
        if (own->quarks.has[i] && !quark_has_sign_function(quark))
            return REFUSE(input, "index", error,
                          "is only for overlap quarks, and quark %s is %s; the group's key quarks "
                          "can leave it out",
                          quark->name, QUARK_ACTIONS[quark->action]);
        if (own->quarks.has[i] && quark->sign_tolerance > own->tolerance / 4)
            return REFUSE(input, "index.tolerance", error,
                          "is %g, and must be at least four times the sign_tolerance of quark %s",
                          own->tolerance, quark->name);
    }
    return true;
}

static void put(const ZeroModes *modes, const SignFunction *sign, const char *quark, Writer *file) {
    char *group = text_format("index/%s", quark);
    for (int side = 0; side < 2; side++) {
        char *name = text_format("%s/%s", group, side ? "minus" : "plus");
        writer_put_array(file, name, &(Shape){VALUE_REAL, {{"mode", modes->counts[side]}}},
                         modes->values[side]);
        free(name);
    }
    writer_put_numbers(file, group, "index", VALUE_INT, &(int){zero_modes_index(modes)}, 1);
    writer_put_numbers(file, group, "zero_modes", VALUE_INT, modes->zeros, 2);
    writer_put_numbers(file, group, "sign_error", VALUE_REAL, &sign->error, 1);
    free(group);
}

static bool measure_quark(Task *task, Hopping *hopping, const QuarkSettings *quark, Error *error) {
    const IndexSettings *settings = task->settings;
    const double started = clock_seconds();
    SignFunction sign;
    ZeroModes modes = {0};
    bool ok = sign_create(&sign, hopping, quark, PRECISION_MIXED, error);
    if (ok)
        sign_log(&sign, quark->name, clock_seconds() - started, task->log);
    ok = ok && zero_modes_find(&modes, &sign, settings->tolerance, error);
    if (ok) {
        task_log(task, "index",
                 ": %s has %d, from %d positive and %d negative zero modes, after %d iterations, "
                 "%.3f s",
                 quark->name, zero_modes_index(&modes), modes.zeros[0], modes.zeros[1],
                 modes.iterations, clock_seconds() - started);
        put(&modes, &sign, quark->name, task_file(task));
    }
    zero_modes_destroy(&modes);
    sign_destroy(&sign);
    return ok;
}

static bool measure(Task *task, Error *error) {
    const IndexSettings *settings = task->settings;
    const Quarks *quarks = task->quarks;
    for (int i = 0; i < quarks->count; i++) {
        if (!settings->quarks.has[i])
            continue;
        Hopping *hopping = hopping_create(task->gauge, boundary_of(quarks, i));
        const bool ok = measure_quark(task, hopping, &quarks->items[i], error);
        hopping_destroy(hopping);
        if (!ok)
            return FAIL_WITHIN(error, "index of quark %s", quarks->items[i].name);
    }
    return true;
}

static double bytes(const void *settings, const Subject *subject) {
    (void)settings;
    return 3000.0 * subject->quarks->count;
}

const Measurement INDEX = {
    .uses = IN_MEASURE,
    .keys = KEYS,
    .settings_size = sizeof(IndexSettings),
    .uses_quarks = true,
    .resolve = resolve,
    .bytes = bytes,
    .measure = measure,
};
