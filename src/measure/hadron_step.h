// Private to src/measure: the propagator in progress of src/measure/hadrons.h.
#pragma once

#include "measure/contraction.h"
#include "measure/hadrons.h"
#include "measure/source_field.h"

typedef struct {
    int quark, index; // the second is the source's
    Source source;
    SourceField field;
    Writer *file;   // receives /propagator; may be NULL
    double *pion;   // |D^-1|^2 of each time slice, counted from the source
    Spinor partner; // the propagator with the opposite twisted mass, if baryons need it
    Log *log;
    Progress *progress; // counts columns; may be NULL
} Step;

// For a hadron of one quark and so many of another, which are antiquarks if that is negative.
Projection step_projection(const Hadrons *hadrons, const Step *step, Pair pair, int others);

// Collective. These two follow the solve, and take the propagator that is held as the first sink.
// The first solves further, and fails as a solver does. The second is for a momentum source.
bool step_three_points(Hadrons *hadrons, const Step *step, Error *error);
void step_vertices(Hadrons *hadrons, const Step *step);

// Keeps a domain-wall quark's sums at each global time, as a correlator like its pion.
void step_note_midpoint(Hadrons *hadrons, const Step *step, const double *midpoint);

// Collective. Computes all correlators that the step's propagator completes, and gives up the
// propagators that no later one needs. Returns whether any is still held.
bool step_contract(Hadrons *hadrons, Step *step);
