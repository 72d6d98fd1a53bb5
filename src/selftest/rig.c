#include "selftest/rig.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "field/transfer.h"

const double BOUNDARY[4] = {0.3, 0, -0.7, 1};

RandomStream test_stream(int index) {
    return stream_for((RandomStream){.seed = 2026}, RANDOM_BENCH, index);
}

static void copy_links(Rig *rig) {
    host_destroy(&rig->links);
    rig->links = gathered(&rig->gauge->links);
}

Rig rig_create(Domain *domain, int colours) {
    Rig rig = {domain, gauge_create(domain, colours)};
    rig.hopping = hopping_create(rig.gauge, BOUNDARY);
    return rig;
}

void rig_destroy(Rig *rig) {
    hopping_destroy(rig->hopping);
    host_destroy(&rig->links);
    gauge_destroy(rig->gauge);
}

void rig_random_links(Rig *rig) {
    gauge_set_random(rig->gauge, test_stream(1000));
    copy_links(rig);
}

void rig_smooth_links(Rig *rig) {
    Field momenta = algebra_field(rig->gauge);
    algebra_gaussian(rig->gauge, &momenta, test_stream(1001));
    gauge_set_unit(rig->gauge);
    gauge_drift(rig->gauge, &momenta, 0.45 * sqrt(3.0 / rig->gauge->colours));
    field_destroy(&momenta);
    copy_links(rig);
}

void rig_set_links(Rig *rig, HostField links) {
    scatter(&rig->gauge->links, &links);
    gauge_changed(rig->gauge);
    host_destroy(&rig->links);
    rig->links = links;
}

static void copy_block(const int origin[4], HostField *block, const HostField *whole,
                       bool to_whole) {
    const size_t bytes = sizeof(double complex) * block->columns * block->components;
    for (int site = 0; site < block->volume; site++) {
        const Point local = host_point(block, site);
        Point global = local;
        for (int mu = 0; mu < 4; mu++)
            global.x[mu] += origin[mu];
        double complex *ends[2] = {host_at(block, local, 0), host_at(whole, global, 0)};
        memcpy(ends[to_whole], ends[!to_whole], bytes);
    }
}

static void gather_blocks(const Domain *domain, const HostField *own, const HostField *whole) {
    const size_t count = (size_t)host_count(own);
    double complex *blocks = comm_gather(domain->comm, own->data, count * sizeof *blocks);
    int(*origins)[4] = comm_gather(domain->comm, domain->lattice.origin, sizeof *origins);
    for (int rank = 0; rank < comm_size(domain->comm); rank++) {
        HostField block = *own;
        block.data = blocks + rank * count;
        copy_block(origins[rank], &block, whole, true);
    }
    free(origins);
    free(blocks);
}

HostField gathered(const Field *field) {
    const Lattice *lattice = &field->domain->lattice;
    HostField block = host_create(lattice->local, field->layout.columns, field->layout.components);
    HostField whole = host_create(lattice->size, block.columns, block.components);
    Field wide = field_in_precision(field, 64);
    field_copy(&wide, field);
    field_download(&wide, block.data);
    gather_blocks(field->domain, &block, &whole);
    field_destroy(&wide);
    host_destroy(&block);
    return whole;
}

HostField gathered_spinor(const Spinor *psi) {
    HostField even = gathered(&psi->parity[EVEN]), odd = gathered(&psi->parity[ODD]);
    for (int i = 0; i < host_count(&even); i++)
        even.data[i] += odd.data[i];
    host_destroy(&odd);
    return even;
}

void scatter(Field *field, const HostField *whole) {
    HostField block = host_create(field->domain->lattice.local, whole->columns, whole->components);
    copy_block(field->domain->lattice.origin, &block, whole, false);
    Field wide = field_in_precision(field, 64);
    field_upload(&wide, block.data);
    field_copy(field, &wide);
    field_destroy(&wide);
    host_destroy(&block);
}

Spinor scattered_spinor(const Gauge *gauge, const HostField *whole) {
    const Layout layout = {64, whole->columns, whole->components};
    Spinor psi = {
        {field_create(gauge->domain, EVEN, layout), field_create(gauge->domain, ODD, layout)}};
    scatter(&psi.parity[EVEN], whole);
    scatter(&psi.parity[ODD], whole);
    return psi;
}

HostField random_host_field(const Rig *rig, int columns, int components, int index) {
    HostField field = host_create(rig->domain->lattice.size, columns, components);
    for (int i = 0; i < host_count(&field); i++) {
        const RandomBlock bits = random_block(test_stream(index), (Word)i, 0);
        field.data[i] = 2 * random_uniform(bits.w[0]) - 1 + I * (2 * random_uniform(bits.w[1]) - 1);
    }
    return field;
}

HostField random_spinor(const Rig *rig, int columns, int index) {
    return random_host_field(rig, columns, 4 * rig->gauge->colours, index);
}

HostField host_copy(const HostField *field) {
    HostField copy = host_like(field);
    memcpy(copy.data, field->data, sizeof *copy.data * host_count(field));
    return copy;
}

double mismatch(HostField found, HostField expected) {
    double difference = 0, size = 0;
    for (int i = 0; i < host_count(&expected); i++) {
        const double here = cabs(found.data[i] - expected.data[i]);
        difference = isnan(here) ? INFINITY : fmax(difference, here);
        size = fmax(size, cabs(expected.data[i]));
    }
    host_destroy(&found);
    host_destroy(&expected);
    return difference / size;
}
