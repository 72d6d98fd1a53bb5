#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "formats/host.h"

static bool check_target(const Invocation *invocation, const char *path, Error *error) {
    const bool is_free = !comm_is_root(invocation->comm) || invocation->arguments.force ||
                         access(path, F_OK) != 0 ||
                         FAIL(error, STATUS_FILE, "%s: exists already; --force replaces it", path);
    return gauge_file_check_ending(path, error) && comm_agree(invocation->comm, is_free, error);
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
    Invocation *invocation = context;
    const char *from = gauge->path, *to = invocation->arguments.operands[1];
    Log *log = &invocation->log;
    if (!gauge_file_judge(from, &gauge->header, &gauge->findings, log, error))
        return false;
    if (gauge_file_needs_projection(from, &gauge->header, &gauge->findings, log))
        links_project(&gauge->links);
    char *source = describe_source(from, &gauge->header);
    const Provenance provenance = {source, source, "none"};
    const GaugeRecord record = {gauge->header.trajectory, &provenance, .rectangle = NAN};
    const bool ok = gauge_file_export(to, record, &gauge->links, error);
    free(source);
    if (ok)
        log_line(log, "done: %s has the links of %s, with the plaquette %.12f", to, from,
                 gauge->findings.plaquette);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    const Arguments *arguments = &invocation->arguments;
    return check_target(invocation, arguments->operands[1], error) &&
           host_gauge_visit(invocation->comm, arguments->operands[0], &arguments->gauge, write_copy,
                            invocation, error);
}

const Command CONVERT_COMMAND = {
    "convert",
    "Write a gauge file as .h5, .ildg, .nersc, .openqcd or .milc, by OUT's ending",
    TAKES_EXTENTS | TAKES_NO_VERIFY | TAKES_FORCE,
    NULL,
    run,
    {"IN OUT", "pair of files"}};
