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

// A damaged HDF5 file is left to the reader of gauge files.
static bool find_kind(const char *path, Kind *kind, Error *error) {
    bool is_hdf5 = false;
    if (!gauge_file_is_hdf5(path, &is_hdf5, error))
        return false;
    if (!is_hdf5)
        return true;
    Reader *reader = reader_open(path, NULL);
    char *format = reader_get_text(reader, "format");
    kind->is_own = format && strncmp(format, "lqcd ", strlen("lqcd ")) == 0;
    kind->is_gauge = kind->is_own && // the format's text has no checksum
                     (strcmp(format, GAUGE_FORMAT) == 0 ||
                      reader_get_numbers(reader, "trajectory", VALUE_LONG, &(int64_t){0}, 1));
    free(format);
    return reader_close(reader, error) || error_is_damage(error) || FAIL_WITHIN(error, "%s", path);
}

static void report_lineage(Report *report, Lineage lineage) {
    report_text(report, "ensemble", lineage.ensemble);
    report_number(report, "replica", lineage.has_replica ? (double)lineage.replica : NAN, 18);
    if (lineage.has_thermalising)
        report_flag(report, "thermalising", lineage.is_thermalising);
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
        report_lineage(report, reader_get_lineage(reader));
    }
    report_provenance(report, reader);
    const ChecksumVerdict verdict = kind.is_gauge ? CHECKSUM_ABSENT : reader_verify(reader);
    const bool ok = reader_close(reader, error);
    if (!kind.is_gauge && (ok || error_is_damage(error)))
        report_text(report, "checksum", VERDICTS[verdict]);
    return ok || FAIL_WITHIN(error, "%s", path);
}

static void report_gauge(Report *report, const HostGauge *gauge) {
    const GaugeHeader *header = &gauge->header;
    report_text(report, "format", gauge_format_name(header));
    report_extents(report, "extents", header->size);
    report_text(report, "time_boundary", TIME_BOUNDARIES[header->is_open]);
    report_number(report, "colours", header->colours, 2);
    report_number(report, "bits", header->encoding.bits, 2);
    report_number(report, "trajectory", header->trajectory < 0 ? NAN : (double)header->trajectory,
                  17);
    report_lineage(report, header->lineage);
    report_number(report, "sequence_number",
                  header->labels.has_sequence_number ? (double)header->labels.sequence_number : NAN,
                  17);
    report_text(report, "label", header->labels.ensemble_label);
    report_text(report, "lfn", header->labels.lfn);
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
    if (!gauge_file_has_given_extents(gauge->path, &gauge->header, error))
        log_notice(outlets->log, "%s", error->text);
    return gauge_file_judge(gauge->path, &gauge->header, &gauge->findings, outlets->log, error);
}

bool describe_file(const Comm *comm, const char *path, const GaugeOptions *options, Report *report,
                   Log *log, Error *error) {
    Kind kind = {0};
    if (!ON_ROOT(comm, find_kind(path, &kind, error), error))
        return false;
    comm_broadcast(comm, &kind, sizeof kind);
    if ((kind.is_gauge || !kind.is_own) &&
        !host_gauge_visit(comm, path, options, describe_gauge, &(Outlets){report, log}, error))
        return false;
    return !kind.is_own || ON_ROOT(comm, describe_own(path, kind, report, error), error);
}
