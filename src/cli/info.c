#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "formats/describe.h"

// The report is printed whole, so that notices do not break its lines.
static Status show_file(Invocation *invocation, const char *path, const char *sequel) {
    TextBuilder text;
    text_begin(&text);
    Report report = {text.stream, invocation->arguments.json};
    Error error = {0};
    report_text(&report, "file", path);
    const bool ok = describe_file(invocation->comm, path, &invocation->arguments.gauge, &report,
                                  &invocation->log, &error);
    if (ok || !error.may_be_sound || (access(path, F_OK) != 0 && errno == ENOENT))
        report_flag(&report, "sound", ok);
    else
        report_text(&report, "sound", NULL);
    if (report.json)
        report_text(&report, "error", ok ? NULL : error.text);
    report_end(&report);
    log_line(&invocation->log, "%s%s", text_end(&text), sequel);
    free(text.bytes);
    if (!ok)
        log_error(&invocation->log, &error);
    return ok ? STATUS_OK : error.status;
}

static bool run(Invocation *invocation, Error *error) {
    const Arguments *arguments = &invocation->arguments;
    Status status = STATUS_OK;
    if (arguments->json)
        log_line(&invocation->log, "{\"files\": [");
    for (int i = 0; i < arguments->operand_count; i++) {
        const bool comma = arguments->json && i + 1 < arguments->operand_count;
        const Status own = show_file(invocation, arguments->operands[i], comma ? "," : "");
        status = MAX(status, own);
    }
    if (arguments->json)
        log_line(&invocation->log, "]}");
    return status == STATUS_OK || FAIL_LOGGED(error, status);
}

const Command INFO_COMMAND = {
    .name = "info",
    .summary = "Show what files hold and where they came from, and verify them",
    .takes = TAKES_JSON | TAKES_EXTENTS,
    .run = run,
    .operands = {"FILE...", "file"},
};
