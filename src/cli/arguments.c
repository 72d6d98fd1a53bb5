// The command line, and the help that describes it.
#include <getopt.h>

#include "base/memory.h"
#include "cli/command.h"

typedef struct {
    const char *name, *value, *help;
    unsigned flag; // 0 if every command takes it
} Option;

static const Option OPTIONS[] = {
    {"set", "KEY=VALUE", "override a key, as in --set 'quarks[0].kappa=0.15'; repeatable",
     TAKES_SET},
    {"dry-run", "", "check everything and print the resolved settings; needs no device",
     TAKES_DRY_RUN},
    {"json", "", "print the results as JSON", TAKES_JSON},
    {"help", "", "print this text", 0},
};

static bool takes(const Command *command, const Option *option) {
    return (command->takes & option->flag) == option->flag;
}

static bool take_option(Arguments *arguments, int code, const char *word, Error *error) {
    if (code == ':')
        return FAIL(error, STATUS_INPUT, "%s needs a value", word);
    if (code == '?')
        return optopt && word[1] != '-' ? FAIL(error, STATUS_INPUT, "unknown option -%c", optopt)
                                        : FAIL(error, STATUS_INPUT, "unknown option %s", word);
    if (code == 's')
        arguments->overrides[arguments->override_count++] = optarg;
    arguments->dry_run |= code == 'd';
    arguments->json |= code == 'j';
    arguments->help |= code == 'h';
    return true;
}

static bool parse(Arguments *arguments, const Command *command, int count, char **words,
                  Error *error) {
    struct option known[COUNT_OF(OPTIONS) + 1] = {0}, *next = known;
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++)
        if (takes(command, option))
            *next++ = (struct option){option->name, *option->value != 0, NULL, option->name[0]};
    for (int code; (code = getopt_long(count, words, ":h", known, NULL)) != -1;)
        if (!take_option(arguments, code, words[optind - 1], error))
            return false;
    if (command->takes & TAKES_FILE && optind < count)
        arguments->file = words[optind++];
    if (optind < count)
        return FAIL(error, STATUS_INPUT, "unexpected argument \"%s\"", words[optind]);
    return arguments->help || arguments->file || !(command->takes & TAKES_FILE) ||
           FAIL(error, STATUS_INPUT, "no input file was given");
}

bool arguments_parse(Arguments *arguments, const Command *command, int count, char **words,
                     Error *error) {
    *arguments = (Arguments){.overrides = allocate((size_t)count, sizeof(char *))};
    Error cause;
    return parse(arguments, command, count, words, &cause) ||
           FAIL(error, STATUS_INPUT, "%s; see lqcd %s --help", cause.text, command->name);
}

void command_print_help(const Command *command, FILE *stream) {
    fprintf(stream, "Usage: lqcd %s%s [options]\n%s.\n\nOptions:\n", command->name,
            command->takes & TAKES_FILE ? " FILE" : "", command->summary);
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++)
        if (takes(command, option))
            fprintf(stream, "  --%-7s %-9s  %s\n", option->name, option->value, option->help);
    if (command->keys) {
        fputs("\nKeys:\n", stream);
        schema_print_help(stream, command->keys);
    }
}
