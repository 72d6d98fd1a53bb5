#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

char *text_vformat(const char *format, va_list arguments) {
    char *text = NULL;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_begin(TextBuilder *builder) {
    builder->stream = allocated(open_memstream(&builder->bytes, &builder->length));
}

char *text_end(TextBuilder *builder) {
    fclose(builder->stream);
    return allocated(builder->bytes);
}

void text_print_quoted(FILE *stream, const char *text) {
    fputc('"', stream);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fputc('\\', stream);
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, stream);
    }
    fputc('"', stream);
}

void text_print_json(FILE *stream, const char *text) {
    fputc('"', stream);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || iscntrl((unsigned char)*text))
            fprintf(stream, "\\u%04x", *text);
        else
            fputc(*text, stream);
    }
    fputc('"', stream);
}

void text_print_indented(FILE *stream, const char *text, int indent) {
    for (; *text; text++) {
        if (*text != '\n')
            fputc(iscntrl((unsigned char)*text) ? ' ' : *text, stream);
        else if (text[1])
            fprintf(stream, "\n%*s", indent, "");
    }
}

void text_print_duration(FILE *stream, double seconds) {
    const double whole = round(seconds);
    fprintf(stream, "%.0f:%02.0f:%02.0f", floor(whole / 3600), fmod(floor(whole / 60), 60),
            fmod(whole, 60));
}

SizeText text_size(double bytes) {
    const char *prefix = "kMGTPE";
    double scaled = bytes / 1000;
    for (; scaled >= 999.5 && prefix[1]; prefix++)
        scaled /= 1000;
    SizeText size;
    snprintf(size.text, sizeof size.text, "%.3g %cB (%.0f bytes)", scaled, *prefix, bytes);
    return size;
}

DirectionsText text_directions(const int values[4], const int size[4], const char *separator) {
    DirectionsText out = {0};
    for (size_t mu = 0, used = 0; mu < 4; mu++)
        if (size[mu] != 1)
            used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%d",
                                     used ? separator : "", values[mu]);
    return out;
}

size_t text_mark_length(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

int text_distance(const char *a, const char *b) {
    const int length = (int)strlen(b);
    int *row = allocate((size_t)length + 1, sizeof *row);
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            const bool differ = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            const int replaced = diagonal + differ;
            diagonal = row[j];
            row[j] = MIN(replaced, 1 + MIN(row[j], row[j - 1]));
        }
    }
    const int distance = row[length];
    free(row);
    return distance;
}

uint64_t text_hash(uint64_t hash, const char *text) {
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}
