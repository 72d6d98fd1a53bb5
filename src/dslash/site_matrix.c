#include "dslash/site_matrix.h"

#include "field/linear.h"

void site_matrix_apply(SiteMatrix m, Field *out, const Field *in) {
    if (site_matrix_is_unit(m)) {
        field_copy(out, in);
        return;
    }
    if (!m.blocks && m.twist == 0) {
        field_axpby(out, all_columns(m.scalar), in, all_columns(0));
        return;
    }
    const Kernel kernel = {"dslash/site.cl", "apply_site_matrix",
                           .defines = {{"BITS", in->layout.bits},
                                       {"COLUMNS", in->layout.columns},
                                       {"COLOURS", in->layout.components / 4},
                                       {"SITE_PARTS", site_matrix_parts(m)}}};
    LAUNCH(in->domain->device, kernel, field_range(in), ARG_FIELD(out), ARG_FIELD(in),
           ARG_SITE_MATRIX(m), ARG_INT(in->sites));
}
