// The command line, and the help that describes it.
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/command.h"

typedef struct {
    const char *name, *value, *help;
    unsigned flag; // 0 if every command takes it
    char code;     // for getopt; the name's first letter if 0
} Option;

static const Option OPTIONS[] = {
    {"set", "KEY=VALUE", "override a key, as in --set 'quarks[0].kappa=0.15'; repeatable",
     TAKES_SET},
    {"dry-run", "", "check everything, and print settings, memory and disk use; needs no device",
     TAKES_DRY_RUN},
    {"ranks", "N", "with --dry-run, plan for N ranks", TAKES_DRY_RUN},
    {"part", "I/N", "take every Nth configuration, from the Ith on", TAKES_PART},
    {"extents", "X,Y,Z,T", "the extents of a file that does not state them", TAKES_EXTENTS},
    {"no-verify", "", "use a gauge file whose checksum or plaquette is wrong", TAKES_NO_VERIFY},
    {"format", "NAME", "h5, ildg, lime, nersc, openqcd or milc, whatever OUT ends in", TAKES_FORMAT,
     'F'},
    {"label", "TEXT", "the ensemble's label, in place of that of IN", TAKES_FORMAT, 'L'},
    {"lfn", "NAME", "ILDG's logical file name, in place of that of IN", TAKES_FORMAT},
    {"force", "", "replace OUT if it exists", TAKES_FORCE},
    {"profile", "", "print each kernel's time and bandwidth at the end", TAKES_PROFILE, 'P'},
    {"json", "", "print the results as JSON", TAKES_JSON},
    {"help", "", "print this text", 0},
};

static bool takes(const Command *command, const Option *option) {
    return (command->takes & option->flag) == option->flag;
}

// Exactly `count` numbers from 1 to `limit`, with one of the separators between them.
static bool parse_numbers(char *text, const char *separators, int count, int limit, int *numbers) {
    for (int i = 0; i < count; i++) {
        if (i && !(*text && strchr(separators, *text++)))
            return false;
        const long number = strtol(text, &text, 10);
        if (number < 1 || number > limit)
            return false;
        numbers[i] = (int)number;
    }
    return !*text;
}

static bool take_part(Part *part, Error *error) {
    int numbers[2];
    if (!parse_numbers(optarg, "/", 2, MAX_PARTS, numbers) || numbers[0] > numbers[1])
        return FAIL(error, STATUS_INPUT, "--part needs I/N with I from 1 to N, not \"%s\"", optarg);
    *part = (Part){numbers[0] - 1, numbers[1]};
    return true;
}

static bool take_option(Arguments *arguments, int code, const char *word, Error *error) {
    if (code == ':')
        return FAIL(error, STATUS_INPUT, "%s needs a value", word);
    if (code == '?')
        return optopt && word[1] != '-' ? FAIL(error, STATUS_INPUT, "unknown option -%c", optopt)
                                        : FAIL(error, STATUS_INPUT, "unknown option %s", word);
    if (code == 'r' && !parse_numbers(optarg, "", 1, MAX_RANKS, &arguments->ranks))
        return FAIL(error, STATUS_INPUT, "--ranks needs a number from 1 to %d, not \"%s\"",
                    MAX_RANKS, optarg);
    if (code == 'e' && !parse_numbers(optarg, ",x", 4, MAX_EXTENT, arguments->gauge.size))
        return FAIL(error, STATUS_INPUT, "--extents needs four numbers, as in 4,4,4,8, not \"%s\"",
                    optarg);
    if (code == 's')
        arguments->overrides[arguments->override_count++] = optarg;
    arguments->format = code == 'F' ? optarg : arguments->format;
    arguments->label = code == 'L' ? optarg : arguments->label;
    arguments->lfn = code == 'l' ? optarg : arguments->lfn;
    arguments->dry_run |= code == 'd';
    arguments->gauge.unverified |= code == 'n';
    arguments->force |= code == 'f';
    arguments->profile |= code == 'P';
    arguments->json |= code == 'j';
    arguments->help |= code == 'h';
    return code != 'p' || take_part(&arguments->part, error);
}

static bool check_operands(const Arguments *arguments, Operands operands, Error *error) {
    const int wanted = !operands.usage ? 0 : strchr(operands.usage, ' ') ? 2 : 1;
    if (arguments->operand_count > wanted && !(wanted && strstr(operands.usage, "...")))
        return FAIL(error, STATUS_INPUT, "unexpected argument \"%s\"", arguments->operands[wanted]);
    return arguments->help || arguments->operand_count >= wanted ||
           FAIL(error, STATUS_INPUT, "no %s was given", operands.noun);
}

static bool parse(Arguments *arguments, const Command *command, int count, char **words,
                  Error *error) {
    struct option known[COUNT_OF(OPTIONS) + 1] = {0}, *next = known;
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++)
        if (takes(command, option))
            *next++ = (struct option){option->name, *option->value != 0, NULL,
                                      option->code ? option->code : option->name[0]};
    for (int code; (code = getopt_long(count, words, ":h", known, NULL)) != -1;)
        if (!take_option(arguments, code, words[optind - 1], error))
            return false;
    if (arguments->ranks && !arguments->dry_run)
        return FAIL(error, STATUS_INPUT, "--ranks is for --dry-run; mpirun or srun starts ranks");
    arguments->operands = words + optind;
    arguments->operand_count = count - optind;
    return check_operands(arguments, command->operands, error);
}

bool arguments_parse(Arguments *arguments, const Command *command, int count, char **words,
                     Error *error) {
    *arguments = (Arguments){.overrides = allocate((size_t)count, sizeof(char *)), .part = {0, 1}};
    Error cause;
    return parse(arguments, command, count, words, &cause) ||
           FAIL(error, STATUS_INPUT, "%s; see lqcd %s --help", cause.text, command->name);
}

void command_print_help(const Command *command, FILE *stream) {
    const char *operands = command->operands.usage;
    fprintf(stream, "Usage: lqcd %s%s%s [options]\n%s.\n\nOptions:\n", command->name,
            operands ? " " : "", operands ? operands : "", command->summary);
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++)
        if (takes(command, option))
            fprintf(stream, "  --%-9s %-9s  %s\n", option->name, option->value, option->help);
    if (command->keys) {
        fputs("\nKeys:\n", stream);
        Key *keys = measurements_keys(command->keys, command->use);
        schema_print_help(stream, keys);
        free(keys);
    }
}
