#include "field/random.h"

void field_gaussian(Field *field, RandomStream stream, double deviation) {
    field_gaussian_reals(field, stream, deviation, 2 * field->layout.components);
}

void field_gaussian_reals(Field *field, RandomStream stream, double deviation, int reals) {
    const Lattice *lattice = &field->domain->lattice;
    const Kernel kernel = layout_kernel(field->layout, "field/gaussian.cl", "gaussian");
    LAUNCH(field->domain->device, kernel, field_range(field), ARG_FIELD(field), ARG_VALUE(stream),
           ARG_DOUBLE(deviation), ARG_INT(reals), ARG_INT(field->sites),
           ARG_INT(field->subset == ODD), ARG_VALUE(lattice->local), ARG_VALUE(lattice->origin),
           ARG_VALUE(lattice->size));
}
