#include "gauge/fields.cl"

// For each site of a time slice, in the order of a file, the product of the time links through the
// block, or only its trace.
kernel void time_lines(global double *lines, Input links, int4 extents, int only_trace) {
    const int place = (int)get_global_id(0), slice = extents.x * extents.y * extents.z;
    if (place >= slice)
        return;
    const int parity = place + place / extents.x + place / (extents.x * extents.y);
    Matrix line = matrix_diagonal(complex_of(1, 0));
#pragma unroll 1
    for (int t = 0; t < extents.w; t++) {
        const int site = (place + slice * (t + (parity + t) % 2 * extents.w)) / 2;
        line = product(line, load_link(links, site, 3));
    }
    const int count = only_trace ? 1 : COLOURS * COLOURS;
    if (only_trace)
        line.e[0] = trace(line);
    UNROLL
    for (int k = 0; k < COLOURS * COLOURS; k++)
        if (k < count)
            vstore2((double2)(line.e[k].re, line.e[k].im), place * count + k, lines);
}
