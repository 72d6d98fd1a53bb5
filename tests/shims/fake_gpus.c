// Preloaded, it presents all CPU devices but the first as "GPU 1", "GPU 2" and so on. They claim
// the bytes in FAKE_MEMORY and FAKE_LARGEST_BUFFER, where those are set.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef cl_int Query(cl_device_id, cl_device_info, size_t, void *, size_t *);

static int place_of(Query *query, cl_device_id device) {
    cl_platform_id platform = NULL;
    cl_device_id devices[16] = {0};
    query(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, devices, NULL);
    int place = 0;
    while (place < 15 && devices[place] != device)
        place++;
    return place;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
    Query *query = NULL;
    *(void **)&query = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    const cl_int code =
        query(device, param_name, param_value_size, param_value, param_value_size_ret);
    const int place = place_of(query, device);
    const char *bytes = param_name == CL_DEVICE_GLOBAL_MEM_SIZE      ? getenv("FAKE_MEMORY")
                        : param_name == CL_DEVICE_MAX_MEM_ALLOC_SIZE ? getenv("FAKE_LARGEST_BUFFER")
                                                                     : NULL;
    if (param_value && bytes)
        *(cl_ulong *)param_value = strtoull(bytes, NULL, 10);
    if (param_value && place && param_name == CL_DEVICE_TYPE)
        *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
    if (param_value && place && param_name == CL_DEVICE_NAME)
        snprintf(param_value, param_value_size, "GPU %d", place);
    return code;
}
