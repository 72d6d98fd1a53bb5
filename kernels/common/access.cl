// How fields lie in memory. Kernels reach field data only through these functions.
//
// A field is an array [tile][column][word][site within the tile] of 16-byte words, which hold one,
// two or four complex numbers. Neighbouring work-items so touch neighbouring words, and the words
// of one site are a constant distance apart. In 16 bit the site's step follows its numbers, and
// what does not fill a word lies after the words, as [unit][site within the tile].
#pragma once

#include "common/fixed.cl"
#include "common/storage.h"

typedef global void *restrict Output;
typedef global const void *restrict Input;

// Always made of compile-time constants. Never choose between two structs with ?:, here or
// elsewhere: NVIDIA's compiler then keeps them in memory, which halves a kernel's speed.
typedef struct {
    int bits, columns, components;
    int bounded;  // all numbers are between -1 and 1, so no step or exponent is stored
    int streamed; // each word is touched once, and should not displace others from the cache
} Layout;

#define LAYOUT(bits, columns, components) ((Layout){bits, columns, components, false, false})

INLINE Layout streamed_if(bool condition, Layout layout) {
    layout.streamed = condition;
    return layout;
}

// The site of each lane, and a column.
typedef struct {
    ints site;
    int column;
    int is_run; // the sites are consecutive within a tile; a compile-time constant
} Place;

INLINE Place run_from(int site, int column) {
    const Place place = {site, column, true};
    return place;
}

INLINE int units_of(Layout layout) {
    return site_units(layout.bits, layout.components, layout.bounded);
}

// Of one column.
INLINE int tile_bytes(Layout layout) {
    return 4 * TILE * units_of(layout);
}

INLINE size_t tile_offset(Layout layout, uint site, int column) {
    return ((size_t)(site / TILE) * layout.columns + column) * tile_bytes(layout);
}

// Of the word or single unit that begins with the unit `first` of a lane's site. The constant is
// added apart, so that it ends up in the instruction.
INLINE global char *address_of(Layout layout, global const char *field, Place place, int lane,
                               int first, int units) {
    const uint site = LANE(place.site, place.is_run ? 0 : lane);
    field += tile_offset(layout, site, place.column) + (size_t)(4 * units * (site % TILE));
    return (global char *)field + 4 * (TILE * first + (place.is_run ? units * lane : 0));
}

// A hint that the memory at an address will soon be read.
INLINE void fetch_early(global const char *address) {
#if NVIDIA
    __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(address));
#elif LANES > 1
    __builtin_prefetch((const void *)(size_t)address, 0, 2);
#endif
}

// The same for some columns of a site's tile, as the share of one of several work-items.
INLINE void fetch_tile_early(Layout layout, global const char *field, int site, int first_column,
                             int columns, int share, int sharers) {
    const int sector = 32;
    field += tile_offset(layout, site, first_column);
#pragma unroll 1
    for (int at = share * sector; at < columns * tile_bytes(layout); at += sharers * sector)
        fetch_early(field + at);
}

INLINE uint4 load_word(global const uint4 *address, bool is_streamed) {
#if NVIDIA
    if (is_streamed) {
        uint x, y, z, w;
        __asm__("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
                : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                : "l"(address));
        return (uint4)(x, y, z, w);
    }
#endif
    return *address;
}

INLINE uint load_unit(global const uint *address, bool is_streamed) {
#if NVIDIA
    if (is_streamed) {
        uint unit;
        __asm__("ld.global.cs.u32 %0, [%1];" : "=r"(unit) : "l"(address));
        return unit;
    }
#endif
    return *address;
}

INLINE void store_word(global uint4 *address, uint4 word, bool is_streamed) {
#if NVIDIA
    if (is_streamed) {
        __asm__ volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};"
                         :
                         : "l"(address), "r"(word.x), "r"(word.y), "r"(word.z), "r"(word.w));
        return;
    }
#endif
    *address = word;
}

INLINE Words load_words(Layout layout, global const char *field, Place place, int w) {
    Words word;
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        global const char *address = address_of(layout, field, place, lane, 4 * w, 4);
        word.of[lane] = load_word((global const uint4 *)address, layout.streamed);
        if (LANES > 1 && lane % 4 == 0) // a CPU does not foresee the next tile
            fetch_early(address + layout.columns * tile_bytes(layout));
    }
    return word;
}

INLINE void store_words(Words word, Layout layout, global char *field, Place place, int w) {
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        store_word((global uint4 *)address_of(layout, field, place, lane, 4 * w, 4), word.of[lane],
                   layout.streamed);
}

