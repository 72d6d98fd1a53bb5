// A lattice, and this rank's block of it. Coordinates are local, in the order x, y, z, t.
//
// Sites of one parity are numbered by their lexicographic index (x fastest) divided by two. Over
// both parities, the even sites come first. Local extents are even, so local and global parity
// agree.
//
// A lattice of three dimensions lacks z, and one of two lacks y too. Such a direction has the
// extent 1, and its links are zero.
#pragma once

#include <stdint.h>

#include "comm/grid.h"
#include "common/edges.h"
#include "config/schema.h"

// The local volume counts the ghosts.
enum { MAX_EXTENT = 4096, MAX_LOCAL_VOLUME = 1 << 30 };
#define MAX_VOLUME (INT64_C(1) << 40)

typedef enum { TIME_PERIODIC, TIME_OPEN } TimeBoundary;

extern const char *const TIME_BOUNDARIES[];

typedef struct {
    int size[4];
    int time_boundary;    // a TimeBoundary, or -1 if it is left to a file
    int grid[4];          // all zeros to have it chosen
    int self_exchange[4]; // directions that use halos even with one rank along them
    int reach;            // the depth of the job's stencils, where it may exceed 2; no key sets it
} LatticeSettings;

#define LATTICE_SIZE_KEY                                                                  \
    KEY(LatticeSettings, size, KEY_INT), .length = 4, .by_direction = true, .lacking = 1, \
                                         .min = 2, .max = MAX_EXTENT

static inline int dimensions_of(const int size[4]) {
    return 2 + (size[1] != 1) + (size[2] != 1);
}

// With the physics required, and with that optional, as when it comes from a file.
extern const Key LATTICE_KEYS[], LATTICE_KEYS_SIZE_OPTIONAL[];

typedef enum { EVEN, ODD, ALL_SITES } Subset;

typedef struct {
    int size[4], local[4], origin[4];
    bool split[4]; // neighbours beyond the block in this direction are ghosts
    // Open in time (Luescher and Schaefer, arXiv:1105.4749): the time links that leave the last
    // slice are zero, and quarks do not live on the first and the last.
    bool is_open;
    int reach, local_volume;
    int64_t volume;
    Grid grid;
} Lattice;

// Divides a lattice among `ranks` and describes the block of `rank`. Fails with STATUS_INPUT.
bool lattice_plan(Lattice *lattice, const LatticeSettings *settings, int ranks, int rank,
                  Error *error);

// The fewest ranks, from `at_least` on, among which these extents can be divided for stencils of
// this reach; 0 if there are none.
int lattice_fewest_ranks(const int size[4], int reach, double at_least);

static inline int lattice_dimensions(const Lattice *lattice) {
    return dimensions_of(lattice->size);
}

static inline bool lattice_lacks(const Lattice *lattice, int mu) {
    return lattice->size[mu] == 1;
}

// The plaquettes of a site.
static inline int lattice_planes(const Lattice *lattice) {
    return lattice_dimensions(lattice) * (lattice_dimensions(lattice) - 1) / 2;
}

// A bit for each direction that it has.
unsigned lattice_directions(const Lattice *lattice);

// The number of local sites in a subset.
int lattice_sites(const Lattice *lattice, Subset subset);

// The number of local sites at one time.
static inline int lattice_slice_sites(const Lattice *lattice) {
    return lattice->local[0] * lattice->local[1] * lattice->local[2];
}

// The place of a local site in file order.
int lattice_lexicographic(const Lattice *lattice, const int x[4]);

// The number of a site within a subset that holds it, and the reverse.
int lattice_index(const Lattice *lattice, Subset subset, const int x[4]);
void lattice_coordinates(const Lattice *lattice, Subset subset, int index, int x[4]);

Edges lattice_edges(const Lattice *lattice);

// The number of times at which a loop fits that extends so far in time. A spatial one has the
// weight cg / 2 on the boundaries of an open lattice.
double lattice_loop_times(const Lattice *lattice, int extent, double cg);

static inline bool lattice_is_split(const Lattice *lattice) {
    return lattice->split[0] || lattice->split[1] || lattice->split[2] || lattice->split[3];
}

// All of it as the block of one rank.
Lattice lattice_undivided(const Lattice *lattice);

// Those that it was planned for.
static inline int lattice_ranks(const Lattice *lattice) {
    return (int)(lattice->volume / lattice->local_volume);
}

// Coordinates may be negative.
static inline Subset site_parity(const int x[4]) {
    return (Subset)((x[0] + x[1] + x[2] + x[3]) & 1);
}

static inline Subset other_parity(Subset parity) {
    return parity == EVEN ? ODD : EVEN;
}

// The #define lines that kernels/common/geometry.cl needs, alike on all ranks. The caller frees
// them.
char *lattice_definitions(const Lattice *lattice);
