// Private to src/fermion: what domain-wall and overlap quarks share.
#pragma once

#include "fermion/kind.h"

// Checks the mass and the height.
Fault chiral_resolve(const QuarkSettings *quark);

// The method of a QuarkKind with this name.
const char *chiral_lacks(const QuarkSettings *quark, Feature feature);
