#include "solver/krylov.h"

static void scalar_step(Krylov *krylov, const char *name, int count, const int *iterations_done) {
    const Field *r = &krylov->r;
    const Kernel kernel = layout_kernel(r->layout, krylov->file, name);
    const int groups = sums_share(&krylov->sums, count);
    const Argument arguments[] = {ARG_BUFFER(krylov->states),
                                  ARG_SUMS(krylov),
                                  ARG_VALUE(groups),
                                  {.value = iterations_done, .size = sizeof(int)}};
    kernel_launch(r->domain->device, &kernel, summing_range(1, r->layout.columns), arguments,
                  iterations_done ? 4 : 3);
}

void krylov_coefficients(Krylov *krylov, const char *name, int count) {
    scalar_step(krylov, name, count, NULL);
}

void krylov_judge(Krylov *krylov, const char *name, int count, int iterations_done) {
    scalar_step(krylov, name, count, &iterations_done);
}
