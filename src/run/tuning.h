// `hmc.tune` in a run's input, and the tuner's choice as input again. Nothing here is collective.
#pragma once

#include "run/settings.h"
#include "tuner/tuner.h"

// Which of the keys with defaults an input has. It must precede the reading, which adds them.
GivenKeys tuning_note_defaults(const Input *input);

// After the reading: notes the other keys that it has, and sets the defaults of a run that tunes.
void tuning_resolve(RunSettings *settings, const Input *input);

// For settings that are complete. It accepts those that do not tune.
bool tuning_check(const RunSettings *settings, const Input *input, Error *error);

// It refers to the settings.
TuningTask tuning_task(const RunSettings *settings);

// Logs how long it will tune, or else its choice as lines of input, each after the prefix.
void tuning_log(const Tuner *tuner, const RunSettings *settings, Log *log, const char *prefix);
