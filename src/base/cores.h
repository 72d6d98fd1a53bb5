// The processor cores that this process may use.
#pragma once

#include <sched.h>

static inline int cores_available(void) {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}
