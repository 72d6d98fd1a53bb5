// A factor is a product of parts, one for each step and each pair of flavours or single one. Each
// part is a mean over noise of its own, so the product has no bias.
#include "measure/reweighting.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/progress.h"
#include "base/text.h"
#include "fermion/determinant_ratio.h"
#include "fermion/kind.h"
#include "field/columns.h"
#include "gauge/path_sums.h"

enum { SETUP_WIDTH = 12 };

// Beyond this relative error, the mean of so few exponentials is hardly to be trusted.
static const double NOISY = 0.3;

// The work on one factor.
typedef struct {
    const ReweightingSettings *settings;
    const Reweighting *factor;
    RandomStream stream;
    Dirac sea;
    Sample sample;
    double complex *exponents; // [part][noise]
    double of_even_sites;      // the logarithm of their share, which is exact
} Estimate;

static int pair_count(const Reweighting *factor) {
    return quark_is_doublet(&factor->sea) ? 0 : factor->sea.flavours / 2;
}

// A regulator leaves an odd flavour alone, and a doublet has one determinant.
static int parts_in_step(const Reweighting *factor) {
    return pair_count(factor) + (!factor->is_of_regulator &&
                                 (quark_is_doublet(&factor->sea) || factor->sea.flavours % 2));
}

static int part_count(const Reweighting *factor) {
    return factor->steps * parts_in_step(factor);
}

// The masses move evenly. The caller destroys it.
static Dirac create_on_the_way(const Estimate *estimate, int step) {
    const Reweighting *factor = estimate->factor;
    const double share = (double)step / factor->steps;
    QuarkSettings quark = factor->target;
    quark.kappa = 1 / ((1 - share) / factor->sea.kappa + share / quark.kappa);
    quark.mu = (1 - share) * factor->sea.mu + share * quark.mu;
    quark.epsilon = (1 - share) * factor->sea.epsilon + share * quark.epsilon;
    Dirac dirac = dirac_create(estimate->sea.dslash.hopping, &quark);
    dirac.solver = estimate->sea.solver;
    return dirac;
}

// Of a part within a step. `ends` are the operators before and after the step of a mass.
static bool find_exponent(Estimate *estimate, const Dirac *ends, int step, int part,
                          double complex *exponent, Error *error) {
    const Reweighting *factor = estimate->factor;
    const double shift = 2 * factor->sea.kappa * factor->sea.regulator / factor->steps;
    if (factor->is_of_regulator)
        return exponent_of_regulator(&estimate->sample, &estimate->sea, step * shift,
                                     (step + 1) * shift, exponent, error);
    return (part < pair_count(factor) ? exponent_of_pair : exponent_of_flavour)(
        &estimate->sample, &ends[0], &ends[1], exponent, error);
}

static bool sample_step(Estimate *estimate, const Dirac *ends, int step, Error *error) {
    const int noise = estimate->settings->noise, count = parts_in_step(estimate->factor) * noise;
    Field eta = dirac_field(&estimate->sea, ODD, 1);
    estimate->sample.eta = &eta;
    bool ok = true;
    for (int i = step * count; ok && i < (step + 1) * count; i++) {
        RandomStream stream = estimate->stream;
        stream.purpose |= (Word)i;
        field_gaussian(&eta, stream, M_SQRT1_2);
        field_clear_boundaries(&eta);
        ok = find_exponent(estimate, ends, step, (i - step * count) / noise,
                           &estimate->exponents[i], error);
        progress_heartbeat(device_log(eta.domain->device), "reweighting, after %d noise vectors",
                           i + 1);
    }
    estimate->sample.eta = NULL;
    field_destroy(&eta);
    return ok;
}

static bool take_step(Estimate *estimate, int step, Error *error) {
    const Reweighting *factor = estimate->factor;
    if (factor->is_of_regulator)
        return sample_step(estimate, NULL, step, error);
    Dirac ends[] = {create_on_the_way(estimate, step), create_on_the_way(estimate, step + 1)};
    const bool ok = sample_step(estimate, ends, step, error);
    estimate->of_even_sites += (pair_count(factor) + parts_in_step(factor)) *
                               (ends->kind->even_determinant(&ends[1]).log_size -
                                ends->kind->even_determinant(&ends[0]).log_size);
    dirac_destroy(&ends[0]);
    dirac_destroy(&ends[1]);
    return ok;
}

// The logarithm of its size, its sign, and the relative error that the noise leaves.
typedef struct {
    double log_size, sign, error;
    bool has_negative_part;
} Product;

static void multiply_by_mean(Product *product, const double complex *exponents, int count) {
    double least = INFINITY, sum = 0, squares = 0;
    for (int i = 0; i < count; i++)
        least = fmin(least, creal(exponents[i]));
    for (int i = 0; i < count; i++) {
        const double value = creal(cexp(least - exponents[i]));
        sum += value;
        squares += value * value;
    }
    product->log_size += log(fabs(sum) / count) - least;
    product->sign *= sum < 0 ? -1 : 1;
    product->has_negative_part |= sum < 0;
    product->error =
        hypot(product->error, sqrt(fmax(0, count * squares / (sum * sum) - 1) / (count - 1)));
}

static Product product_of(const Estimate *estimate) {
    const int noise = estimate->settings->noise;
    Product product = {estimate->of_even_sites, 1};
    for (int part = 0; part < part_count(estimate->factor); part++)
        multiply_by_mean(&product, estimate->exponents + (size_t)part * noise, noise);
    return product;
}

