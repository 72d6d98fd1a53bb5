#include "fermion/factors.h"

#include "base/memory.h"

void factors_add(Factors *factors, Factor factor) {
    factors->items = reallocate(factors->items, (size_t)factors->count + 1, sizeof factor);
    factors->items[factors->count++] = factor;
}
