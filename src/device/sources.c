#include "device/sources.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void expand(FILE *out, const char *path, size_t path_length, bool *included);

static void expand_file(FILE *out, const SourceFile *file, bool *included) {
    static const char INCLUDE[] = "#include \"";
    fprintf(out, "#line 1 \"%s\"\n", file->path);
    const char *line = file->text;
    for (int number = 1; *line; number++) {
        const size_t length = strcspn(line, "\n");
        if (starts_with(line, INCLUDE)) {
            const char *path = line + strlen(INCLUDE);
            expand(out, path, strcspn(path, "\""), included);
            fprintf(out, "#line %d \"%s\"\n", number + 1, file->path);
        } else {
            fprintf(out, "%.*s\n", starts_with(line, "#pragma once") ? 0 : (int)length, line);
        }
        line += length + (line[length] == '\n');
    }
}

static void expand(FILE *out, const char *path, size_t path_length, bool *included) {
    for (int i = 0; EMBEDDED_SOURCES[i].path; i++) {
        const SourceFile *file = &EMBEDDED_SOURCES[i];
        if (strlen(file->path) != path_length || !starts_with(path, file->path))
            continue;
        if (!included[i]) {
            included[i] = true;
            expand_file(out, file, included);
        }
        return;
    }
    fprintf(out, "#error no kernel file %.*s\n", (int)path_length, path);
}

void sources_expand(FILE *out, const char *path) {
    size_t count = 0;
    while (EMBEDDED_SOURCES[count].path)
        count++;
    bool *included = allocate(count, sizeof *included);
    expand(out, path, strlen(path), included);
    free(included);
}
