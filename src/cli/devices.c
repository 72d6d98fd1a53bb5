#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/command.h"
#include "device/catalogue.h"

static void print_line(FILE *stream, const DeviceInfo *info, bool is_default) {
    fprintf(stream, "%c %s %s: %.1f GB, %d compute units%s; %s, driver %s\n",
            is_default ? '*' : ' ', info->is_gpu ? "GPU" : "CPU", info->name,
            1e-9 * (double)info->memory_bytes, info->compute_units,
            info->has_double ? "" : ", unusable without double precision", info->platform,
            info->driver);
}

static void print_object(FILE *stream, const DeviceInfo *info, bool is_default) {
    const char *const texts[][2] = {{"name", info->name},
                                    {"type", info->is_gpu ? "gpu" : "cpu"},
                                    {"platform", info->platform},
                                    {"driver", info->driver}};
    for (int i = 0; i < 4; i++) {
        fprintf(stream, "%s\"%s\": ", i ? ", " : "{", texts[i][0]);
        text_print_json(stream, texts[i][1]);
    }
    fprintf(stream,
            ", \"memory_bytes\": %" PRIu64 ", \"largest_buffer_bytes\": %" PRIu64
            ", \"compute_units\": %d, \"double_precision\": %s, \"default\": %s}",
            info->memory_bytes, info->largest_buffer_bytes, info->compute_units,
            info->has_double ? "true" : "false", is_default ? "true" : "false");
}

static void print_json(FILE *stream, const Catalogue *catalogue, ptrdiff_t marked) {
    fputs("{\"devices\": [", stream);
    for (int i = 0; i < catalogue->count; i++) {
        fputs(i ? ",\n  " : "\n  ", stream);
        print_object(stream, &catalogue->devices[i], i == marked);
    }
    fputs("\n]}\n", stream);
}

static bool list_devices(FILE *stream, bool as_json, Error *error) {
    const Catalogue catalogue = catalogue_scan();
    const DeviceInfo *chosen = catalogue_choose(&catalogue, DEVICE_AUTO, 0, error);
    const ptrdiff_t marked = chosen ? chosen - catalogue.devices : -1;
    if (as_json)
        print_json(stream, &catalogue, marked);
    for (int i = 0; !as_json && i < catalogue.count; i++)
        print_line(stream, &catalogue.devices[i], i == marked);
    free(catalogue.devices);
    return marked >= 0;
}

static bool run(Invocation *invocation, Error *error) {
    const Comm *comm = invocation->comm;
    const bool ok = !comm_is_root(comm) ||
                    list_devices(invocation->log.stream, invocation->arguments.json, error);
    return comm_agree(comm, ok, error);
}

const Command DEVICES_COMMAND = {
    .name = "devices",
    .summary = "List the OpenCL devices, with * at the default",
    .takes = TAKES_JSON,
    .run = run,
};
