#include "dslash/spinors.cl"

// Projects the spinors that other ranks hop from. `sources` holds (site, region) for each slot.
kernel void pack_projected(Output packed, Input field, global const int2 *sources, int slots,
                           int adjoint) {
    const int slot = (int)get_global_id(0), column = (int)get_global_id(1);
    if (slot >= slots || sources[slot].x < 0)
        return;
    const Spinor psi = load_spinor(field, sources[slot].x, column);
    const int from_middle = sources[slot].y - 40; // +-3^mu for a face
    UNROLL
    for (int mu = 0, stride = 1; mu < 4; mu++, stride *= 3) {
        if (from_middle == stride || from_middle == -stride) {
            const HalfSpinor h = project(psi, mu, projector_sign(from_middle / stride, adjoint));
            store_site((const Complex *)&h, HALF_SPINOR_LAYOUT, packed, slot, column);
        }
    }
}
