// The parts into which a noise vector is split (Foley et al., hep-lat/0505023).
#pragma once

// Each is the number of parts in that index, or 1. A site or component belongs to the part that
// its index leaves as a remainder.
typedef struct {
    int colours, spins, parities, times;
} Dilution;

static inline int dilution_parts(Dilution dilution) {
    return dilution.colours * dilution.spins * dilution.parities * dilution.times;
}
