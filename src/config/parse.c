// Text to tree, mending what libconfig would get wrong without a word.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "config/tree.h"

enum { MAX_NESTING = 32, MAX_ASSIGNMENTS = 20000 };

static size_t string_length(const char *text) {
    size_t i = 1;
    while (text[i] && text[i] != '"')
        i += text[i] == '\\' && text[i + 1] ? 2 : 1;
    return text[i] ? i + 1 : 0;
}

// The length of the string, comment, word or single character at `text`; 0 if it never ends.
static size_t token_length(const char *text) {
    if (*text == '"')
        return string_length(text);
    if (*text == '#' || strncmp(text, "//", 2) == 0)
        return strcspn(text, "\n");
    if (strncmp(text, "/*", 2) == 0) {
        const char *end = strstr(text + 2, "*/");
        return end ? (size_t)(end - text) + 2 : 0;
    }
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_+-.", text[length])))
        length++;
    return length ? length : 1;
}

// libconfig wraps an integer without the suffix L to 32 bits, and clamps one beyond 64 bits.
static bool widen_integer(FILE *out, const char *token, size_t length, Error *error) {
    if (!isdigit((unsigned char)token[*token == '-' || *token == '+']))
        return true;
    char *end = NULL;
    errno = 0;
    const bool hexadecimal = token[0] == '0' && tolower((unsigned char)token[1]) == 'x';
    const long long value = strtoll(token, &end, hexadecimal ? 16 : 10);
    if (end + strspn(end, "L") != token + length)
        return true;
    if (errno == ERANGE)
        return FAIL(error, STATUS_INPUT, "%.*s does not fit in 63 bits", (int)length, token);
    if (*end != 'L' && (value > INT32_MAX || value < INT32_MIN))
        fputc('L', out);
    return true;
}

typedef struct {
    int depth, assignments;
} Tally;

static bool check_token(const char *token, size_t length, Tally *tally, Error *error) {
    tally->depth += (strchr("{([", *token) != NULL) - (strchr("})]", *token) != NULL);
    tally->assignments += *token == '=' || *token == ':';
    if (length == 0)
        return FAIL(error, STATUS_INPUT, "this %s is never closed",
                    *token == '"' ? "string" : "comment");
    if (*token == '#' || strncmp(token, "//", 2) == 0) {
        const char *line_end = memchr(token, '\r', length);
        if (line_end && line_end + strspn(line_end, "\r \t") < token + length)
            return FAIL(error, STATUS_INPUT,
                        "a bare carriage return does not end this comment; save the file with "
                        "Unix or Windows line ends");
    }
    if (*token == '@')
        return FAIL(error, STATUS_INPUT,
                    "@include is not supported, since outputs store their whole input; "
                    "use --set for what varies");
    if (*token == '\'' || !isascii(*token))
        return FAIL(error, STATUS_INPUT,
                    "a character that is only allowed in strings and comments; "
                    "use plain double quotes, spaces and minus signs");
    if (tally->depth > MAX_NESTING)
        return FAIL(error, STATUS_INPUT, "more than %d nested brackets", MAX_NESTING);
    if (tally->assignments > MAX_ASSIGNMENTS)
        return FAIL(error, STATUS_INPUT, "more than %d keys", MAX_ASSIGNMENTS);
    return true;
}

static bool copy_mended(FILE *out, const char *text, int *line, Error *error) {
    Tally tally = {0};
    for (*line = 1; *text;) {
        const size_t length = token_length(text);
        fwrite(text, 1, length, out);
        if (!check_token(text, length, &tally, error) || !widen_integer(out, text, length, error))
            return false;
        for (const char *end = text + length; text < end; text++)
            *line += *text == '\n';
    }
    fputc('\n', out); // libconfig needs one to end a last comment
    return true;
}

static const char *advice(const char *message) {
    if (strstr(message, "mismatched element type"))
        return "; the values in [...] must be of one type, so give all numbers a decimal point "
               "or none, as in [0.0, 0.0, 0.0, 1.0]";
    if (strstr(message, "syntax error"))
        return "; look for text without double quotes, a decimal comma, or a missing = , or "
               "bracket";
    return "";
}

bool tree_parse(config_t *config, const char *text, int *line, Error *error) {
    text += text_mark_length(text);
    TextBuilder builder;
    text_begin(&builder);
    bool ok = copy_mended(builder.stream, text, line, error);
    char *mended = text_end(&builder);
    if (ok && !config_read_string(config, mended)) {
        const char *message = config_error_text(config);
        *line = config_error_line(config);
        ok = FAIL(error, STATUS_INPUT, "%s%s", message, advice(message));
    }
    free(mended);
    return ok;
}
