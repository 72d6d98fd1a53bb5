// The input file of `lqcd invert`.
#pragma once

#include "device/catalogue.h"
#include "dirac/quark.h"
#include "measure/configurations.h"
#include "measure/source.h"
#include "solver/solver.h"

typedef struct {
    const char *directory;
    bool propagators;
} InvertOutput;

typedef struct {
    const char **configurations;
    QuarkSettings *quarks;
    SourceSettings *sources;
    int configuration_count, quark_count, source_count;
    double boundary[4];
    LatticeSettings lattice;
    DeviceSettings device;
    SolverSettings solver;
    InvertOutput output;
} InvertSettings;

extern const Key INVERT_KEYS[];

// Reads and checks everything that does not depend on the configurations.
bool invert_settings_read(InvertSettings *settings, Input *input, Error *error);

// Checks the settings against one configuration, and divides its lattice among the ranks.
bool invert_plan(Lattice *lattice, const InvertSettings *settings, const Configuration *item,
                 const Comm *comm, const Input *input, Error *error);
