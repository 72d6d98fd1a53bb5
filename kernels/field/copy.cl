// The plainest use of memory, as the yardstick for all other kernels.
kernel void copy(global uint4 *restrict to, global const uint4 *restrict from) {
    to[get_global_id(0)] = from[get_global_id(0)];
}
