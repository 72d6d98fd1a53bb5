#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fixture.h"

// Random123's known answers for philox4x64-10.
static void philox_gives_the_known_answers(void **state) {
    (void)state;
    const Word ones = ~(Word)0;
    const RandomBlock of_zeros = philox((RandomBlock){{0}}, 0, 0);
    const RandomBlock of_ones = philox((RandomBlock){{ones, ones, ones, ones}}, ones, ones);
    const Word expected[2][4] = {
        {0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b},
        {0x87b092c3013fe90b, 0x438c3c67be8d0224, 0x9cc7d7c69cd777b6, 0xa09caebf594f0ba0}};
    assert_memory_equal(of_zeros.w, expected[0], sizeof expected[0]);
    assert_memory_equal(of_ones.w, expected[1], sizeof expected[1]);
}

static void random_fields_do_not_depend_on_the_grid(void **state) {
    assert_at_most(random_field_deviation(*state), 0);
}

static void gaussian_fields_have_normal_moments(void **state) {
    Rig *rig = *state;
    Field field = algebra_field(rig->gauge);
    field_gaussian(&field, test_stream(0), 1);
    HostField host = gathered(&field);
    const double *x = (double *)host.data;
    const int n = 2 * host_count(&host);
    double mean = 0, square = 0, fourth = 0, neighbours = 0;
    for (int i = 0; i < n; i++) {
        mean += x[i];
        square += x[i] * x[i] - 1;
        fourth += pow(x[i], 4) - 3;
        neighbours += x[i] * (x[(i + 1) % n] + x[(i + 8) % n] + x[(i + 32) % n]);
    }
    assert_at_most(fabs(mean), 4 * sqrt(n));
    assert_at_most(fabs(square), 4 * sqrt(2 * n));
    assert_at_most(fabs(fourth), 4 * sqrt(96.0 * n));
    assert_at_most(fabs(neighbours), 4 * sqrt(3 * n));
    host_destroy(&host);
    field_destroy(&field);
}

// Counts the ghosts of a region that do not hold their global coordinates.
static int wrong_ghosts(const Lattice *lattice, int depth, const Region *region,
                        const double complex *tiles) {
    HostField box = {.volume = 1};
    for (int mu = 0; mu < 4; mu++)
        box.volume *= box.size[mu] = region->offset[mu] ? depth : lattice->local[mu];
    int wrong = 0;
    for (int i = 0; i < box.volume; i++) {
        const int slot = region->start + i;
        for (int mu = 0; mu < 4; mu++) {
            const int corner[] = {-depth, 0, lattice->local[mu]};
            const int x =
                lattice->origin[mu] + corner[region->offset[mu] + 1] + host_point(&box, i).x[mu];
            wrong += tiles[(slot / TILE * 4 + mu) * TILE + slot % TILE] !=
                     (x + lattice->size[mu]) % lattice->size[mu];
        }
    }
    return wrong;
}

static bool is_reached(const Lattice *lattice, const Region *region) {
    int crossed = 0;
    for (int mu = 0; mu < 4; mu++)
        crossed += region->offset[mu] == 0 ? 0 : lattice->split[mu] ? 1 : 3;
    return crossed == 1 || crossed == 2;
}

static void ghosts_hold_their_global_coordinates(void **state) {
    Rig *rig = *state;
    const Lattice *lattice = &rig->domain->lattice;
    HostField places = host_create(lattice->size, 1, 4);
    for (int i = 0; i < host_count(&places); i++) {
        const Point p = host_point(&places, i / 4);
        places.data[i] = p.x[i % 4];
    }
    Field field = field_create(rig->domain, ALL_SITES, (Layout){64, 1, 4});
    scatter(&field, &places);
    double wrong = 0;
    for (int depth = 1; depth <= 2; depth++) {
        const Halo *halo = gauge_ghosts(rig->gauge, depth)->halo;
        Field ghosts = halo_field(halo, field.layout);
        halo_exchange(halo, &ghosts, &field);
        const size_t bytes = layout_bytes(ghosts.layout, ghosts.sites);
        double complex *tiles = allocate(bytes, 1);
        if (bytes)
            buffer_read(ghosts.buffer, 0, bytes, tiles);
        for (const Region *r = halo->ghosts.regions; r < halo->ghosts.regions + REGION_COUNT; r++)
            wrong += r->slots ? wrong_ghosts(lattice, depth, r, tiles) : is_reached(lattice, r);
        free(tiles);
        field_destroy(&ghosts);
    }
    comm_sum(rig->domain->comm, &wrong, 1);
    assert_at_most(wrong, 0);
    field_destroy(&field);
    host_destroy(&places);
}

static void linear_algebra_keeps_columns_apart(void **state) {
    Rig *rig = *state;
    HostField x = random_host_field(rig, 3, 12, 0), y = random_host_field(rig, 3, 12, 1);
    Field fx = field_create(rig->domain, ALL_SITES, (Layout){64, 3, 12}), fy = field_like(&fx);
    scatter(&fx, &x);
    scatter(&fy, &y);
    const PerColumn a = {{2, 0, -0.5}}, b = {{0, 3, 1}};
    double complex dots[3], expected[3] = {0};
    field_dot(&fx, &fy, dots);
    field_axpby(&fy, a, &fx, b);
    for (int i = 0; i < host_count(&x); i++) {
        const int column = i / 12 % 3;
        expected[column] += conj(x.data[i]) * y.data[i];
        y.data[i] = a.of[column] * x.data[i] + b.of[column] * y.data[i];
    }
    for (int column = 0; column < 3; column++)
        assert_close(dots[column], expected[column], 1e-12);
    assert_at_most(mismatch(gathered(&fy), y), 1e-15);
    host_destroy(&x);
    field_destroy(&fx);
    field_destroy(&fy);
}

Suite FIELD_TESTS = {
    TEST(philox_gives_the_known_answers),      TEST(random_fields_do_not_depend_on_the_grid),
    TEST(gaussian_fields_have_normal_moments), TEST(ghosts_hold_their_global_coordinates),
    TEST(linear_algebra_keeps_columns_apart),  {0},
};
