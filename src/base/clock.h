#pragma once

#include <time.h>

// Seconds since an arbitrary moment, on a clock that is never set back.
static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
