#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/command.h"
#include "io/library.h"

static const Command *const COMMANDS[] = {&HMC_COMMAND,     &HEATBATH_COMMAND, &INVERT_COMMAND,
                                          &DEVICES_COMMAND, &SELFTEST_COMMAND, &BENCH_COMMAND};

static void print_overview(Log *log) {
    log_line(log, "Usage: lqcd COMMAND [FILE] [options]\n"
                  "Lattice QCD on OpenCL devices, alone or under mpirun or srun.\n\nCommands:");
    for (int i = 0; i < COUNT_OF(COMMANDS); i++)
        log_line(log, "  %-8s %s", COMMANDS[i]->name, COMMANDS[i]->summary);
    log_line(
        log,
        "\nlqcd COMMAND --help lists its options and input keys; lqcd --version, the version.\n"
        "Exit codes: 0 done, 2 bad input, 3 numerical failure, 4 bad data file, 5 no device.");
}

static bool run_command(Invocation *invocation, const Command *command, int count, char **words,
                        Error *error) {
    if (!arguments_parse(&invocation->arguments, command, count, words, error))
        return false;
    if (!invocation->arguments.help)
        return invocation_load_input(invocation, error) && command->run(invocation, error);
    if (invocation->log.stream)
        command_print_help(command, invocation->log.stream);
    return true;
}

static bool dispatch(Invocation *invocation, int count, char **words, Error *error) {
    if (count == 0)
        return FAIL(error, STATUS_INPUT, "no command was given; see lqcd --help");
    for (int i = 0; i < COUNT_OF(COMMANDS); i++)
        if (strcmp(words[0], COMMANDS[i]->name) == 0)
            return run_command(invocation, COMMANDS[i], count, words, error);
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        print_overview(&invocation->log);
    else if (strcmp(words[0], "--version") == 0)
        log_line(&invocation->log, "lqcd %s", LQCD_VERSION);
    else
        return FAIL(error, STATUS_INPUT, "unknown command \"%s\"; see lqcd --help", words[0]);
    return true;
}

int main(int count, char **words) {
    signal(SIGXFSZ, SIG_IGN); // a file size limit then fails a write as a full disk does
    hdf5_start();
    Comm *comm = comm_start();
    Invocation invocation = {comm, {comm_is_root(comm) ? stdout : NULL}};
    Error error = {0};
    const bool ok = dispatch(&invocation, count - 1, words + 1, &error);
    if (!ok)
        log_error(&invocation.log, &error);
    fflush(stdout);
    input_destroy(invocation.input);
    free(invocation.arguments.overrides);
    comm_finish(comm);
    return ok ? STATUS_OK : (int)error.status;
}
