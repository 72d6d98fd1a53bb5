#include "solver/shifts.h"

#include <stdlib.h>

#include "base/memory.h"
#include "solver/state.h"

Shifts shifts_create(const Field *b, int bits, const OtherShift *shifts, int count, bool records) {
    Device *device = b->domain->device;
    Shifts self = {count, (b->sites + TILE - 1) / TILE * TILE,
                   .layout = {bits, 1, b->layout.components}};
    ShiftState *states = allocate((size_t)count, sizeof *states);
    for (int k = 0; k < count; k++)
        states[k] = (ShiftState){shifts[k].shift, shifts[k].leeway, .zeta = 1, .previous_zeta = 1,
                                 .base_alpha = 1};
    self.states = buffer_acquire(device, count * sizeof *states);
    buffer_write(self.states, 0, count * sizeof *states, states);
    free(states);
    self.x = buffer_acquire(device, count * layout_bytes(b->layout, b->sites));
    self.p = buffer_acquire(device, count * layout_bytes(self.layout, b->sites));
    buffer_zero(self.x);
    buffer_zero(self.p);
    if (records) {
        self.steps = buffer_acquire(device, MOST_RECORDED_STEPS * sizeof(CgStep));
        buffer_zero(self.steps);
    }
    return self;
}

void shifts_destroy(Shifts *shifts) {
    buffer_release(shifts->states);
    buffer_release(shifts->x);
    buffer_release(shifts->p);
    buffer_release(shifts->steps);
}

static Kernel shift_kernel(const Shifts *shifts, const char *name) {
    Kernel kernel =
        layout_kernel((Layout){64, 1, shifts->layout.components}, "solver/shifts.cl", name);
    kernel_define(&kernel, "KRYLOV_BITS", shifts->layout.bits);
    return kernel;
}

void shifts_iterate(const Shifts *shifts, const Buffer *base_state, const Field *r) {
    const Kernel coefficients = shift_kernel(shifts, "shift_coefficients");
    const Kernel step = shift_kernel(shifts, "shift_step");
    const Range each_shift = {{1, shifts->count}, {1, 1}},
                each_site = {{r->sites, shifts->count}, {GROUP, 1}};
    LAUNCH(r->domain->device, coefficients, each_shift, ARG_BUFFER(shifts->states),
           ARG_BUFFER(base_state), ARG_BUFFER(shifts->steps));
    LAUNCH(r->domain->device, step, each_site, ARG_BUFFER(shifts->states), ARG_BUFFER(shifts->x),
           ARG_BUFFER(shifts->p), ARG_FIELD(r), ARG_INT(r->sites), ARG_INT(shifts->stride));
}

void shifts_get_solution(const Shifts *shifts, int index, Field *x) {
    const Kernel kernel = shift_kernel(shifts, "shift_solution");
    LAUNCH(x->domain->device, kernel, field_range(x), ARG_FIELD(x), ARG_BUFFER(shifts->x),
           ARG_DOUBLE(shifts->unscale), ARG_INT(x->sites), ARG_INT(index * shifts->stride));
}

void shifts_find_spectrum(const Shifts *shifts, double shift, Spectrum *spectrum) {
    CgStep *steps = allocate(MOST_RECORDED_STEPS, sizeof *steps);
    buffer_read(shifts->steps, 0, MOST_RECORDED_STEPS * sizeof *steps, steps);
    int count = 0;
    while (count < MOST_RECORDED_STEPS && steps[count].alpha > 0)
        count++;
    Spectrum found;
    if (spectrum_of_cg(&found, steps, count))
        *spectrum = (Spectrum){found.lowest - shift, found.highest - shift};
    free(steps);
}
