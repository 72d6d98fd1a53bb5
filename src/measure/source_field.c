#include "measure/source_field.h"

#include "field/transfer.h"
#include "measure/source_file.h"

static Kernel source_kernel(const SourceField *field, const char *name) {
    return (Kernel){
        "measure/source.cl", name,
        .defines = {{"BITS", 64}, {"COLOURS", field->colours}, {"SPINS", field->spins}}};
}

static void set_point(Field *field, const int position[4], int first_column) {
    field_zero(field);
    for (int column = 0; column < field->layout.columns; column++)
        field_set(field, position, column, first_column + column, 1);
}

// Its plane wave is the one that meets the boundary condition.
static void set_slice(Field *profile, const SourceField *field, const double boundary[4]) {
    const Source *source = &field->source;
    const Lattice *lattice = &profile->domain->lattice;
    double wave[4] = {0};
    const bool fills_lattice = source->type == SOURCE_MOMENTUM;
    for (int mu = 0; mu < 3 + fills_lattice; mu++)
        wave[mu] = (2 * source->momentum[mu] + boundary[mu]) / lattice->size[mu];
    const int roots = source->type == SOURCE_Z4 ? 4 : source->type == SOURCE_Z2 ? 2 : 1;
    const Kernel kernel = source_kernel(field, "slice_profile");
    LAUNCH(profile->domain->device, kernel, field_range(profile), ARG_FIELD(profile),
           ARG_INT(roots), ARG_INT(fills_lattice), ARG_VALUE(source->noise), ARG_VALUE(wave),
           ARG_VALUE(source->position), ARG_INT(profile->sites), ARG_INT(profile->subset),
           ARG_VALUE(lattice->local), ARG_VALUE(lattice->origin), ARG_VALUE(lattice->size));
}

SourceField source_field_create(Source source, const Gauge *gauge, int spins,
                                const double boundary[4], const Smearer *smearer) {
    SourceField field = {source, spins, gauge->colours};
    if (source.type == SOURCE_POINT || source.type == SOURCE_FILE)
        return field;
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        Field *profile = &field.profile.parity[parity];
        *profile =
            field_create(gauge->domain, parity, (Layout){64, gauge->colours, gauge->colours});
        if (source.type == SOURCE_GAUSSIAN)
            set_point(profile, source.position, 0);
        else
            set_slice(profile, &field, boundary);
    }
    if (source.type == SOURCE_GAUSSIAN)
        smearer_apply(smearer, source.width, boundary, ALL_TIMES, &field.profile);
    return field;
}

void source_field_destroy(SourceField *field) {
    spinor_destroy(&field->profile);
}

static void spread_over_spin(Field *b, const SourceField *field, int first_column) {
    const Field *profile = &field->profile.parity[b->subset];
    const Kernel kernel = source_kernel(field, "spread_over_spin");
    LAUNCH(b->domain->device, kernel, field_range(b), ARG_FIELD(b), ARG_FIELD(profile),
           ARG_INT(first_column), ARG_INT(b->sites));
}

bool source_field_fill(const SourceField *field, int first_column, Spinor *b, Error *error) {
    if (field->source.type == SOURCE_FILE)
        return source_file_read(&field->source, field->colours, first_column, b, error);
    for (Subset parity = EVEN; parity <= ODD; parity++) {
        if (field->source.type == SOURCE_POINT)
            set_point(&b->parity[parity], field->source.position, first_column);
        else
            spread_over_spin(&b->parity[parity], field, first_column);
    }
    return true;
}
