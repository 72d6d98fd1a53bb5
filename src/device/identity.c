#include "device/identity.h"

#include <glob.h>
#include <string.h>

#include "device/private.h"

// The queries of cl_khr_device_uuid, cl_khr_pci_bus_info and the vendors' own extensions, which
// older headers lack. A driver refuses those that it does not know.
enum {
    DEVICE_UUID = 0x106a,
    PCI_BUS_INFO = 0x410f,
    NVIDIA_BUS = 0x4008,
    NVIDIA_SLOT = 0x4009,
    NVIDIA_DOMAIN = 0x400a,
    AMD_TOPOLOGY = 0x4037,
    AMD_TOPOLOGY_IS_PCI = 1
};

typedef struct {
    cl_uint domain, bus, device, function;
} Address;

#define ANSWERS(id, what, value) \
    (clGetDeviceInfo(id, what, sizeof(value), &(value), NULL) == CL_SUCCESS)

static bool nvidia_address(cl_device_id id, Address *address) {
    cl_uint slot = 0;
    if (!ANSWERS(id, NVIDIA_BUS, address->bus) || !ANSWERS(id, NVIDIA_SLOT, slot))
        return false;
    address->device = slot >> 3;
    address->function = slot & 7;
    return ANSWERS(id, NVIDIA_DOMAIN, address->domain);
}

// AMD's answer lacks the PCI domain, so it names no GPU on a host that has it in several domains.
static bool amd_address(cl_device_id id, Address *address) {
    struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } topology = {0};
    if (!ANSWERS(id, AMD_TOPOLOGY, topology) || topology.type != AMD_TOPOLOGY_IS_PCI)
        return false;
    *address = (Address){0, topology.bus, topology.device, topology.function};
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/sys/bus/pci/devices/*:%02x:%02x.%x", address->bus,
             address->device, address->function);
    glob_t found = {0};
    const bool is_ambiguous = glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc > 1;
    globfree(&found);
    return !is_ambiguous;
}

GpuIdentity gpu_identity(void *device) {
    GpuIdentity identity = {0};
    cl_uchar uuid[16] = {0};
    if (ANSWERS(device, DEVICE_UUID, uuid) && memcmp(uuid, (cl_uchar[16]){0}, sizeof uuid) != 0)
        for (size_t i = 0; i < sizeof uuid; i++)
            snprintf(identity.uuid + 2 * i, 3, "%02x", uuid[i]);
    Address at = {0};
    if (ANSWERS(device, PCI_BUS_INFO, at) || nvidia_address(device, &at) ||
        amd_address(device, &at))
        snprintf(identity.address, sizeof identity.address, "%04x:%02x:%02x.%x", at.domain,
                 at.bus & 0xff, at.device & 0xff, at.function & 0xf);
    return identity;
}

bool identity_is_known(const GpuIdentity *identity) {
    return identity->uuid[0] || identity->address[0];
}

bool identities_are_equal(const GpuIdentity *a, const GpuIdentity *b) {
    return strcmp(a->uuid, b->uuid) == 0 && strcmp(a->address, b->address) == 0;
}