// Of a site in 32 or 16 bit. The largest with colours is a block of the clover term.
#if COLOURS > 4
enum { MAX_UNITS = 4 * COLOURS * COLOURS };
#elif COMPONENTS > 36
enum { MAX_UNITS = 2 * COMPONENTS + 2 };
#else
enum { MAX_UNITS = 72 };
#endif

INLINE void load_units(uints *units, Layout layout, global const char *field, Place place) {
    const int words = units_of(layout) / 4;
    UNROLL
    for (int w = 0; w < words; w++)
        split_units(units + 4 * w, load_words(layout, field, place, w));
    UNROLL
    for (int k = 4 * words; k < units_of(layout); k++) {
        uint single[LANES];
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            single[lane] = load_unit(
                (global const uint *)address_of(layout, field, place, lane, k, 1), layout.streamed);
        units[k] = FROM_LANES(single);
    }
}

INLINE void store_units(const uints *units, Layout layout, global char *field, Place place) {
    const int words = units_of(layout) / 4;
    UNROLL
    for (int w = 0; w < words; w++)
        store_words(join_units(units + 4 * w), layout, field, place, w);
    UNROLL
    for (int k = 4 * words; k < units_of(layout); k++) {
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            // NOLINTNEXTLINE(*uninitialized.Assign): the analyser loses track of the layout
            *(global uint *)address_of(layout, field, place, lane, k, 1) = LANE(units[k], lane);
    }
}

INLINE void load_narrow(Complex *z, Layout layout, global const char *field, Place place) {
    uints units[MAX_UNITS];
    load_units(units, layout, field, place);
    if (layout.bits == 32 && layout.bounded) {
        UNROLL
        for (int k = 0; k < layout.components / 2; k++)
            pair_from_24_bit(z + 2 * k, units + 3 * k);
        if (layout.components % 2) {
            Complex pair[2];
            pair_from_24_bit(pair, units + units_of(layout) - 3);
            z[layout.components - 1] = pair[0];
        }
        return;
    }
    UNROLL
    for (int k = 0; k < layout.components; k++) {
        if (layout.bits == 32)
            z[k] = complex_of(TO_REAL(IN_LANES(as_float)(units[2 * k])),
                              TO_REAL(IN_LANES(as_float)(units[2 * k + 1])));
        else if (layout.bounded)
            z[k] = complex_from_fixed(units[k], BOUNDED_STEP);
        else
            z[k] = complex_from_fixed(units[k], IN_LANES(as_float)(units[layout.components]));
    }
}

INLINE void store_narrow(const Complex *z, Layout layout, global char *field, Place place) {
    uints units[MAX_UNITS];
    if (layout.bits == 32 && layout.bounded) {
        UNROLL
        for (int k = 0; k < layout.components / 2; k++)
            pair_to_24_bit(units + 3 * k, z + 2 * k);
        if (layout.components % 2) {
            const Complex pair[2] = {z[layout.components - 1]};
            pair_to_24_bit(units + units_of(layout) - 3, pair);
        }
    } else if (layout.bits == 32) {
        UNROLL
        for (int k = 0; k < units_of(layout); k++) {
            const Complex own = z[k / 2 < layout.components ? k / 2 : 0];
            units[k] = IN_LANES(as_uint)(TO_FLOATS(k % 2 ? own.im : own.re));
        }
    } else {
        const floats step =
            layout.bounded ? (floats)BOUNDED_STEP : fixed_step(z, layout.components);
        const floats inverse = 1 / max(step, (floats)FLT_MIN);
        UNROLL
        for (int k = 0; k < layout.components; k++)
            units[k] = complex_to_fixed(z[k], inverse);
        units[layout.components] = IN_LANES(as_uint)(step);
    }
    store_units(units, layout, field, place);
}

// Reads all components of a place into z, in the working precision.
INLINE void load_place(Complex *z, Layout layout, global const void *field, Place place) {
    if (layout.bits < 64) {
        load_narrow(z, layout, field, place);
        return;
    }
    UNROLL
    for (int k = 0; k < layout.components; k++) {
        doubles parts[2];
        split_doubles(parts, load_words(layout, field, place, k));
        z[k] = complex_of(TO_REAL(parts[0]), TO_REAL(parts[1]));
    }
}

// With lanes, these two take the run of sites that begins at `site`.
INLINE void load_site(Complex *z, Layout layout, global const void *field, int site, int column) {
    load_place(z, layout, field, run_from(site, column));
}

INLINE void store_site(const Complex *z, Layout layout, global void *field, int site, int column) {
    if (layout.bits < 64) {
        store_narrow(z, layout, field, run_from(site, column));
        return;
    }
    UNROLL
    for (int k = 0; k < layout.components; k++)
        store_words(
            join_doubles(IN_LANES(convert_double)(z[k].re), IN_LANES(convert_double)(z[k].im)),
            layout, field, run_from(site, column), k);
}
