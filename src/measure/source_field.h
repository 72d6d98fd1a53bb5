// The right-hand sides of a propagator. Column number colours * spin + colour is the source with
// that spin and colour. Creating and filling are collective.
#pragma once

#include "dslash/smearing.h"
#include "measure/source.h"

typedef struct {
    Source source;
    int spins, colours;
    Spinor profile; // of kernels/measure/source.cl, unless it is a point or a file
} SourceField;

// For a quark with these spins and boundary phases. Only a Gaussian source needs the smearer.
SourceField source_field_create(Source source, const Gauge *gauge, int spins,
                                const double boundary[4], const Smearer *smearer);
void source_field_destroy(SourceField *field);

// Fills the columns of b with the source's from `first_column` on. Fails with STATUS_FILE.
bool source_field_fill(const SourceField *field, int first_column, Spinor *b, Error *error);
