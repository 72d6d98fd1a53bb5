// Every program begins with this file. It gives all its kernels the attributes that the build
// options of src/device/vendor.c ask for.
#pragma once

#if defined(WAVES)
#define kernel __kernel __attribute__((amdgpu_waves_per_eu(WAVES)))
#elif defined(SUB_GROUP)
#define kernel __kernel __attribute__((intel_reqd_sub_group_size(SUB_GROUP)))
#endif
