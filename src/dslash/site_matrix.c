#include "dslash/site_matrix.h"

#include "dslash/spinor.h"

SiteScalars site_scalars(SiteMatrix m, int flavours) {
    return flavours == 2 ? (SiteScalars){m.scalar, m.twist, m.mixing, m.mixed_twist}
                         : (SiteScalars){m.scalar + m.mixing, m.twist + m.mixed_twist};
}

void site_matrix_apply(SiteMatrix m, int colours, Field *out, const Field *in) {
    if (site_matrix_is_unit(m)) {
        field_copy(out, in);
        return;
    }
    if (site_matrix_is_number(m)) {
        field_axpby(out, all_columns(m.scalar), in, all_columns(0));
        return;
    }
    const int flavours = spinor_flavours(in, colours);
    const SiteScalars scalars = site_scalars(m, flavours);
    const Kernel kernel = {"dslash/site.cl", "apply_site_matrix",
                           .defines = {{"BITS", in->layout.bits},
                                       {"COLUMNS", in->layout.columns},
                                       {"COLOURS", colours},
                                       {"FLAVOURS", flavours},
                                       {"SITE_PARTS", site_matrix_parts(m)}}};
    LAUNCH(in->domain->device, kernel, field_range(in), ARG_FIELD(out), ARG_FIELD(in),
           ARG_IF_ANY(m.blocks), ARG_VALUE(scalars), ARG_INT(in->sites));
}
