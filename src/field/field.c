#include "field/field.h"

Field field_with_sites(Domain *domain, Subset subset, Layout layout, int sites) {
    return (Field){domain, subset, layout, sites,
                   buffer_acquire(domain->device, layout_bytes(layout, sites))};
}

Field field_create(Domain *domain, Subset subset, Layout layout) {
    return field_with_sites(domain, subset, layout, lattice_sites(&domain->lattice, subset));
}

Field field_like(const Field *model) {
    return field_in_precision(model, model->layout.bits);
}

Field field_in_precision(const Field *model, int bits) {
    Layout layout = model->layout;
    layout.bits = bits;
    Field field = field_with_sites(model->domain, model->subset, layout, model->sites);
    field.fifth = model->fifth;
    return field;
}

Field field_on_other_parity(const Field *model) {
    Field field = field_like(model);
    field.subset = other_parity(model->subset);
    return field;
}

// Columns follow one another tile by tile, just as further sites do.
Field field_with_fifth(const Field *model, int extent) {
    const Layout layout = {model->layout.bits, 1, model->layout.components};
    const int tiles = (model->sites + TILE - 1) / TILE;
    Field field = field_with_sites(model->domain, model->subset, layout, tiles * TILE * extent);
    field.fifth = extent;
    return field;
}

Field field_unfolded(const Field *field) {
    if (!field->fifth)
        return *field;
    const Layout layout = {field->layout.bits, field->fifth, field->layout.components};
    return (Field){field->domain, field->subset, layout,
                   lattice_sites(&field->domain->lattice, field->subset), field->buffer};
}

Field field_unfolded_output(Field *field) {
    const Field unfolded = field_unfolded(field);
    if (field->fifth && unfolded.sites % TILE)
        buffer_zero(field->buffer);
    return unfolded;
}

void field_destroy(Field *field) {
    buffer_release(field->buffer);
    field->buffer = NULL;
}

size_t layout_bytes(Layout layout, int sites) {
    const size_t units = (size_t)site_units(layout.bits, layout.components, layout.bounded);
    const size_t tiles = ((size_t)sites + TILE - 1) / TILE;
    return tiles * TILE * (size_t)layout.columns * units * 4;
}

Kernel layout_kernel(Layout layout, const char *file, const char *name) {
    return (Kernel){file, name,
                    .defines = {{"BITS", layout.bits},
                                {"COLUMNS", layout.columns},
                                {"COMPONENTS", layout.components}}};
}

Range field_range(const Field *field) {
    return (Range){{field->sites, field->layout.columns}, {GROUP, 1}};
}
