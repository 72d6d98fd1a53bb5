// All that the tuner carries from one trajectory to the next, and its form in a checkpoint.
#pragma once

#include "tuner/choice.h"
#include "tuner/model.h"

typedef struct {
    int first;        // trajectory of this stretch of tuning
    int frozen_after; // the trajectory that ended it; 0 while it lasts
    int caution;      // if it is positive, the quarks are made heavier
    bool has_chosen_splittings;
    double masses[MAX_QUARKS]; // of the lowest modes; 0 until they are measured
    Choice choice;             // of the last trajectory, or the frozen one
    int64_t terms;             // a hash of those that the choice's integrator is for
    int term_count;
    Model model; // the state owns it
} TuningState;

// It reads back exactly, and has a checksum. The caller frees it.
char *tuning_state_format(const TuningState *state, int quark_count);

// Fails with STATUS_FILE.
bool tuning_state_parse(TuningState *state, const char *text, Error *error);
