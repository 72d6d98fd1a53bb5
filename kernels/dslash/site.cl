#include "dslash/site_matrix.cl"
#include "dslash/spinors.cl"

kernel void apply_site_matrix(Output out, Input in, Input blocks, SiteScalars scalars, int sites) {
    const int site = (int)get_global_id(0), column = (int)get_global_id(1);
    if (site >= sites)
        return;
    const SiteMatrix m = site_matrix_of(blocks, scalars, 1);
    const Spinor result = site_matrix_times(m, site, load_spinor(in, site, column));
    store_site((const Complex *)&result, SPINOR_LAYOUT, out, site, column);
}
