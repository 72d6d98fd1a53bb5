// FermiQCD's fields (.mdp), in the byte order of the machine that wrote them. Extents, sites and
// directions are all in the order t, x, y, z, so the last of them runs fastest. Only the bytes of a
// site tell the precision and the group.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "formats/private.h"

#define MAGIC "File Type: MDP FIELD"

// Places in the header. Its first three parts are texts.
enum { TEXT_BYTES = 60, PROGRAM = 60, DATE = 120, MARK = 180, DIMENSIONS = 184, EXTENTS = 188 };

// The mark of the byte order is this word, or in the converters' files that number as a float.
static const uint32_t MARKS[] = {0x87654321, 0x4f076543};

// The header ends with the bytes of a site and the number of sites. They have 32 bits each, or in
// some programs the second or both have 64.
static const struct {
    int site_bytes[2]; // the place of its low word, in little- and big-endian files
    int length;
} ENDINGS[] = {{{228, 228}, 236}, {{228, 228}, 240}, {{232, 236}, 248}};

static bool recognise(const Specimen *specimen) {
    return strncmp(specimen->start, MAGIC, strlen(MAGIC)) == 0;
}

static bool find_byte_order(const Specimen *specimen, Encoding *encoding, Error *error) {
    for (int i = 0; i < 2 * COUNT_OF(MARKS); i++) {
        encoding->big_endian = i % 2;
        if (decode_word(*encoding, specimen->start + MARK) == MARKS[i / 2])
            return true;
    }
    return FAIL(error, STATUS_FILE, "damaged: its FermiQCD header does not show a byte order");
}

static bool read_extents(const Specimen *specimen, GaugeHeader *header, Error *error) {
    const uint32_t dimensions = decode_word(header->encoding, specimen->start + DIMENSIONS);
    if (dimensions < 2 || dimensions > 4)
        return FAIL(error, STATUS_FILE,
                    "a FermiQCD field in %" PRIu32 " dimensions, and not 2, 3 or 4", dimensions);
    header->size[1] = header->size[2] = 1;
    for (size_t axis = 0; axis < dimensions; axis++)
        header->size[(axis + 3) % 4] =
            (int)decode_word(header->encoding, specimen->start + EXTENTS + 4 * axis);
    return dimensions_of(header->size) == (int)dimensions ||
           FAIL(error, STATUS_FILE, "it has an extent of 1, and all must be even");
}

// Finds the form of the header that accounts for the file's length.
static bool find_links(const Specimen *specimen, GaugeHeader *header, uint32_t *site_bytes,
                       Error *error) {
    const int *size = header->size;
    const double sites = (double)size[0] * size[1] * size[2] * size[3];
    for (int i = 0; i < COUNT_OF(ENDINGS); i++) {
        const int place = ENDINGS[i].site_bytes[header->encoding.big_endian];
        *site_bytes = decode_word(header->encoding, specimen->start + place);
        header->offset = (uint64_t)ENDINGS[i].length;
        if (ENDINGS[i].length + sites * *site_bytes == (double)specimen->length)
            return true;
    }
    return FAIL(error, STATUS_FILE,
                "cut short or damaged: its %" PRIu64
                " bytes do not fit the %.0f sites of its FermiQCD header",
                specimen->length, sites);
}

static size_t bytes_of_links(const GaugeHeader *header) {
    const size_t reals =
        (size_t)dimensions_of(header->size) * header->colours * header->colours * 2;
    return reals * header->encoding.bits / 8;
}

// No square is twice another, so at most one group and precision fit.
static bool find_group(GaugeHeader *header, uint32_t site_bytes, Error *error) {
    for (header->colours = 2; header->colours <= MAX_COLOURS; header->colours++)
        for (header->encoding.bits = 32; header->encoding.bits <= 64; header->encoding.bits *= 2)
            if (bytes_of_links(header) == site_bytes)
                return true;
    return FAIL(error, STATUS_FILE,
                "it holds a FermiQCD field of %" PRIu32
                " bytes a site, and not gauge links of SU(2) to SU(%d)",
                site_bytes, MAX_COLOURS);
}

static void add_origin(GaugeHeader *header, const char *place) {
    char text[TEXT_BYTES + 1] = {0};
    memcpy(text, place, TEXT_BYTES);
    header_add_origin(header, text, "\n");
}

static bool inspect(const Specimen *specimen, GaugeHeader *header, Error *error) {
    if (specimen->length < (uint64_t)ENDINGS[0].length)
        return FAIL(error, STATUS_FILE, "cut short within its FermiQCD header");
    add_origin(header, specimen->start + PROGRAM);
    add_origin(header, specimen->start + DATE);
    uint32_t site_bytes = 0;
    return find_byte_order(specimen, &header->encoding, error) &&
           read_extents(specimen, header, error) &&
           find_links(specimen, header, &site_bytes, error) &&
           find_group(header, site_bytes, error);
}

static void take_site(Links *links, const GaugeHeader *header, const int x[4], const char *bytes) {
    const size_t entries = (size_t)links->colours * links->colours;
    double complex *site = links->values + 4 * entries * lattice_lexicographic(links->lattice, x);
    for (int axis = 0; axis < lattice_dimensions(links->lattice); axis++) {
        double *reals = (double *)(site + (axis + 3) % 4 * entries);
        for (size_t i = 0; i < 2 * entries; i++, bytes += header->encoding.bits / 8)
            reals[i] = decode_real(header->encoding, bytes);
    }
}

static bool read_links(const GaugeFormat *format, Links *links, const char *path,
                       const GaugeHeader *header, Checksum *checksum, Error *error) {
    (void)format, (void)checksum;
    const Lattice *lattice = links->lattice;
    const int *size = lattice->size, *local = lattice->local, *origin = lattice->origin;
    const FileBlock block = {{size[2], size[1], size[0], size[3]},
                             {local[2], local[1], local[0], local[3]},
                             {origin[2], origin[1], origin[0], origin[3]},
                             bytes_of_links(header),
                             header->offset};
    BlockFile *file = blocks_open(links->comm, path, &block, FOR_READING);
    char *slice = allocate(block_slice_bytes(&block), 1);
    for (int t = 0; t < local[3]; t++) {
        blocks_read(file, t, slice);
        for (int i = 0; i < lattice_slice_sites(lattice); i++) {
            const int x[4] = {i / local[2] / local[1], i / local[2] % local[1], i % local[2], t};
            take_site(links, header, x, slice + i * block.site_bytes);
        }
    }
    free(slice);
    return blocks_close(file, error);
}

const GaugeFormat FERMIQCD_GAUGE = {.name = "FermiQCD",
                                    .has_any_dimensions = true,
                                    .recognise = recognise,
                                    .inspect = inspect,
                                    .read = read_links};
