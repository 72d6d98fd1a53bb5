// A coarse vector on its way between ranks is a plain array of cells, as [site][cell][column].
#include "multigrid/cells.cl"

// The field's sites become those from `first` on.
kernel void export_cells(global Cell *plain, Input field, int first, int sites) {
    const int site = (int)get_global_id(0) / VECTORS, cell = (int)get_global_id(0) % VECTORS;
    const int column = (int)get_global_id(1);
    if (site < sites)
        plain[((first + site) * VECTORS + cell) * COLUMNS + column] =
            load_cell(field, site, cell, column);
}

// Each site of the field has its place in the array.
kernel void import_cells(Output field, global const Cell *plain, global const int *places,
                         int sites) {
    const int site = (int)get_global_id(0) / VECTORS, cell = (int)get_global_id(0) % VECTORS;
    const int column = (int)get_global_id(1);
    if (site < sites)
        store_cell(plain[(places[site] * VECTORS + cell) * COLUMNS + column], field, site, cell,
                   column);
}

// The same for sites of another field.
kernel void pick_cells(Output field, Input whole, global const int *places, int sites) {
    const int site = (int)get_global_id(0) / VECTORS, cell = (int)get_global_id(0) % VECTORS;
    const int column = (int)get_global_id(1);
    if (site < sites)
        store_cell(load_cell(whole, places[site], cell, column), field, site, cell, column);
}
