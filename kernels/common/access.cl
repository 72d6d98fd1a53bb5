// How fields lie in memory. Kernels reach field data only through these functions.
//
// A field is an array [tile][column][word][site within the tile] of 16-byte words: one complex
// number in 64 bit, two in 32 bit. Neighbouring work-items so touch neighbouring words, and the
// words of one site are a constant distance apart.
#pragma once

#include "common/complex.cl"
#include "common/storage.h"

typedef global void *restrict Output;
typedef global const void *restrict Input;

// Always made of compile-time constants. Never choose between two structs with ?:, here or
// elsewhere: NVIDIA's compiler then keeps them in memory, which halves a kernel's speed.
typedef struct {
    int bits, columns, components;
    int streamed; // each word is touched once, and should not displace others from the cache
} Layout;

#define LAYOUT(bits, columns, components) ((Layout){bits, columns, components, false})

INLINE Layout streamed_if(bool condition, Layout layout) {
    layout.streamed = condition;
    return layout;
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

INLINE int words_of(Layout layout) {
    return layout.bits == 64 ? layout.components : (layout.components + 1) / 2;
}

INLINE size_t first_word(Layout layout, uint site, uint column) {
    return (size_t)(site / TILE * layout.columns + column) * (words_of(layout) * TILE) +
           site % TILE;
}

// Reads all components of one site and column into z, in the working precision.
INLINE void load_site(Complex *z, Layout layout, global const void *field, int site, int column) {
    global const uint4 *words = (global const uint4 *)field + first_word(layout, site, column);
    UNROLL
    for (int w = 0; w < words_of(layout); w++) {
        const uint4 word = load_word(words + w * TILE, layout.streamed);
        if (layout.bits == 64) {
            z[w] = complex_of((real)as_double2(word).x, (real)as_double2(word).y);
        } else {
            z[2 * w] = complex_of(as_float4(word).x, as_float4(word).y);
            if (2 * w + 1 < layout.components)
                z[2 * w + 1] = complex_of(as_float4(word).z, as_float4(word).w);
        }
    }
}

INLINE void store_site(const Complex *z, Layout layout, global void *field, int site, int column) {
    global uint4 *words = (global uint4 *)field + first_word(layout, site, column);
    UNROLL
    for (int w = 0; w < words_of(layout); w++) {
        uint4 word;
        if (layout.bits == 64) {
            word = as_uint4((double2)(z[w].re, z[w].im));
        } else {
            const Complex a = z[2 * w], b = z[2 * w + 1 < layout.components ? 2 * w + 1 : 2 * w];
            word = as_uint4((float4)((float)a.re, (float)a.im, (float)b.re, (float)b.im));
        }
        store_word(words + w * TILE, word, layout.streamed);
    }
}
