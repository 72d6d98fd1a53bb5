// What checks of the invariants work on. Comparisons use whole fields, so all ranks agree on their
// outcome. All that touches the device is collective.
#pragma once

#include "fermion/dirac.h"
#include "selftest/reference.h"

typedef struct {
    Domain *domain;
    Gauge *gauge;
    HostField links;  // a copy of those that were last set
    Hopping *hopping; // with BOUNDARY
    Error error;
} Rig;

extern const double BOUNDARY[4];

// The links are undefined until they are set.
Rig rig_create(Domain *domain, int colours);
void rig_destroy(Rig *rig);

void rig_random_links(Rig *rig);

// Random links nearer to 1, on which solves and trajectories are well behaved.
void rig_smooth_links(Rig *rig);

// Takes over `links`.
void rig_set_links(Rig *rig, HostField links);

RandomStream test_stream(int index);

// Between whole fields and the device, in any precision. A missing parity comes back as zeros.
HostField gathered(const Field *field);
HostField gathered_spinor(const Spinor *psi);
void scatter(Field *field, const HostField *whole);
Spinor scattered_spinor(const Gauge *gauge, const HostField *whole);

HostField random_host_field(const Rig *rig, int columns, int components, int index);
HostField random_spinor(const Rig *rig, int columns, int index); // of a Wilson quark

static inline int quark_components(const Rig *rig, const QuarkSettings *quark) {
    return quark_spins(quark) * rig->gauge->colours;
}

HostField host_copy(const HostField *field);

// The largest difference over the largest entry of `expected`. Destroys both.
double mismatch(HostField found, HostField expected);
