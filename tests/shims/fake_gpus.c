// Preloaded, it presents all CPU devices but the first as "GPU 1", "GPU 2" and so on. Variables of
// the environment change what they claim:
//   FAKE_ALL                          if set, the first device is a GPU too
//   FAKE_MEMORY, FAKE_LARGEST_BUFFER  bytes
//   FAKE_VENDOR                       AMD or Intel
//   FAKE_UUIDS, FAKE_BUSES            a digit for each GPU of the host; without them it tells none
//   FAKE_ADDRESS_QUERY                AMD or NVIDIA, to tell the bus only through that older query
//   FAKE_DOMAINS                      if set, the host has each PCI address in several domains
//   FAKE_BOUND                        if set, GPU 1 of rank n is the host's GPU n + 1
//   FAKE_BUILD_LOG                    a file that gets the options and the outcome of each build
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEVICE_UUID = 0x106a,
    PCI_BUS_INFO = 0x410f,
    NVIDIA_BUS = 0x4008,
    NVIDIA_SLOT = 0x4009,
    NVIDIA_DOMAIN = 0x400a,
    AMD_TOPOLOGY = 0x4037
};

typedef cl_int Query(cl_device_id, cl_device_info, size_t, void *, size_t *);

static bool says(const char *variable, const char *text) {
    const char *value = getenv(variable);
    return strcmp(value ? value : "", text) == 0;
}

static int place_of(Query *query, cl_device_id device) {
    cl_platform_id platform = NULL;
    cl_device_id devices[16] = {0};
    query(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, devices, NULL);
    int place = 0;
    while (place < 15 && devices[place] != device)
        place++;
    return place + !says("FAKE_ALL", "");
}

// 0 if it has none.
static unsigned char digit_of(const char *variable, int place) {
    const char *digits = getenv(variable), *rank = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
    const size_t index = place - 1 + (getenv("FAKE_BOUND") && rank ? strtoul(rank, NULL, 10) : 0);
    return digits && index < strlen(digits) ? digits[index] - '0' : 0;
}

static cl_int answer(void *value, size_t room, const void *bytes, size_t size) {
    if (!value || room < size)
        return CL_INVALID_VALUE;
    memcpy(value, bytes, size);
    return CL_SUCCESS;
}

static cl_int identify(int place, cl_device_info what, size_t room, void *value) {
    const unsigned char uuid = digit_of("FAKE_UUIDS", place), bus = digit_of("FAKE_BUSES", place);
    if (uuid && what == DEVICE_UUID)
        return answer(value, room, (cl_uchar[16]){[15] = uuid}, 16);
    if (bus && what == PCI_BUS_INFO && says("FAKE_ADDRESS_QUERY", ""))
        return answer(value, room, (cl_uint[4]){0, bus}, 16);
    if (bus && what == AMD_TOPOLOGY && says("FAKE_ADDRESS_QUERY", "AMD"))
        return answer(value, room, (cl_uchar[24]){1, [21] = bus}, 24);
    if (bus && what >= NVIDIA_BUS && what <= NVIDIA_DOMAIN && says("FAKE_ADDRESS_QUERY", "NVIDIA"))
        return answer(value, room, &(cl_uint){what == NVIDIA_BUS ? bus : 0}, 4);
    return CL_INVALID_VALUE;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
    Query *query = NULL;
    *(void **)&query = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    const int place = place_of(query, device);
    if (place && (param_name == DEVICE_UUID || param_name >= NVIDIA_BUS))
        return identify(place, param_name, param_value_size, param_value);
    const cl_int code =
        query(device, param_name, param_value_size, param_value, param_value_size_ret);
    const char *bytes = param_name == CL_DEVICE_GLOBAL_MEM_SIZE      ? getenv("FAKE_MEMORY")
                        : param_name == CL_DEVICE_MAX_MEM_ALLOC_SIZE ? getenv("FAKE_LARGEST_BUFFER")
                                                                     : NULL;
    if (param_value && bytes)
        *(cl_ulong *)param_value = strtoull(bytes, NULL, 10);
    if (param_value && place && param_name == CL_DEVICE_TYPE)
        *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
    if (param_value && place && param_name == CL_DEVICE_NAME)
        snprintf(param_value, param_value_size, "GPU %d", place);
    if (param_value && getenv("FAKE_VENDOR") && param_name == CL_DEVICE_VENDOR_ID)
        *(cl_uint *)param_value = says("FAKE_VENDOR", "AMD") ? 0x1002 : 0x8086;
    return code;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret) {
    cl_int (*query)(cl_platform_id, cl_platform_info, size_t, void *, size_t *) = NULL;
    *(void **)&query = dlsym(RTLD_NEXT, "clGetPlatformInfo");
    const cl_int code =
        query(platform, param_name, param_value_size, param_value, param_value_size_ret);
    const char *vendor = getenv("FAKE_VENDOR");
    if (param_value && vendor && param_name == CL_PLATFORM_NAME)
        snprintf(param_value, param_value_size, "%s", vendor);
    return code;
}

typedef void Notify(cl_program, void *);

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, Notify *pfn_notify, void *user_data) {
    cl_int (*build)(cl_program, cl_uint, const cl_device_id *, const char *, Notify *, void *) = 0;
    *(void **)&build = dlsym(RTLD_NEXT, "clBuildProgram");
    const cl_int code = build(program, num_devices, device_list, options, pfn_notify, user_data);
    const char *path = getenv("FAKE_BUILD_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s %s\n", code == CL_SUCCESS ? "built" : "refused", options);
        fclose(log);
    }
    return code;
}

// The root directory has several entries on any host.
int glob(const char *pattern, int flags, int (*errfunc)(const char *, int), glob_t *pglob) {
    int (*search)(const char *, int, int (*)(const char *, int), glob_t *) = NULL;
    *(void **)&search = dlsym(RTLD_NEXT, "glob64");
    if (strstr(pattern, "/sys/bus/pci/devices/*:") == pattern)
        pattern = getenv("FAKE_DOMAINS") ? "/*" : "/";
    return search(pattern, flags, errfunc, pglob);
}
