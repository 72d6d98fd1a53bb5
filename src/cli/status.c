#include "cli/command.h"
#include "run/health.h"

// One directory is one JSON object, and several are a list of them.
static bool report_all(Invocation *invocation, Error *error) {
    const Arguments *arguments = &invocation->arguments;
    FILE *stream = invocation->log.stream;
    const bool is_list = arguments->json && arguments->operand_count > 1;
    bool ok = true;
    fputs(is_list ? "{\"runs\": [\n" : "", stream);
    for (int i = 0; i < arguments->operand_count; i++) {
        Report report = {stream, arguments->json};
        fputs(i == 0 ? "" : is_list ? ",\n" : "\n", stream);
        if (health_report(arguments->operands[i], &report, error))
            continue;
        ok = false;
        if (is_list) {
            report_text(&report, "directory", arguments->operands[i]);
            report_text(&report, "error", error->text);
            report_end(&report);
        }
        fflush(stream);
        log_error(&invocation->log, error);
    }
    fputs(is_list ? "\n]}\n" : arguments->json && ok ? "\n" : "", stream);
    return ok || FAIL_LOGGED(error, STATUS_FILE);
}

static bool run(Invocation *invocation, Error *error) {
    return ON_ROOT(invocation->comm, report_all(invocation, error), error);
}

const Command STATUS_COMMAND = {
    .name = "status",
    .summary = "Show the progress and health of runs, also live ones",
    .takes = TAKES_JSON,
    .run = run,
    .operands = {"DIR...", "run directory"},
};
