#include "formats/describe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "formats/host.h"

static const char *const VERDICTS[] = {"absent", "ok", "wrong"};

// Whether this program wrote the file, and then whether it holds links.
typedef struct {
    bool is_own, is_gauge;
} Kind;

static Kind kind_of(const Comm *comm, const char *path) {
    Kind kind = {0};
    if (comm_is_root(comm) && gauge_file_is_hdf5(path)) {
        Reader *reader = reader_open(path, NULL);
        char *format = reader_get_text(reader, "format");
        kind.is_own = format && strncmp(format, "lqcd ", strlen("lqcd ")) == 0;
        kind.is_gauge = format && strcmp(format, GAUGE_FORMAT) == 0;
        free(format);
        reader_close(reader, &(Error){0});
    }
    comm_broadcast(comm, &kind, sizeof kind);
    return kind;
}

static void report_provenance(Report *report, Reader *reader) {
    static const char *const NAMES[] = {"program_version", "device", "configuration"};
    int version = 0;
    if (reader_get_numbers(reader, "format_version", VALUE_INT, &version, 1))
        report_number(report, "format_version", version, 10);
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        char *text = reader_get_text(reader, NAMES[i]);
        report_text(report, NAMES[i], text);
        free(text);
    }
    char *settings = reader_get_settings(reader);
    report_text(report, "settings", settings);
    free(settings);
}

static bool describe_own(const char *path, Kind kind, Report *report, Error *error) {
    Reader *reader = reader_open(path, NULL);
    if (!kind.is_gauge) {
        char *format = reader_get_text(reader, "format");
        report_text(report, "format", format);
        free(format);
    }
    report_provenance(report, reader);
    if (!kind.is_gauge)
        report_text(report, "checksum", VERDICTS[reader_verify(reader)]);
    return reader_close(reader, error) || FAIL_WITHIN(error, "%s", path);
}

static void report_gauge(Report *report, const HostGauge *gauge) {
    const GaugeHeader *header = &gauge->header;
    report_text(report, "format", gauge_format_name(header));
    report_extents(report, "extents", header->size);
    report_number(report, "colours", header->colours, 2);
    report_number(report, "bits", header->encoding.bits, 2);
    report_number(report, "trajectory", header->trajectory < 0 ? NAN : (double)header->trajectory,
                  17);
    report_text(report, "origin", header->origin);
    report_text(report, "checksum", VERDICTS[gauge_checksum_verdict(header, &gauge->findings)]);
    report_number(report, "plaquette", gauge->findings.plaquette, 15);
    report_number(report, "stored_plaquette", header->plaquette, 15);
    report_number(report, "distance_from_group", gauge->findings.distance_from_group, 2);
}

typedef struct {
    Report *report;
    Log *log;
} Outlets;

static bool describe_gauge(HostGauge *gauge, void *context, Error *error) {
    const Outlets *outlets = context;
    report_gauge(outlets->report, gauge);
    return gauge_file_judge(gauge->path, &gauge->header, &gauge->findings, outlets->log, error);
}

bool describe_file(const Comm *comm, const char *path, const GaugeOptions *options, Report *report,
                   Log *log, Error *error) {
    const Kind kind = kind_of(comm, path);
    if ((kind.is_gauge || !kind.is_own) &&
        !host_gauge_visit(comm, path, options, describe_gauge, &(Outlets){report, log}, error))
        return false;
    return !kind.is_own ||
           comm_agree(comm, !comm_is_root(comm) || describe_own(path, kind, report, error), error);
}
