#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/version.h"
#include "cli/command.h"
#include "device/builders.h"
#include "io/library.h"

static const Command *const COMMANDS[] = {
    &HMC_COMMAND,  &HEATBATH_COMMAND, &INVERT_COMMAND,  &MEASURE_COMMAND,  &STATUS_COMMAND,
    &INFO_COMMAND, &CONVERT_COMMAND,  &DEVICES_COMMAND, &SELFTEST_COMMAND, &BENCH_COMMAND};

static const Command *find_command(const char *name) {
    for (int i = 0; name && i < COUNT_OF(COMMANDS); i++)
        if (strcmp(name, COMMANDS[i]->name) == 0)
            return COMMANDS[i];
    return NULL;
}

static void print_overview(Log *log) {
    log_line(log, "Usage: lqcd COMMAND [FILE] [options]\n"
                  "Lattice QCD on OpenCL devices, alone or under mpirun or srun.\n\nCommands:");
    for (int i = 0; i < COUNT_OF(COMMANDS); i++)
        log_line(log, "  %-8s %s", COMMANDS[i]->name, COMMANDS[i]->summary);
    log_line(
        log,
        "\nlqcd COMMAND --help lists its options and input keys; lqcd --version, the version.\n"
        "Exit codes: 0 done or paused, 2 bad input, 3 numerical failure, 4 bad file, 5 no device.");
}

static bool run_command(Invocation *invocation, const Command *command, int count, char **words,
                        Error *error) {
    if (!arguments_parse(&invocation->arguments, command, count, words, error))
        return false;
    if (!invocation->arguments.help) {
        const char *path = command->takes & TAKES_INPUT ? invocation->arguments.operands[0] : NULL;
        return invocation_load_input(invocation, path, error) && command->run(invocation, error);
    }
    if (invocation->log.stream)
        command_print_help(command, invocation->log.stream);
    return true;
}

static bool run_no_command(Invocation *invocation, int count, char **words, Error *error) {
    if (count == 0)
        return FAIL(error, STATUS_INPUT, "no command was given; see lqcd --help");
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        print_overview(&invocation->log);
    else if (strcmp(words[0], "--version") == 0)
        log_line(&invocation->log, "lqcd %s", LQCD_VERSION);
    else
        return FAIL(error, STATUS_INPUT, "unknown command \"%s\"; see lqcd --help", words[0]);
    return true;
}

static CommandKeys *list_keys(void) {
    CommandKeys *all = allocate(COUNT_OF(COMMANDS) + 1, sizeof *all), *next = all;
    for (int i = 0; i < COUNT_OF(COMMANDS); i++)
        if (COMMANDS[i]->keys)
            *next++ = (CommandKeys){COMMANDS[i]->name,
                                    measurements_keys(COMMANDS[i]->keys, COMMANDS[i]->use)};
    return all;
}

static void free_keys(CommandKeys *all) {
    for (CommandKeys *own = all; own->command; own++)
        free(own->keys);
    free(all);
}

// Where the results are files, the text beside them does not decide the exit code.
static bool check_output(const Command *command, const Arguments *arguments, Error *error) {
    const bool writes_files = command && command->takes & (TAKES_SIGNALS | TAKES_FORMAT) &&
                              !arguments->dry_run && !arguments->help;
    return (fflush(stdout) == 0 && !ferror(stdout)) || writes_files ||
           FAIL(error, STATUS_FILE, "cannot write to standard output");
}

int main(int count, char **words) {
    if (count == 2 && strcmp(words[1], BUILDER_ARGUMENT) == 0) {
        builder_main();
        return STATUS_OK;
    }
    const double started = clock_seconds();
    const Command *command = find_command(words[1]);
    if (command && command->takes & TAKES_SIGNALS)
        pause_hold_signals();
    signal(SIGXFSZ, SIG_IGN); // a file size limit then fails a write as a full disk does
    hdf5_start();
    Comm *comm = comm_start();
    CommandKeys *keys = list_keys();
    Invocation invocation = {
        comm, {comm_is_root(comm) ? stdout : NULL, .last_line = started}, started, keys};
    Error error = {0};
    const bool ok = (command ? run_command(&invocation, command, count - 1, words + 1, &error)
                             : run_no_command(&invocation, count - 1, words + 1, &error)) &&
                    check_output(command, &invocation.arguments, &error);
    if (!ok)
        log_error(&invocation.log, &error);
    fflush(stdout);
    free_keys(keys);
    input_destroy(invocation.input);
    free(invocation.arguments.overrides);
    comm_finish(comm);
    return ok ? STATUS_OK : (int)error.status;
}
