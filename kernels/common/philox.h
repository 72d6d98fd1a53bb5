// The counter-based generator Philox4x64-10 (Salmon, Moraes, Dror and Shaw, SC11), for host and
// kernels. Every random number is a pure function of its stream, site and draw.
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef ulong Word;
#define HIGH_PRODUCT(a, b) mul_hi(a, b)
#else
#include <stdint.h>
typedef uint64_t Word;
#define HIGH_PRODUCT(a, b) (Word)(__extension__(unsigned __int128)(a) * (b) >> 64)
#endif

typedef struct {
    Word w[4];
} RandomBlock;

// Streams that differ in any member are independent.
typedef struct {
    Word seed, replica, trajectory, purpose;
} RandomStream;

static inline RandomBlock philox(RandomBlock x, Word key0, Word key1) {
    const Word m0 = 0xD2E7470EE14C6C93UL, m1 = 0xCA5A826395121157UL;
    for (int round = 0; round < 10; round++) {
        const RandomBlock next = {{HIGH_PRODUCT(m1, x.w[2]) ^ x.w[1] ^ key0, m1 * x.w[2],
                                   HIGH_PRODUCT(m0, x.w[0]) ^ x.w[3] ^ key1, m0 * x.w[0]}};
        x = next;
        key0 += 0x9E3779B97F4A7C15UL;
        key1 += 0xBB67AE8584CAA73BUL;
    }
    return x;
}

static inline RandomBlock random_block(RandomStream stream, Word site, Word draw) {
    const RandomBlock counter = {{site, draw, stream.trajectory, stream.purpose}};
    return philox(counter, stream.seed, stream.replica);
}

#ifdef __OPENCL_C_VERSION__
// The lexicographic number of a point in the whole lattice.
static inline Word global_site(int4 x, int4 size) {
    return x.x + size.x * (x.y + size.y * (x.z + size.z * (Word)x.w));
}
#endif

// Uniform in the open interval (0, 1).
static inline double random_uniform(Word bits) {
    return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}
