#include "lattice/lattice.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/text.h"
#include "comm/comm.h"

#define TIME_BOUNDARY_KEY \
    KEY(LatticeSettings, time_boundary, KEY_CHOICE), .choices = TIME_BOUNDARIES
#define GRID_KEY                                                                          \
    KEY(LatticeSettings, grid, KEY_INT), .length = 4, .by_direction = true, .lacking = 1, \
                                         .min = 1, .max = MAX_EXTENT, .optional = true,   \
                                         .help = "ranks along x, y, z, t; chosen if absent"
#define SELF_EXCHANGE_KEY                                                        \
    KEY(LatticeSettings, self_exchange, KEY_INT),                                \
        .length = 4, .by_direction = true, .max = 1, .fallback = "[0, 0, 0, 0]", \
        .help = "1 exchanges halos even along an undivided direction"

const char *const TIME_BOUNDARIES[] = {"periodic", "open", NULL};

const Key LATTICE_KEYS[] = {
    {LATTICE_SIZE_KEY, .physics = true,
     .help = "even extents in x, y, z, t; or in x, y, t; or in x, t"},
    {TIME_BOUNDARY_KEY, .fallback = "\"periodic\"", .physics = true, .help = "of the gauge field"},
    {GRID_KEY},
    {SELF_EXCHANGE_KEY},
    {0},
};

const Key LATTICE_KEYS_SIZE_OPTIONAL[] = {
    {LATTICE_SIZE_KEY, .optional = true,
     .help = "extents in x, y, z, t, in place of the default or to check files against"},
    {TIME_BOUNDARY_KEY, .optional = true, .help = "the same for the boundary in time"},
    {GRID_KEY},
    {SELF_EXCHANGE_KEY},
    {0},
};

bool lattice_plan(Lattice *lattice, const LatticeSettings *settings, int ranks, int rank,
                  Error *error) {
    const int *size = settings->size;
    *lattice = (Lattice){.is_open = settings->time_boundary == TIME_OPEN,
                         .reach = MAX(2, settings->reach),
                         .volume = 1};
    if (lattice->is_open && size[3] < 4)
        return FAIL(error, STATUS_INPUT, "open boundaries need at least 4 time slices");
    for (int mu = 0; mu < 4; mu++) {
        if (size[mu] % 2 && size[mu] > 1)
            return FAIL(error, STATUS_INPUT, "all extents must be even, but that in %c is %d",
                        "xyzt"[mu], size[mu]);
        lattice->volume *= size[mu];
    }
    if (lattice->volume > MAX_VOLUME)
        return FAIL(error, STATUS_INPUT, "it has more than the limit of %" PRId64 " sites",
                    MAX_VOLUME);
    if (!grid_plan(&lattice->grid, (Division){size, lattice->reach}, settings->grid, ranks, rank,
                   error))
        return false;
    int64_t with_ghosts = 1;
    for (int mu = 0; mu < 4; mu++) {
        lattice->size[mu] = size[mu];
        lattice->local[mu] = size[mu] / lattice->grid.shape[mu];
        lattice->origin[mu] = lattice->grid.position[mu] * lattice->local[mu];
        lattice->split[mu] = lattice->grid.shape[mu] > 1 || settings->self_exchange[mu];
        with_ghosts *= lattice->local[mu] + 2 * lattice->reach * lattice->split[mu];
    }
    if (with_ghosts > MAX_LOCAL_VOLUME)
        return FAIL(error, STATUS_INPUT,
                    "a rank would hold more than the limit of %d sites; use more ranks",
                    MAX_LOCAL_VOLUME);
    lattice->local_volume = (int)(lattice->volume / ranks);
    return true;
}

int lattice_fewest_ranks(const int size[4], int reach, double at_least) {
    const LatticeSettings settings = {{size[0], size[1], size[2], size[3]}, .reach = reach};
    Lattice lattice;
    Error ignored;
    for (int ranks = (int)fmin(at_least, MAX_RANKS + 1); ranks <= MAX_RANKS; ranks++)
        if (grid_exists(size, ranks) && lattice_plan(&lattice, &settings, ranks, 0, &ignored))
            return ranks;
    return 0;
}

Lattice lattice_undivided(const Lattice *lattice) {
    Lattice whole = {.is_open = lattice->is_open,
                     .reach = lattice->reach,
                     .local_volume = (int)lattice->volume,
                     .volume = lattice->volume,
                     .grid.shape = {1, 1, 1, 1}};
    for (int mu = 0; mu < 4; mu++)
        whole.size[mu] = whole.local[mu] = lattice->size[mu];
    return whole;
}

unsigned lattice_directions(const Lattice *lattice) {
    unsigned directions = 0;
    for (int mu = 0; mu < 4; mu++)
        directions |= (unsigned)!lattice_lacks(lattice, mu) << mu;
    return directions;
}

int lattice_sites(const Lattice *lattice, Subset subset) {
    return subset == ALL_SITES ? lattice->local_volume : lattice->local_volume / 2;
}

int lattice_lexicographic(const Lattice *lattice, const int x[4]) {
    const int *n = lattice->local;
    return x[0] + n[0] * (x[1] + n[1] * (x[2] + n[2] * x[3]));
}

int lattice_index(const Lattice *lattice, Subset subset, const int x[4]) {
    const bool second_half = subset == ALL_SITES && site_parity(x) == ODD;
    return lattice_lexicographic(lattice, x) / 2 + (second_half ? lattice->local_volume / 2 : 0);
}

void lattice_coordinates(const Lattice *lattice, Subset subset, int index, int x[4]) {
    const int half = lattice->local_volume / 2;
    const Subset parity = subset == ALL_SITES ? (Subset)(index / half) : subset;
    int rest = 2 * (index % half);
    for (int mu = 0; mu < 4; mu++) {
        x[mu] = rest % lattice->local[mu];
        rest /= lattice->local[mu];
    }
    x[0] += site_parity(x) != parity;
}

Edges lattice_edges(const Lattice *lattice) {
    const int first = -lattice->origin[3], away = lattice->is_open ? 0 : MAX_EXTENT;
    return (Edges){first - away, first + lattice->size[3] - 1 + away};
}

double lattice_loop_times(const Lattice *lattice, int extent, double cg) {
    const int times = lattice->size[3];
    return !lattice->is_open ? times : extent ? MAX(0, times - extent) : times - 2 + cg;
}

char *lattice_definitions(const Lattice *lattice) {
    const int *n = lattice->local;
    const bool *split = lattice->split;
    return text_format("#define LX %d\n#define LY %d\n#define LZ %d\n#define LT %d\n"
                       "#define SPLIT_MASK %d\n",
                       n[0], n[1], n[2], n[3],
                       split[0] | split[1] << 1 | split[2] << 2 | split[3] << 3);
}
