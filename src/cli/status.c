#include "cli/command.h"
#include "hmc/health.h"

static bool run(Invocation *invocation, Error *error) {
    const Arguments *arguments = &invocation->arguments;
    Report report = {invocation->log.stream, arguments->json};
    if (!health_report(invocation->comm, arguments->operands[0], &report, error))
        return false;
    if (arguments->json)
        log_line(&invocation->log, "%s", "");
    return true;
}

const Command STATUS_COMMAND = {
    "status",   "Show the progress and health of a run, also a live one",
    TAKES_JSON, NULL,
    run,        {"DIR", "run directory"}};
