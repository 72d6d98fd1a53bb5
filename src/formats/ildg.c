// ILDG and SciDAC files. Their XML is often malformed, so values are found by searching for tags.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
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

// What the records before and after the first field say.
typedef struct {
    GaugeHeader *header;
    uint64_t length;
    bool has_ildg_format;
    int colours;         // 0 unless stated
    const char *content; // NULL unless it is stated to be something other than links
} Findings;

// Codes spell a field's type in many ways, but with these words in them.
static void parse_type(const char *text, const char *ends, Findings *findings) {
    static const char *const KINDS[][2] = {{"prop", "a quark propagator"},
                                           {"fermion", "a fermion field"},
                                           {"spinor", "a fermion field"},
                                           {"colorvector", "a colour vector field"},
                                           {"colourvector", "a colour vector field"},
                                           {"source", "a quark source"}};
    char type[64];
    copy_phrase(type, sizeof type, text, ends);
    for (int i = 0; !findings->content && i < COUNT_OF(KINDS); i++)
        if (strcasestr(type, KINDS[i][0]))
            findings->content = KINDS[i][1];
}

static void parse_format(const char *xml, Findings *findings) {
    static const char *const TAGS[] = {"<lx>", "<ly>", "<lz>", "<lt>"};
    GaugeHeader *header = findings->header;
    for (int mu = 0; mu < 4; mu++)
        header->size[mu] = parse_extent(after(xml, TAGS[mu]));
    header->encoding.bits = parse_extent(after(xml, "<precision>"));
    header->encoding.rows = parse_extent(after(xml, "<rows>")) == 2 ? 2 : 3;
    header->lacks_extents = false;
    findings->has_ildg_format = true;
    parse_type(after(xml, "<field>"), "<", findings);
}

static void parse_dimensions(const char *xml, Findings *findings) {
    const char *next = after(xml, "<dims>");
    for (int mu = 0; mu < 4; mu++) {
        findings->header->size[mu] = parse_extent(next);
        next += strspn(next, "0123456789");
        next += strspn(next, " \t\r\n");
    }
    findings->header->lacks_extents = false;
}

// USQCD's propagator files begin with a source, which may be a field of any type.
static void parse_file_record(const char *xml, Findings *findings) {
    if (strstr(xml, "<usqcdPropFile>") || strstr(xml, "<usqcdKSPropFile>"))
        parse_type("propagator", "", findings);
}

static void parse_field(const char *xml, Findings *findings) {
    const char precision = *after(xml, "<precision>");
    if (precision == 'F' || precision == 'D')
        findings->header->encoding.bits = precision == 'F' ? 32 : 64;
    findings->colours = parse_extent(after(xml, "<colors>"));
    parse_type(after(xml, "<datatype>"), "<", findings);
    header_add_origin(findings->header, after(xml, "<date>"), "<");
}

static void parse_user_record(const char *xml, Findings *findings) {
    labels_parse(findings->header, SPELT_XML, after, xml);
    header_add_origin(findings->header, after(xml, "<creator>"), "<");
}

// Without a real one, codes put the file's name there.
static void parse_name(const char *text, Findings *findings) {
    GaugeHeader *header = findings->header;
    header_add_origin(header, text, "\n");
    if (strstr(text, "://") || strncmp(text, "lfn:", strlen("lfn:")) == 0)
        copy_phrase(header->labels.lfn, sizeof header->labels.lfn, text, "\r\n");
}

static void parse_checksum(const char *xml, Findings *findings) {
    findings->header->has_checksum = true;
    findings->header->checksum = (Checksum){{(uint32_t)strtoull(after(xml, "<suma>"), NULL, 16),
                                             (uint32_t)strtoull(after(xml, "<sumb>"), NULL, 16)}};
}

