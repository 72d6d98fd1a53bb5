#include "field/site.cl"

// Packs whole sites for the neighbours. `sources` holds (site, region) for each slot.
kernel void gather(Output packed, Input field, global const int2 *sources, int slots) {
    const int slot = (int)get_global_id(0);
    if (slot < slots && sources[slot].x >= 0)
        store(packed, slot, load(field, sources[slot].x));
}
