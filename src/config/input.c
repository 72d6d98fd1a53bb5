// An input's life cycle, and messages that point into it.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "config/tree.h"

Input *input_parse(const char *name, const char *text, size_t size, Error *error) {
    if (strlen(text) != size) {
        error_set(error, STATUS_INPUT, "%s: not plain text; save it as UTF-8, not UTF-16", name);
        return NULL;
    }
    Input *input = allocate(1, sizeof *input);
    config_init(&input->config);
    input->name = input_own(input, text_format("%s", name));
    input->text = input_own(input, text_format("%s", text));
    int line = 0;
    if (tree_parse(&input->config, text, &line, error))
        return input;
    error_prefix(error, "%s:%d", name, line);
    input_destroy(input);
    return NULL;
}

void input_destroy(Input *input) {
    if (!input)
        return;
    config_destroy(&input->config);
    for (int i = 0; i < input->owned_count; i++)
        free(input->owned[i]);
    free(input->owned);
    free(input);
}

void input_address_user(Input *input, Log *log, const CommandKeys *commands) {
    input->log = log;
    input->commands = commands;
}

const char *input_text(const Input *input) {
    return input->text;
}

void *input_own(Input *input, void *memory) {
    input->owned = reallocate(input->owned, (size_t)input->owned_count + 1, sizeof(void *));
    input->owned[input->owned_count++] = memory;
    return memory;
}

static void print_path(FILE *stream, const config_setting_t *setting) {
    const config_setting_t *parent = config_setting_parent(setting);
    const bool nested = !config_setting_is_root(parent);
    if (nested)
        print_path(stream, parent);
    if (config_setting_name(setting))
        fprintf(stream, "%s%s", nested ? "." : "", config_setting_name(setting));
    else
        fprintf(stream, "[%d]", config_setting_index(setting));
}

// Where the user wrote a setting or, for a default, the nearest group around it.
static void print_origin(FILE *stream, const Input *input, const config_setting_t *setting) {
    for (; setting; setting = config_setting_parent(setting)) {
        if (config_setting_get_hook(setting)) {
            const int most = 200; // leaves the message room for the cause
            const char *assignment = config_setting_get_hook(setting);
            fprintf(stream, "--set %.*s%s", most, assignment,
                    (int)strlen(assignment) > most ? "..." : "");
            return;
        }
        if (config_setting_source_line(setting)) {
            fprintf(stream, "%s:%u", input->name, config_setting_source_line(setting));
            return;
        }
    }
    fputs(input->name, stream);
}

__attribute__((format(printf, 4, 0))) static void record(const Input *input,
                                                         const config_setting_t *setting,
                                                         Error *error, const char *format,
                                                         va_list arguments) {
    TextBuilder builder;
    text_begin(&builder);
    print_origin(builder.stream, input, setting);
    fputs(": ", builder.stream);
    if (setting && !config_setting_is_root(setting)) {
        print_path(builder.stream, setting);
        fputs(": ", builder.stream);
    }
    vfprintf(builder.stream, format, arguments);
    char *text = text_end(&builder);
    error_set(error, STATUS_INPUT, "%s", text);
    free(text);
}

bool tree_fault(const Input *input, const config_setting_t *setting, Error *error,
                const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(input, setting, error, format, arguments);
    va_end(arguments);
    return false;
}

void tree_notice(const Input *input, const config_setting_t *setting, const char *text) {
    Error message;
    tree_fault(input, setting, &message, "%s", text);
    if (input->log)
        log_notice(input->log, "%s", message.text);
}

const char *input_word(const Input *input, const char *path) {
    const char *word = NULL;
    config_lookup_string(&input->config, path, &word);
    return word;
}

bool input_has(const Input *input, const char *path) {
    return config_lookup(&input->config, path);
}

// The setting at `path` or, if that is absent, the nearest one around it.
static const config_setting_t *closest_setting(const Input *input, const char *path) {
    char *shortened = text_format("%s", path), *dot = NULL;
    const config_setting_t *setting = NULL;
    while (!(setting = config_lookup(&input->config, shortened)) && (dot = strrchr(shortened, '.')))
        *dot = '\0';
    free(shortened);
    return setting;
}

void input_refuse(const Input *input, const char *path, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(input, closest_setting(input, path), error, format, arguments);
    va_end(arguments);
}

void input_notice(const Input *input, const char *path, const char *text) {
    tree_notice(input, closest_setting(input, path), text);
}