static void parse_record(const Specimen *specimen, const LimeRecord *record, Findings *findings) {
    static const struct {
        const char *type;
        void (*parse)(const char *text, Findings *findings);
        bool before_links, after_links;
    } PARSERS[] = {{"scidac-private-file-xml", parse_dimensions, true},
                   {"scidac-file-xml", parse_file_record, true},
                   {"scidac-private-record-xml", parse_field, true},
                   {"scidac-record-xml", parse_user_record, true},
                   {"ildg-format", parse_format, true},
                   {"ildg-data-lfn", parse_name, true, true},
                   {"scidac-checksum", parse_checksum, false, true},
                   {0}};
    const bool is_past_links = findings->header->offset;
    for (int i = 0; PARSERS[i].type; i++) {
        if (strcmp(record->type, PARSERS[i].type) != 0 ||
            !(is_past_links ? PARSERS[i].after_links : PARSERS[i].before_links))
            continue;
        char *text = lime_text(specimen, record);
        PARSERS[i].parse(text, findings);
        free(text);
    }
    if (!is_past_links &&
        (strcmp(record->type, "propagator-type") == 0 || strcmp(record->type, "source-type") == 0 ||
         strncmp(record->type, "etmc-", strlen("etmc-")) == 0))
        parse_type(record->type, "", findings); // tmLQCD's
}

// Takes the first field in the file, with its description before it and its checksum after it.
static bool scan(const Specimen *specimen, Findings *findings, Error *error) {
    GaugeHeader *header = findings->header;
    for (LimeRecord record = {0}; !header->has_checksum;) {
        if (!lime_next(specimen, &record, error))
            return false;
        const bool is_data = strcmp(record.type, "ildg-binary-data") == 0 ||
                             strcmp(record.type, "scidac-binary-data") == 0;
        if (!record.type[0] || (is_data && header->offset))
            break;
        if (is_data) {
            header->offset = record.offset;
            findings->length = record.length;
        }
        parse_record(specimen, &record, findings);
    }
    return true;
}

// Chroma calls every field "Lattice", so only the bytes of a site tell what it is. A complete
// record of whole sites is intact, unless ildg-format promises links.
static bool check_length(const Findings *findings, Error *error) {
    const GaugeHeader *header = findings->header;
    const int *size = header->size;
    const double reals = 8.0 * (double)findings->length / header->encoding.bits / size[0] /
                         size[1] / size[2] / size[3];
    if (header_check_length(header, findings->length, error))
        return true;
    const bool is_other_group = findings->colours > 1 && findings->colours != FOREIGN_COLOURS;
    if (findings->has_ildg_format || header->lacks_extents || is_other_group ||
        reals != floor(reals))
        return false;
    return FAIL(error, STATUS_FILE,
                "it holds %s, with %.0f real numbers a site, and not SU(3) links",
                reals == 288  ? "a quark propagator"
                : reals == 24 ? "a fermion field"
                : reals == 6  ? "a colour vector field"
                              : "some other field",
                reals);
}

static bool inspect(const Specimen *specimen, GaugeHeader *header, Error *error) {
    header->encoding = (Encoding){.big_endian = true, .rows = 3};
    memcpy(header->size, header->options.size, sizeof header->size);
    header->lacks_extents = true;
    Findings findings = {header};
    if (!scan(specimen, &findings, error))
        return false;
    if (findings.content)
        return FAIL(error, STATUS_FILE, "it holds %s, and not gauge links", findings.content);
    if (!header->offset)
        return FAIL(error, STATUS_FILE,
                    "not an ILDG gauge file: it lacks a valid ildg-binary-data record");
    if (!header->size[0])
        return header_ask_for_extents("it lacks a valid ildg-format record", error);
    if (header->encoding.bits != 32 && header->encoding.bits != 64) { // its length tells
        header->encoding.bits = 32;
        header->encoding.bits = header_check_length(header, findings.length, error) ? 32 : 64;
    }
    return check_length(&findings, error);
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
    TextBuilder labels;
    text_begin(&labels);
    labels_print(labels.stream, SPELT_XML, frame->record);
    lime_put_text(frame->head, "scidac-record-xml", 0,
                  XML "<info><creator>lqcd " LQCD_VERSION
                      "</creator>%s<plaquette>%.15g</plaquette></info>",
                  text_end(&labels), frame->record->plaquette);
    free(labels.bytes);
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
    const char *lfn = frame->record->labels.lfn;
    lime_put_text(frame->head, "ildg-data-lfn", 0, "%s", *lfn ? lfn : frame->name);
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
                                PACKED_READING,
                                .endings = {"ildg", "lime"},
                                .written_as = {64, .big_endian = true, .rows = 3},
                                .holds_label = true,
                                .holds_lfn = true,
                                .frame = frame,
                                .write = packed_write};
