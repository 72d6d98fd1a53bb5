// NERSC files: lines of KEY = value, and then the links.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "formats/private.h"

#define BEGINNING "BEGIN_HEADER"
#define END "\nEND_HEADER"
#define BLANKS " \t"

static bool recognise(const Specimen *specimen) {
    return memcmp(specimen->start, BEGINNING, strlen(BEGINNING)) == 0;
}

// The text from a key's value on; empty if the key or its value is absent.
static const char *value_of(const char *lines, const char *key) {
    for (const char *line = lines; (line = strchr(line, '\n'));) {
        line += 1 + strspn(line + 1, BLANKS);
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *equals = line + strlen(key) + strspn(line + strlen(key), BLANKS);
        if (*equals != '=')
            continue;
        const char *value = equals + 1 + strspn(equals + 1, BLANKS);
        return strchr("\r\n", *value) ? "" : value;
    }
    return "";
}

static bool is_word(const char *value, const char *word) {
    return strncasecmp(value, word, strlen(word)) == 0 &&
           strchr(BLANKS "\r\n", value[strlen(word)]);
}

// Codes disagree on the byte order that a bare IEEE32 or IEEE64 means. The right one gives the
// first row a length of 1.
static bool looks_big_endian(const Specimen *specimen, const GaugeHeader *header) {
    char row[6 * sizeof(double)] = {0};
    const bool has_row = specimen_read(specimen, header->offset, row, sizeof row);
    const Encoding little = {header->encoding.bits};
    double norm2 = 0;
    for (int i = 0; i < 6; i++)
        norm2 += pow(decode_real(little, row + i * little.bits / 8), 2);
    return !(has_row && fabs(norm2 - 1) < 1e-4);
}

static bool parse_encoding(const Specimen *specimen, const char *lines, GaugeHeader *header,
                           Error *error) {
    const char *type = value_of(lines, "DATATYPE"), *numbers = value_of(lines, "FLOATING_POINT");
    Encoding *encoding = &header->encoding;
    encoding->rows = is_word(type, "4D_SU3_GAUGE_3x3") ? 3 : 2;
    if (encoding->rows == 2 && !is_word(type, "4D_SU3_GAUGE"))
        return FAIL(error, STATUS_FILE, "its DATATYPE is not 4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3");
    if (!*numbers)
        numbers = "IEEE32BIG";
    encoding->bits = strncasecmp(numbers, "IEEE64", 6) == 0 ? 64 : 32;
    const bool is_ieee = encoding->bits == 64 || strncasecmp(numbers, "IEEE32", 6) == 0;
    const char *order = is_ieee ? numbers + 6 : "?";
    if (!is_word(order, "") && !is_word(order, "BIG") && !is_word(order, "LITTLE"))
        return FAIL(error, STATUS_FILE,
                    "its FLOATING_POINT is not IEEE32 or IEEE64, bare or with BIG or LITTLE");
    encoding->big_endian =
        is_word(order, "") ? looks_big_endian(specimen, header) : is_word(order, "BIG");
    return true;
}

static void parse_description(const char *lines, GaugeHeader *header) {
    static const char *const EXTENTS[] = {"DIMENSION_1", "DIMENSION_2", "DIMENSION_3",
                                          "DIMENSION_4"};
    for (int mu = 0; mu < 4; mu++)
        header->size[mu] = parse_extent(value_of(lines, EXTENTS[mu]));
    const char *checksum = value_of(lines, "CHECKSUM"), *plaquette = value_of(lines, "PLAQUETTE");
    header->has_checksum = *checksum;
    header->checksum.sums[0] = (uint32_t)strtoull(checksum, NULL, 16);
    if (*plaquette)
        header->plaquette = strtod(plaquette, NULL);
    labels_parse(header, SPELT_NERSC, value_of, lines);
    header_add_origin(header, value_of(lines, "CREATOR"), "\r\n");
    header_add_origin(header, value_of(lines, "CREATION_DATE"), "\r\n");
    header_add_origin(header, value_of(lines, "ENSEMBLE_LABEL"), "\r\n");
}

static bool inspect(const Specimen *specimen, GaugeHeader *header, Error *error) {
    const char *end = memmem(specimen->start, SPECIMEN_BYTES, END, strlen(END));
    if (!end || !(end = strchr(end + 1, '\n')))
        return FAIL(error, STATUS_FILE, "cut short or damaged: its NERSC header has no END_HEADER");
    header->offset = (uint64_t)(end + 1 - specimen->start);
    char *lines = text_format("%.*s", (int)header->offset, specimen->start);
    parse_description(lines, header);
    const bool ok = parse_encoding(specimen, lines, header, error);
    free(lines);
    return ok && header_check_length(header, specimen->length - header->offset, error);
}

static void frame(const Frame *frame) {
    FILE *head = frame->head;
    fputs(BEGINNING "\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU3_GAUGE_3x3\nSTORAGE_FORMAT = 1.0\n",
          head);
    for (int mu = 0; mu < 4; mu++)
        fprintf(head, "DIMENSION_%d = %d\n", mu + 1, frame->links->lattice->size[mu]);
    fprintf(head, "LINK_TRACE = %.15g\nPLAQUETTE = %.15g\n", links_trace(frame->links),
            frame->record->plaquette);
    for (int mu = 0; mu < 4; mu++)
        fprintf(head, "BOUNDARY_%d = PERIODIC\n", mu + 1);
    fprintf(head, "CHECKSUM = %08x\n", frame->checksum.sums[0]);
    labels_print(head, SPELT_NERSC, frame->record);
    fprintf(head,
            "CREATOR = lqcd " LQCD_VERSION "\nCREATOR_HARDWARE = unknown\n"
            "CREATION_DATE = %s\nARCHIVE_DATE = %s\nFLOATING_POINT = IEEE64BIG" END "\n",
            frame->date, frame->date);
}

const GaugeFormat NERSC_GAUGE = {.name = "NERSC",
                                 .sum = SUM_NERSC,
                                 .plaquette_tolerance = 1e-5, // some codes print five digits
                                 .recognise = recognise,
                                 .inspect = inspect,
                                 PACKED_READING,
                                 .endings = {"nersc"},
                                 .written_as = {64, .big_endian = true, .rows = 3},
                                 .holds_label = true,
                                 .frame = frame,
                                 .write = packed_write};
