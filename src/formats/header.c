// What the formats share in filling in a header.
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/private.h"

bool header_check_length(const GaugeHeader *header, uint64_t bytes, Error *error) {
    const int *size = header->size;
    const double expected =
        4.0 * (double)encoded_link_bytes(header->encoding) * size[0] * size[1] * size[2] * size[3];
    return (double)bytes == expected ||
           FAIL(error, STATUS_FILE,
                "%s: %dx%dx%dx%d links in %d bit take %.0f bytes, but it has %" PRIu64,
                (double)bytes < expected ? "cut short or damaged" : "damaged", size[0], size[1],
                size[2], size[3], header->encoding.bits, expected, bytes);
}

void header_add_origin(GaugeHeader *header, const char *text, const char *ends) {
    const size_t used = strlen(header->origin), length = strcspn(text, ends);
    if (length == 0)
        return;
    snprintf(header->origin + used, sizeof header->origin - used, "%s%.*s", used ? ", " : "",
             (int)MIN(length, sizeof header->origin), text);
    for (char *c = header->origin; *c; c++)
        *c = isprint((unsigned char)*c) ? *c : (char)'?';
}

int parse_extent(const char *text) {
    const long value = strtol(text, NULL, 10);
    return (int)MAX(-1, MIN(value, INT_MAX));
}
