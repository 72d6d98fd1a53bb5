// Text to tree, mending what libconfig would get wrong without a word.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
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

static bool has_prefix(const char *token, const char *letters) {
    return token[0] == '0' && token[1] && strchr(letters, token[1]);
}

// libconfig wraps an integer without the suffix L to 32 bits, and clamps one beyond 64 bits. Its
// versions differ on leading zeros and on other bases. So it gets every integer in plain decimal.
static bool copy_token(FILE *out, const char *token, size_t length, Error *error) {
    if (has_prefix(token, "bBoOqQ"))
        return FAIL(error, STATUS_INPUT, "%.*s: integers must be decimal or hexadecimal",
                    (int)length, token);
    char *end = NULL;
    errno = 0;
    const bool is_number = isdigit((unsigned char)token[*token == '-' || *token == '+']);
    const long long value = is_number ? strtoll(token, &end, has_prefix(token, "xX") ? 16 : 10) : 0;
    if (!is_number || end + strspn(end, "L") != token + length) {
        fwrite(token, 1, length, out);
        return true;
    }
    if (errno == ERANGE)
        return FAIL(error, STATUS_INPUT, "%.*s does not fit in 63 bits", (int)length, token);
    fprintf(out, "%lld%s", value, *end == 'L' || value > INT32_MAX || value < INT32_MIN ? "L" : "");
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
        if (!check_token(text, length, &tally, error) || !copy_token(out, text, length, error))
            return false;
        for (const char *end = text + length; text < end; text++)
            *line += *text == '\n';
    }
    fputc('\n', out); // libconfig needs one to end a last comment
    return true;
}

// A key, or with a length of 0 the brace that opens its group.
typedef struct {
    const char *text;
    size_t length;
} Token;

static bool is_among(Token key, const Token *open, int count) {
    for (int i = count - 1; i >= 0 && open[i].length; i--)
        if (open[i].length == key.length && strncmp(open[i].text, key.text, key.length) == 0)
            return true;
    return false;
}

// The first key that its group already has. libconfig finds it too, but does not name it.
static Token repeated_key(const char *text) {
    Token *open = allocate(strlen(text), sizeof *open), word = {""};
    int count = 0;
    for (size_t length; *text && (length = token_length(text)); text += length) {
        const bool assigns = *text == '=' || *text == ':';
        if (assigns && is_among(word, open, count))
            break;
        if (assigns || *text == '{')
            open[count++] = assigns ? word : (Token){text};
        while (*text == '}' && count > 0 && open[--count].length)
            continue;
        if (isalpha((unsigned char)*text))
            word = (Token){text, length};
    }
    free(open);
    return word;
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
        if (strstr(message, "duplicate")) {
            const Token key = repeated_key(text);
            error_set(error, STATUS_INPUT, "duplicate setting: %.*s is given twice",
                      (int)key.length, key.text);
        }
    }
    free(mended);
    return ok;
}
