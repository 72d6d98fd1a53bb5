// What the formats share in filling in a header.
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "formats/private.h"

// 0 if no other group's links, whole or less their last row, take so many bytes.
static int colours_by_length(const GaugeHeader *header, uint64_t bytes) {
    const int *size = header->size;
    const double per_entry = (double)header->encoding.bits * size[0] * size[1] * size[2] * size[3];
    const int rows_left_out = FOREIGN_COLOURS - header->encoding.rows;
    for (int colours = 2; per_entry > 0 && colours <= MAX_COLOURS; colours++)
        if ((double)bytes == per_entry * colours * (colours - rows_left_out) ||
            (colours != FOREIGN_COLOURS && (double)bytes == per_entry * colours * colours))
            return colours;
    return 0;
}

bool header_check_length(const GaugeHeader *header, uint64_t bytes, Error *error) {
    const int *size = header->size;
    const double expected =
        4.0 * (double)encoded_link_bytes(header->encoding) * size[0] * size[1] * size[2] * size[3];
    if ((double)bytes == expected)
        return true;
    const int colours = colours_by_length(header, bytes);
    if (colours)
        return FAIL(error, STATUS_FILE,
                    "its links have the length of SU(%d), and this format is read only for SU(3); "
                    "write them as .h5",
                    colours);
    const char *cause = header->lacks_extents      ? "the extents given do not fit"
                        : (double)bytes < expected ? "cut short or damaged"
                                                   : "damaged";
    return FAIL(error, STATUS_FILE,
                "%s: %dx%dx%dx%d links in %d bit take %.0f bytes, but it has %" PRIu64, cause,
                size[0], size[1], size[2], size[3], header->encoding.bits, expected, bytes);
}

bool header_ask_for_extents(const char *reason, Error *error) {
    error_set(error, STATUS_FILE,
              "%s, so give its extents as lattice.size, or with --extents to info and convert",
              reason);
    error->may_be_sound = true;
    return false;
}

void copy_phrase(char *into, size_t size, const char *text, const char *ends) {
    size_t length = MIN(strcspn(text, ends), size - 1);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < length; i++)
        into[i] = isprint((unsigned char)text[i]) ? text[i] : (char)'?';
    into[length] = '\0';
}

void header_add_origin(GaugeHeader *header, const char *text, const char *ends) {
    char phrase[sizeof header->origin - 2];
    copy_phrase(phrase, sizeof phrase, text, ends);
    const size_t used = strlen(header->origin);
    if (*phrase)
        snprintf(header->origin + used, sizeof header->origin - used, "%s%s", used ? ", " : "",
                 phrase);
}

int parse_extent(const char *text) {
    const long value = strtol(text, NULL, 10);
    return (int)MAX(-1, MIN(value, INT_MAX));
}
