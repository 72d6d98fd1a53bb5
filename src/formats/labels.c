// A configuration's labels and lineage in the text of a NERSC or ILDG header.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/private.h"

enum { ID, LABEL, SEQUENCE, TRAJECTORY, ENSEMBLE, REPLICA, SEED, THERMALISING };

// The first three XML elements are Grid's.
static const char *const KEYS[][2] = {{"ENSEMBLE_ID", "<ensemble_id>"},
                                      {"ENSEMBLE_LABEL", "<ensemble_label>"},
                                      {"SEQUENCE_NUMBER", "<sequence_number>"},
                                      {"LQCD_TRAJECTORY", "<lqcdTrajectory>"},
                                      {"LQCD_ENSEMBLE", "<lqcdEnsemble>"},
                                      {"LQCD_REPLICA", "<lqcdReplica>"},
                                      {"LQCD_SEED", "<lqcdSeed>"},
                                      {"LQCD_THERMALISING", "<lqcdThermalising>"}};

#define UNKNOWN "unknown"

typedef struct {
    Spelling spelling;
    FindValue *find;
    const char *text;
} Source;

static void parse_text(Source source, int key, char *into, size_t size) {
    copy_phrase(into, size, source.find(source.text, KEYS[key][source.spelling]),
                source.spelling == SPELT_XML ? "<" : "\r\n");
    if (strcmp(into, UNKNOWN) == 0)
        *into = '\0';
}

static bool parse_number(Source source, int key, int64_t *number) {
    const char *value = source.find(source.text, KEYS[key][source.spelling]);
    char *end = NULL;
    const int64_t parsed = strtoll(value, &end, 10);
    if (end != value)
        *number = parsed;
    return end != value;
}

void labels_parse(GaugeHeader *header, Spelling spelling, FindValue *find, const char *text) {
    const Source source = {spelling, find, text};
    GaugeLabels *labels = &header->labels;
    Lineage *lineage = &header->lineage;
    parse_text(source, ID, labels->ensemble_id, sizeof labels->ensemble_id);
    parse_text(source, LABEL, labels->ensemble_label, sizeof labels->ensemble_label);
    labels->has_sequence_number = parse_number(source, SEQUENCE, &labels->sequence_number);
    parse_number(source, TRAJECTORY, &header->trajectory);
    parse_text(source, ENSEMBLE, lineage->ensemble, sizeof lineage->ensemble);
    lineage->has_replica = parse_number(source, REPLICA, &lineage->replica);
    lineage->has_seed = parse_number(source, SEED, &lineage->seed);
    int64_t flag = 0;
    lineage->has_thermalising = parse_number(source, THERMALISING, &flag);
    lineage->is_thermalising = flag;
}

static void print_text(FILE *stream, Spelling spelling, int key, const char *value) {
    const char *name = KEYS[key][spelling];
    if (!*value)
        return;
    if (spelling == SPELT_NERSC) {
        fprintf(stream, "%s = %s\n", name, value);
        return;
    }
    fputs(name, stream);
    for (; *value; value++)
        fputc(strchr("<>&", *value) ? '_' : *value, stream);
    fprintf(stream, "</%s", name + 1);
}

static void print_number(FILE *stream, Spelling spelling, int key, bool is_known, int64_t value) {
    char digits[24] = "";
    if (is_known)
        snprintf(digits, sizeof digits, "%" PRId64, value);
    print_text(stream, spelling, key, digits);
}

void labels_print(FILE *stream, Spelling spelling, const GaugeRecord *record) {
    const GaugeLabels *labels = &record->labels;
    const Lineage *lineage = &record->provenance->lineage;
    const bool needs_all = spelling == SPELT_NERSC;
    const char *blank = needs_all ? UNKNOWN : "";
    const char *name = *lineage->ensemble ? lineage->ensemble : blank;
    const int64_t sequence =
        labels->has_sequence_number ? labels->sequence_number : record->trajectory;
    print_text(stream, spelling, ID, *labels->ensemble_id ? labels->ensemble_id : blank);
    print_text(stream, spelling, LABEL, *labels->ensemble_label ? labels->ensemble_label : name);
    print_number(stream, spelling, SEQUENCE, needs_all || sequence >= 0,
                 sequence < 0 ? 0 : sequence);
    print_number(stream, spelling, TRAJECTORY, true, record->trajectory);
    print_text(stream, spelling, ENSEMBLE, lineage->ensemble);
    print_number(stream, spelling, REPLICA, lineage->has_replica, lineage->replica);
    print_number(stream, spelling, SEED, lineage->has_seed, lineage->seed);
    print_number(stream, spelling, THERMALISING, lineage->has_thermalising,
                 lineage->is_thermalising);
}
