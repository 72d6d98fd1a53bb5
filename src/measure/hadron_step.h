// Private to src/measure: the propagator in progress of src/measure/hadrons.h.
#pragma once

#include "measure/hadrons.h"
#include "measure/source_field.h"

typedef struct {
    int quark, index; // the second is the source's
    Source source;
    SourceField field;
    Writer *file;   // receives /propagator; may be NULL
    double *pion;   // |D^-1|^2 of each time slice, counted from the source
    Spinor partner; // the propagator with the opposite twisted mass, if baryons need it
} Step;

// Collective. Computes all correlators that the step's propagator completes, and gives up the
// propagators that no later one needs. Returns whether any is still held.
bool step_contract(Hadrons *hadrons, Step *step);