static void put_factor(const Estimate *estimate, Product product, const double *boundary,
                       Writer *file) {
    const Reweighting *factor = estimate->factor;
    char *group = text_format("reweighting/%s", factor->name),
         *array = text_format("%s/exponents", group);
    const Shape shape = {VALUE_COMPLEX,
                         {{"part", part_count(factor)}, {"noise", estimate->settings->noise}}};
    writer_put_array(file, array, &shape, estimate->exponents);
    writer_put_text(file, group, "kind", factor->is_of_regulator ? "regulator" : "mass");
    writer_put_text(file, group, "quark", factor->sea.name);
    writer_put_numbers(file, group, "log_factor", VALUE_REAL, &product.log_size, 1);
    writer_put_numbers(file, group, "sign", VALUE_REAL, &product.sign, 1);
    writer_put_numbers(file, group, "relative_error", VALUE_REAL, &product.error, 1);
    writer_put_numbers(file, group, "regulator", VALUE_REAL, &factor->sea.regulator, 1);
    if (factor->is_of_regulator)
        writer_put_text(file, group, "parity", estimate->settings->parity == EVEN ? "even" : "odd");
    quark_put(factor->is_of_regulator ? &factor->sea : &factor->target, boundary, group, file);
    free(array);
    free(group);
}

static void log_factor(const Task *task, const Estimate *estimate, Product product,
                       double seconds) {
    task_log(task, "reweighting",
             ": %s has the factor %sexp(%.6f), to %.2g%%, after %lld iterations, %.3f s",
             estimate->factor->name, product.sign < 0 ? "-" : "", product.log_size,
             100 * product.error, (long long)estimate->sample.iterations, seconds);
    if (product.error > NOISY || product.has_negative_part)
        log_notice(task->log, "the reweighting factor %s is noisy; take more reweighting.steps",
                   estimate->factor->name);
}

// Each factor has noise of its own, which its name decides.
static RandomStream stream_of(const Task *task, const ReweightingSettings *settings,
                              const Reweighting *factor) {
    RandomStream stream = stream_for(task->stream, RANDOM_REWEIGHTING, 0);
    stream.seed += (Word)settings->seed + text_hash(HASH_START, factor->name);
    return stream;
}

static bool measure_factor(Task *task, Gauge *gauge, const ReweightingSettings *settings,
                           const Reweighting *factor, Error *error) {
    const double started = clock_seconds();
    const double *boundary = boundary_of(task->quarks, factor->quark);
    Hopping *hopping = hopping_create(gauge, boundary);
    Estimate estimate = {
        settings,
        factor,
        stream_of(task, settings, factor),
        dirac_create(hopping, &factor->sea),
        {.solver = &settings->own.solver},
        allocate((size_t)part_count(factor) * settings->noise, sizeof(double complex))};
    Standby *standby = own_solver_standby(&settings->own, &estimate.sea, SETUP_WIDTH);
    estimate.sea.solver = standby_solver(standby, 0, &factor->sea);
    standby_begin(standby, task->stream);
    bool ok = true;
    for (int step = 0; ok && step < factor->steps; step++)
        ok = take_step(&estimate, step, error);
    if (ok) {
        const Product product = product_of(&estimate);
        log_factor(task, &estimate, product, clock_seconds() - started);
        put_factor(&estimate, product, boundary, task_file(task));
    }
    standby_destroy(standby);
    dirac_destroy(&estimate.sea);
    hopping_destroy(hopping);
    free(estimate.exponents);
    return ok || FAIL_WITHIN(error, "reweighting factor %s", factor->name);
}

static bool measure_all(Task *task, const ReweightingSettings *settings, Error *error) {
    Gauge *moved = settings->parity == EVEN ? gauge_create_translated(task->gauge) : NULL;
    bool ok = true;
    for (int i = 0; ok && i < settings->factor_count; i++)
        ok = measure_factor(task, moved ? moved : task->gauge, settings, &settings->factors[i],
                            error);
    gauge_destroy(moved);
    return ok;
}

static bool measure(Task *task, Error *error) {
    return measure_all(task, task->settings, error);
}

// One step with one noise vector takes as much memory as all.
static void rehearse(Task *task) {
    ReweightingSettings brief = *(const ReweightingSettings *)task->settings;
    const Reweighting *factors = brief.factors;
    const int count = brief.factor_count;
    for (int i = 0; i < count; i++) {
        Reweighting factor = factors[i];
        brief.factors = &factor;
        brief.factor_count = brief.noise = factor.steps = 1;
        measure_all(task, &brief, &(Error){0});
    }
}

static double bytes(const void *settings, const Subject *subject) {
    (void)subject;
    const ReweightingSettings *own = settings;
    double total = 0;
    for (int i = 0; i < own->factor_count; i++)
        total += 2000 + (double)sizeof(double complex) * own->noise * part_count(&own->factors[i]);
    return total;
}

const Measurement REWEIGHTING = {
    .uses = IN_MEASURE | IN_HMC,
    .keys = REWEIGHTING_KEYS,
    .settings_size = sizeof(ReweightingSettings),
    .resolve = reweighting_resolve,
    .check = reweighting_check,
    .bytes = bytes,
    .measure = measure,
    .rehearse = rehearse,
};
