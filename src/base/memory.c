#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

void *allocated(void *memory) {
    if (!memory) {
        fputs("lqcd: error: out of host memory\n", stderr);
        _Exit(STATUS_DEVICE);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return allocated(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size) {
    return allocated(reallocarray(memory, count ? count : 1, size));
}
