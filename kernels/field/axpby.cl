// y = a x + b y, between precisions. Where b is 0, y is not read.
#include "field/site.cl"

// Indexing an argument by a variable would copy it to slow memory.
INLINE real of_own_column(PerColumn values) {
    double value = 0;
    UNROLL
    for (int column = 0; column < COLUMNS; column++)
        value = column == own_column() ? values.of[column] : value;
    return (real)value;
}

kernel void axpby(Output y, Input x, PerColumn a, PerColumn b, int sites) {
    const int site = (int)get_global_id(0);
    if (site >= sites)
        return;
    Site result = site_scale(of_own_column(a), load_as(X_BITS, x, site));
    if (of_own_column(b) != 0)
        result = site_add_scaled(result, of_own_column(b), load_as(Y_BITS, y, site));
    store_as(Y_BITS, y, site, result);
}
