// ILDG and SciDAC files. Their XML is often malformed, so values are found by searching for tags.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "formats/lime.h"
#include "formats/private.h"

static bool recognise(const Specimen *specimen) {
    return memcmp(specimen->start, LIME_MAGIC, strlen(LIME_MAGIC)) == 0;
}

// What follows a tag, without leading blanks; empty if there is no such tag.
static const char *after(const char *xml, const char *tag) {
    const char *found = strstr(xml, tag);
    const char *value = found ? found + strlen(tag) : "";
    return value + strspn(value, " \t\r\n");
}

static void parse_format(const char *xml, GaugeHeader *header) {
    static const char *const TAGS[] = {"<lx>", "<ly>", "<lz>", "<lt>"};
    for (int mu = 0; mu < 4; mu++)
        header->size[mu] = parse_extent(after(xml, TAGS[mu]));
    header->encoding.bits = parse_extent(after(xml, "<precision>"));
}

static void parse_dimensions(const char *xml, GaugeHeader *header) {
    const char *next = after(xml, "<dims>");
    for (int mu = 0; mu < 4; mu++) {
        header->size[mu] = parse_extent(next);
        next += strspn(next, "0123456789");
        next += strspn(next, " \t\r\n");
    }
}

static void parse_field(const char *xml, GaugeHeader *header) {
    const char precision = *after(xml, "<precision>");
    if (precision == 'F' || precision == 'D')
        header->encoding.bits = precision == 'F' ? 32 : 64;
    header_add_origin(header, after(xml, "<date>"), "<");
}

static void parse_user_record(const char *xml, GaugeHeader *header) {
    const char *trajectory = after(xml, "<lqcdTrajectory>");
    if (*trajectory)
        header->trajectory = strtoll(trajectory, NULL, 10);
    header_add_origin(header, after(xml, "<creator>"), "<");
}

static void parse_name(const char *text, GaugeHeader *header) {
    header_add_origin(header, text, "\n");
}

static void parse_checksum(const char *xml, GaugeHeader *header) {
    header->has_checksum = true;
    header->checksum = (Checksum){{(uint32_t)strtoull(after(xml, "<suma>"), NULL, 16),
                                   (uint32_t)strtoull(after(xml, "<sumb>"), NULL, 16)}};
}

static void parse_record(FILE *file, const LimeRecord *record, GaugeHeader *header) {
    static const struct {
        const char *type;
        void (*parse)(const char *text, GaugeHeader *header);
        bool before_links, after_links;
    } PARSERS[] = {{"scidac-private-file-xml", parse_dimensions, true},
                   {"scidac-private-record-xml", parse_field, true},
                   {"scidac-record-xml", parse_user_record, true},
                   {"ildg-format", parse_format, true},
                   {"ildg-data-lfn", parse_name, true, true},
                   {"scidac-checksum", parse_checksum, false, true},
                   {0}};
    for (int i = 0; PARSERS[i].type; i++) {
        if (strcmp(record->type, PARSERS[i].type) != 0 ||
            !(header->offset ? PARSERS[i].after_links : PARSERS[i].before_links))
            continue;
        char *text = lime_text(file, record);
        PARSERS[i].parse(text, header);
        free(text);
    }
}

// Takes the first field in the file, with its description before it and its checksum after it.
static bool scan(FILE *file, GaugeHeader *header, uint64_t *length, Error *error) {
    for (LimeRecord record = {0}; !header->has_checksum;) {
        if (!lime_next(file, &record, error))
            return false;
        const bool is_data = strcmp(record.type, "ildg-binary-data") == 0 ||
                             strcmp(record.type, "scidac-binary-data") == 0;
        if (!record.type[0] || (is_data && header->offset))
            break;
        if (is_data) {
            header->offset = record.offset;
            *length = record.length;
        }
        parse_record(file, &record, header);
    }
    return true;
}

