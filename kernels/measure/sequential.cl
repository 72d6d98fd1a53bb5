// The source of a sequential propagator: gamma5 times the conjugate derivative of a hadron's
// correlator by one of its propagators. A work-item makes one block.
#include "common/points.cl"
#include "measure/blocks.cl"

// Without terms it is the pion. A baryon's term has the two blocks that remain, and then its own.
INLINE Matrix conjugate_derivative(global const void *propagator, int site, int block,
                                   global const WickTerm *terms, int count) {
    if (count == 0)
        return load_block(propagator, site, block);
    Matrix sum = matrix_zero();
#if COLOURS == 3
    for (global const WickTerm *term = terms; term < terms + count; term++) {
        if (term->blocks[2] != block)
            continue;
        const Matrix a = load_block(propagator, site, term->blocks[0]);
        const Matrix b = load_block(propagator, site, term->blocks[1]);
        UNROLL
        for (int k = 0; k < 9; k++)
            sum.e[k] = add(sum.e[k], conjugate(times(weight_of(term, 0), cofactor_of(a, b, k))));
    }
#endif
    return sum;
}

// It is zero but at the local `time`.
kernel void sequential_source(Output source, Input propagator, global const WickTerm *terms,
                              int count, double2 factor, double4 wave, int4 offset, int time,
                              int4 extents, int parity, int sites) {
    const int site = (int)get_global_id(0), block = (int)get_global_id(1);
    if (site >= sites)
        return;
    const int4 x = local_point(site, parity, extents);
    Matrix m = matrix_zero();
    if (x.w == time) {
        const Complex phase = times(complex_of(factor.x, factor.y), plane_wave(wave, x + offset));
        m = conjugate_derivative(propagator, site, block, terms, count);
        UNROLL
        for (int k = 0; k < COLOURS * COLOURS; k++)
            m.e[k] = scale(block % 4 < 2 ? 1 : -1, times(phase, m.e[k]));
    }
    UNROLL
    for (int c = 0; c < COLOURS; c++)
        store_site(&AT(m, c, 0), BLOCK_ROW_LAYOUT, source, site, row_of(block, c));
}
