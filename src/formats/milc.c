// MILC files, versions 5 to 7: 32-bit links in the byte order that the magic number shows.

#include "base/memory.h"
#include "formats/private.h"

enum { MAGIC = 20103 };

#define TOO_OLD "a MILC file from before version 5; save it again with MILC"
#define NO_LINKS "quark propagator in MILC's format, and not gauge links"

// MILC's other files.
static const struct {
    uint32_t magic;
    const char *refusal;
} OTHERS[] = {
    {59354, TOO_OLD},
    {53546, TOO_OLD},
    {12781, "it holds a Wilson " NO_LINKS},
    {48291, "it holds a Wilson " NO_LINKS},
    {23209, "it holds a staggered " NO_LINKS},
    {230201, "it holds a staggered " NO_LINKS},
    {0x71626434, "it holds a propagator or links in Fermilab's format, which is not read"}};

// Places in the header.
enum { EXTENTS = 4, DATE = 20, ORDER = 84, SUMS = 88, LINKS = 96 };

static uint32_t magic_of(const Specimen *specimen, bool big_endian) {
    return decode_word((Encoding){.big_endian = big_endian}, specimen->start);
}

static bool has_magic(const Specimen *specimen, uint32_t magic) {
    return magic_of(specimen, true) == magic || magic_of(specimen, false) == magic;
}

static const char *refusal_of(const Specimen *specimen) {
    for (int i = 0; i < COUNT_OF(OTHERS); i++)
        if (has_magic(specimen, OTHERS[i].magic))
            return OTHERS[i].refusal;
    return NULL;
}

static bool recognise(const Specimen *specimen) {
    return has_magic(specimen, MAGIC) || refusal_of(specimen);
}

static bool inspect(const Specimen *specimen, GaugeHeader *header, Error *error) {
    if (!has_magic(specimen, MAGIC))
        return FAIL(error, STATUS_FILE, "%s", refusal_of(specimen));
    if (specimen->length < LINKS)
        return FAIL(error, STATUS_FILE, "cut short within its MILC header");
    const Encoding encoding = {32, magic_of(specimen, true) == MAGIC, 3};
    const char *start = specimen->start;
    if (decode_word(encoding, start + ORDER) != 0)
        return FAIL(
            error, STATUS_FILE,
            "a MILC checkpoint, with its sites in a machine's own order; save it again with "
            "MILC's save_serial");
    header->encoding = encoding;
    header->offset = LINKS;
    header->has_checksum = true;
    for (size_t mu = 0; mu < 4; mu++)
        header->size[mu] = (int)decode_word(encoding, start + EXTENTS + 4 * mu);
    for (size_t i = 0; i < 2; i++)
        header->checksum.sums[i] = decode_word(encoding, start + SUMS + 4 * i);
    header_add_origin(header, start + DATE, "\n"); // at the latest, the zeros of ORDER end it
    return header_check_length(header, specimen->length - LINKS, error);
}

static void frame(const Frame *frame) {
    const Encoding encoding = MILC_GAUGE.written_as;
    char head[LINKS] = {0};
    encode_word(encoding, head, MAGIC);
    for (size_t mu = 0; mu < 4; mu++)
        encode_word(encoding, head + EXTENTS + 4 * mu, (uint32_t)frame->links->lattice->size[mu]);
    snprintf(head + DATE, ORDER - DATE, "%s", frame->date);
    for (size_t i = 0; i < 2; i++)
        encode_word(encoding, head + SUMS + 4 * i, frame->checksum.sums[i]);
    fwrite(head, sizeof head, 1, frame->head);
}

const GaugeFormat MILC_GAUGE = {.name = "MILC",
                                .sum = SUM_MILC,
                                .recognise = recognise,
                                .inspect = inspect,
                                PACKED_READING,
                                .endings = {"milc"},
                                .written_as = {32, .big_endian = false, .rows = 3},
                                .frame = frame,
                                .write = packed_write};