// For links of the wrong length, which is already recorded as the failure.
static bool explain_colours(const GaugeHeader *header, uint64_t length, Error *error) {
    const int *size = header->size;
    const double per_entry = (double)header->encoding.bits * size[0] * size[1] * size[2] * size[3];
    for (int colours = 2; colours <= MAX_COLOURS; colours++)
        if ((double)length == per_entry * colours * colours)
            return FAIL(
                error, STATUS_FILE,
                "its links have the length of SU(%d), and this format is read only for SU(3); "
                "write them as .h5",
                colours);
    return false;
}

static bool inspect(const Specimen *specimen, GaugeHeader *header, Error *error) {
    header->encoding = (Encoding){.big_endian = true, .rows = 3};
    memcpy(header->size, header->options.size, sizeof header->size);
    uint64_t length = 0;
    if (!scan(specimen->file, header, &length, error))
        return false;
    if (!header->offset)
        return FAIL(error, STATUS_FILE,
                    "not an ILDG gauge file: it lacks a valid ildg-binary-data record");
    if (!header->size[0])
        return FAIL(error, STATUS_FILE, "it lacks a valid ildg-format record, so " EXTENTS_ADVICE);
    if (header->encoding.bits != 32 && header->encoding.bits != 64) { // its length tells
        header->encoding.bits = 32;
        header->encoding.bits = header_check_length(header, length, error) ? 32 : 64;
    }
    return header_check_length(header, length, error) || explain_colours(header, length, error);
}

#define XML "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"

static void put_description(const Frame *frame) {
    const int *size = frame->links->lattice->size;
    lime_put_text(frame->head, "scidac-private-file-xml", LIME_BEGINS,
                  XML "<scidacFile><version>1.1</version><spacetime>4</spacetime>"
                      "<dims>%d %d %d %d </dims><volfmt>0</volfmt></scidacFile>",
                  size[0], size[1], size[2], size[3]);
    lime_put_text(frame->head, "scidac-file-xml", LIME_ENDS,
                  XML "<title>SU(3) gauge configuration</title>");
    lime_put_text(frame->head, "scidac-private-record-xml", LIME_BEGINS,
                  XML "<scidacRecord><version>1.1</version><date>%s</date>"
                      "<recordtype>0</recordtype><datatype>QDP_D3_ColorMatrix</datatype>"
                      "<precision>D</precision><colors>3</colors><spins>1</spins>"
                      "<typesize>144</typesize><datacount>4</datacount></scidacRecord>",
                  frame->date);
    lime_put_text(frame->head, "scidac-record-xml", 0,
                  XML "<info><creator>lqcd " LQCD_VERSION "</creator><lqcdTrajectory>%" PRId64
                      "</lqcdTrajectory><plaquette>%.15g</plaquette></info>",
                  frame->record->trajectory, frame->record->plaquette);
    lime_put_text(frame->head, "ildg-format", 0,
                  XML "<ildgFormat xmlns=\"http://www.lqcd.org/ildg\" "
                      "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" xsi:schemaLocation="
                      "\"http://www.lqcd.org/ildg http://www.lqcd.org/ildg/filefmt.xsd\">"
                      "<version>1.0</version><field>su3gauge</field><precision>64</precision>"
                      "<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></ildgFormat>",
                  size[0], size[1], size[2], size[3]);
}

// The records, and their grouping in two messages, are those that QIO expects.
static void frame(const Frame *frame) {
    put_description(frame);
    lime_put_text(frame->head, "ildg-data-lfn", 0, "%s", frame->name);
    lime_put_header(frame->head, "ildg-binary-data", 0,
                    (uint64_t)frame->links->lattice->volume * sizeof(SiteLinks));
    lime_put_text(frame->tail, "scidac-checksum", LIME_ENDS,
                  XML "<scidacChecksum><version>1.0</version><suma>%08x</suma><sumb>%08x</sumb>"
                      "</scidacChecksum>",
                  frame->checksum.sums[0], frame->checksum.sums[1]);
}

const GaugeFormat ILDG_GAUGE = {.name = "ILDG",
                                .sum = SUM_SCIDAC,
                                .recognise = recognise,
                                .inspect = inspect,
                                .read = packed_read,
                                .ending = ".ildg",
                                .written_as = {64, .big_endian = true, .rows = 3},
                                .frame = frame,
                                .write = packed_write};
