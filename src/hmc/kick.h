// Private to src/hmc: the parts of a kick. All are collective.
#pragma once

#include "hmc/term.h"

// Evaluates a term's force, and counts it in its usage. A rough one is the first of a
// force-gradient step. A failure names the term.
bool kick_force(Term *term, ForceTarget target, bool is_rough, Error *error);

// P += step F, and the size of F into the usage. Fails if that is not finite.
bool kick(Field *momenta, const Field *force, double step, TermUsage *usage, Error *error);
