// ILDG files. Their XML is often malformed, so values are found by searching for their tags.
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "io/gauge_format.h"
#include "io/lime.h"

// The number after a tag; 0 if there is none.
static uint32_t number_after(const char *xml, const char *tag, int base) {
    const char *found = strstr(xml, tag);
    return found ? (uint32_t)MIN(strtoull(found + strlen(tag), NULL, base), UINT32_MAX) : 0;
}

static void parse_format(const char *xml, GaugeHeader *header) {
    static const char *const TAGS[] = {"<lx>", "<ly>", "<lz>", "<lt>"};
    for (int mu = 0; mu < 4; mu++)
        header->size[mu] = (int)number_after(xml, TAGS[mu], 10);
    header->bits = (int)number_after(xml, "<precision>", 10);
}

static void parse_checksum(const char *xml, GaugeHeader *header) {
    header->has_checksum = true;
    header->checksum =
        (Checksum){{number_after(xml, "<suma>", 16), number_after(xml, "<sumb>", 16)}};
}

// Takes the first field in the file, with the format before it and the checksum after it.
static bool scan(FILE *file, GaugeHeader *header, uint64_t *length, Error *error) {
    for (LimeRecord record = {0}; !header->has_checksum;) {
        if (!lime_next(file, &record, error))
            return false;
        const bool is_data = strcmp(record.type, "ildg-binary-data") == 0;
        if (!record.type[0] || (is_data && header->offset))
            break;
        if (is_data) {
            header->offset = record.offset;
            *length = record.length;
        } else if (strcmp(record.type, header->offset ? "scidac-checksum" : "ildg-format") == 0) {
            char *xml = lime_text(file, &record);
            (header->offset ? parse_checksum : parse_format)(xml, header);
            free(xml);
        }
    }
    return true;
}

static size_t site_bytes(const GaugeHeader *header) {
    return (size_t)reals_per_site(header->colours) * (size_t)header->bits / 8;
}

static bool inspect(const char *path, GaugeHeader *header, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, STATUS_FILE, "cannot read: %s", strerror(errno));
    uint64_t length = 0;
    const bool scanned = scan(file, header, &length, error);
    fclose(file);
    if (!scanned)
        return false;
    if (!header->offset || (header->bits != 32 && header->bits != 64))
        return FAIL(error, STATUS_FILE, "not an ILDG gauge file: it lacks a valid %s record",
                    header->offset ? "ildg-format" : "ildg-binary-data");
    header->colours = 3;
    const int *size = header->size;
    const double expected = (double)site_bytes(header) * size[0] * size[1] * size[2] * size[3];
    return (double)length == expected ||
           FAIL(error, STATUS_FILE,
                "damaged: %dx%dx%dx%d links in %d bit take %.0f bytes, but it has %" PRIu64,
                size[0], size[1], size[2], size[3], header->bits, expected, length);
}

// Big-endian numbers to doubles, in place. Going backwards lets floats widen.
static void decode(void *numbers, size_t count, int bits) {
    char *bytes = numbers;
    for (size_t i = count; i-- > 0;) {
        union {
            uint32_t narrow_word;
            uint64_t wide_word;
            float narrow;
            double wide;
        } number;
        if (bits == 32) {
            memcpy(&number, bytes + 4 * i, 4);
            number.narrow_word = be32toh(number.narrow_word);
        } else {
            memcpy(&number, bytes + 8 * i, 8);
            number.wide_word = be64toh(number.wide_word);
        }
        const double value = bits == 32 ? number.narrow : number.wide;
        memcpy(bytes + 8 * i, &value, 8);
    }
}

static bool read_links(const Comm *comm, const Lattice *lattice, const char *path,
                       const GaugeHeader *header, double complex *links, Checksum *checksum,
                       Error *error) {
    const FileBlock block = sites_block(lattice, site_bytes(header), header->offset);
    if (!blocks_read(comm, path, &block, links, error))
        return false;
    *checksum = checksum_of_bytes(comm, lattice, links, block.site_bytes);
    decode(links, (size_t)lattice->local_volume * reals_per_site(header->colours), header->bits);
    return true;
}

const GaugeFormat ILDG_GAUGE = {LIME_MAGIC, inspect, read_links};
