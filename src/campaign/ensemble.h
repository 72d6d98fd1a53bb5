// Which ensemble and replica a configuration belongs to. Nothing here is collective.
#pragma once

#include "fermion/quark.h"
#include "formats/gauge_file.h"
#include "gauge/action.h"

// The physics that all replicas of an ensemble share.
typedef struct {
    LatticeSettings lattice;
    GaugeSettings gauge;
    QuarkSettings *quarks; // the sea
    int quark_count;
    double boundary[4];
    Input *input; // which holds the lists
} Couplings;

// From the attribute `couplings`, or from all the settings of a run. False if the text is neither.
bool couplings_parse(Couplings *couplings, const char *text);
void couplings_destroy(Couplings *couplings);

// Gives the lineage of one trajectory of the run with these settings, and returns the text of its
// couplings, which the caller frees. NULL if they are not the settings of a run.
char *ensemble_of_run(const char *settings, int64_t trajectory, Lineage *lineage);

// Gives the text of a gauge file's couplings, or NULL; the caller frees it. Files that state no
// lineage but have the settings of their run get theirs from those. Fails with STATUS_FILE.
bool ensemble_of_file(const char *path, GaugeHeader *header, char **couplings, Error *error);
