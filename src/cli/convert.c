#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "campaign/ensemble.h"
#include "cli/command.h"
#include "formats/host.h"

typedef struct {
    Invocation *invocation;
    const GaugeFormat *format;
    Target target;
    GaugeHeader header; // with its lineage, and the labels that the user gave
    char *couplings;
} Conversion;

// A header must be able to hold it.
static bool take_label(const char *option, const char *given, char *label, size_t size,
                       Error *error) {
    if (!given)
        return true;
    for (const char *c = given; *c; c++)
        if (!isprint((unsigned char)*c) || (strchr("<>&", *c) && strcmp(option, "label") == 0))
            return FAIL(error, STATUS_INPUT,
                        "--%s must be printable ASCII, and a label must not have <, > or &",
                        option);
    return (*given && (size_t)snprintf(label, size, "%s", given) < size) ||
           FAIL(error, STATUS_INPUT, "--%s must have from 1 to %zu characters", option, size - 1);
}

static bool inspect_source(Conversion *conversion, Error *error) {
    const Arguments *arguments = &conversion->invocation->arguments;
    const char *path = arguments->operands[0];
    GaugeHeader *header = &conversion->header;
    GaugeLabels *labels = &header->labels;
    return gauge_format_check_labels(conversion->format, arguments->label, arguments->lfn, error) &&
           gauge_file_inspect(path, &arguments->gauge, header, error) &&
           gauge_file_has_given_extents(path, header, error) &&
           ensemble_of_file(path, header, &conversion->couplings, error) &&
           take_label("label", arguments->label, labels->ensemble_label,
                      sizeof labels->ensemble_label, error) &&
           take_label("lfn", arguments->lfn, labels->lfn, sizeof labels->lfn, error);
}

// For fnmatch. The caller frees it.
static char *escaped(const char *name) {
    TextBuilder pattern;
    text_begin(&pattern);
    for (; *name; name++)
        fprintf(pattern.stream, "\\%c", *name);
    return text_end(&pattern);
}

// Makes this the only job that writes the target, and removes the drafts that killed ones left.
static bool claim_target(Target target, Log *log, Error *error) {
    char *parent = file_parent(target.path), *pattern = escaped(file_name(target.path));
    char *lock = text_format("%s/.%s.lock", parent, file_name(target.path));
    const LockOutcome outcome = directory_open(target.directory, parent, log, error)
                                    ? directory_lock(target.directory, lock, "", error)
                                    : LOCK_FAILED;
    bool exists = false;
    bool ok = outcome != LOCK_FAILED &&
              (outcome != LOCK_BUSY ||
               FAIL(error, STATUS_FILE, "%s: another job is writing it", target.path));
    if (ok)
        directory_remove_drafts(target.directory, parent, pattern);
    ok = ok && file_exists(target.path, &exists, error) &&
         (!exists || target.supersedes ||
          FAIL(error, STATUS_FILE, "%s: exists already; --force replaces it", target.path));
    free(lock);
    free(pattern);
    free(parent);
    return ok;
}

// What takes the place of a run's settings. The caller frees it.
static char *describe_source(const char *path, const GaugeHeader *header) {
    const char *const values[][2] = {
        {"source", path}, {"source_format", gauge_format_name(header)}, {"origin", header->origin}};
    TextBuilder text;
    text_begin(&text);
    for (int i = 0; i < 3; i++) {
        fprintf(text.stream, "%s = ", values[i][0]);
        text_print_quoted(text.stream, values[i][1]);
        fputs(";\n", text.stream);
    }
    return text_end(&text);
}

static bool write_copy(HostGauge *gauge, void *context, Error *error) {
    const Conversion *conversion = context;
    const GaugeHeader *header = &conversion->header;
    const char *from = gauge->path, *to = conversion->target.path;
    Log *log = &conversion->invocation->log;
    if (!gauge_file_judge(from, &gauge->header, &gauge->findings, log, error))
        return false;
    if (gauge_file_needs_projection(from, &gauge->header, &gauge->findings, log))
        links_project(&gauge->links);
    char *source = describe_source(from, &gauge->header);
    const Provenance provenance = {source, source, "none", header->lineage, conversion->couplings};
    const GaugeRecord record = {header->trajectory, &provenance, .rectangle = NAN,
                                .labels = header->labels};
    const bool ok =
        gauge_file_export(conversion->format, conversion->target, record, &gauge->links, error);
    free(source);
    if (ok)
        log_line(log, "done: %s has the links of %s, with the plaquette %.12f", to, from,
                 gauge->findings.plaquette);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    const Arguments *arguments = &invocation->arguments;
    const Comm *comm = invocation->comm;
    Directory directory = {0};
    Conversion conversion = {
        invocation,
        gauge_format_to_write(arguments->format, arguments->operands[1], error),
        {&directory, arguments->operands[1], .supersedes = arguments->force}};
    bool ok =
        conversion.format && ON_ROOT(comm,
                                     claim_target(conversion.target, &invocation->log, error) &&
                                         inspect_source(&conversion, error),
                                     error);
    comm_broadcast(comm, &conversion.header, sizeof conversion.header);
    ok = ok && host_gauge_visit(comm, arguments->operands[0], &arguments->gauge, write_copy,
                                &conversion, error);
    lock_remove(&directory.lock);
    directory_close(&directory);
    free(conversion.couplings);
    return ok;
}

const Command CONVERT_COMMAND = {
    .name = "convert",
    .summary =
        "Write a gauge file as .h5, .ildg, .lime, .nersc, .openqcd or .milc, by OUT's ending",
    .takes = TAKES_EXTENTS | TAKES_NO_VERIFY | TAKES_FORCE | TAKES_FORMAT,
    .run = run,
    .operands = {"IN OUT", "pair of files"},
};
