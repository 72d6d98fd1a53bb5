// The lowest eigenvalues of the quarks' Dirac operators, and the signs of their determinants.
#pragma once

#include "measure/measurement.h"

extern const Measurement EIGENVALUES;

// Whether its settings ask for the sign of this quark, as a reweighting factor.
bool eigenvalues_have_sign(const void *settings, const Quarks *quarks, int index);
