// A lattice on a device: what fields live on. Several domains may share a device.
#pragma once

#include "comm/pause.h"
#include "device/kernel.h"
#include "lattice/lattice.h"

typedef struct Halo Halo;
typedef struct TileList TileList;

typedef struct {
    Lattice lattice;
    Device *device;
    const Comm *comm;
    bool spares_builds;   // it prefers few and simple kernels to fast ones, with the same results
    int lanes;            // the sites that a work-item takes, in kernels that have lanes
    double spare_bytes;   // what all ranks agreed on in footprint_can_spare; 0 until then
    Halo *halos;          // those asked for so far
    TileList *tile_lists; // the same
    Pause *pause;         // if set, long work asks it whether to go on
} Domain;

Domain *domain_create(Device *device, const Lattice *lattice);

// Its fields must have been destroyed. Accepts NULL.
void domain_destroy(Domain *domain);
