#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static bool fail_with_errno(Error *error, const char *verb, const char *path) {
    return FAIL(error, STATUS_FILE, "%s: cannot %s: %s", path, verb, strerror(errno));
}

bool file_read(const char *path, size_t limit, char **bytes, size_t *size, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail_with_errno(error, "read", path);
    TextBuilder content;
    text_begin(&content);
    char block[BUFSIZ];
    size_t count = 0;
    for (*size = 0; *size <= limit && (count = fread(block, 1, sizeof block, file)); *size += count)
        fwrite(block, 1, count, content.stream);
    bool ok = !ferror(file) || fail_with_errno(error, "read", path);
    if (ok && *size > limit)
        ok = FAIL(error, STATUS_FILE, "%s: larger than the limit of %zu bytes", path, limit);
    fclose(file);
    *bytes = text_end(&content);
    if (!ok) {
        free(*bytes);
        *bytes = NULL;
    }
    return ok;
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *file_draft_path(const char *path) {
    const char *name = file_name(path);
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    return text_format("%.*s.%s.%08x-%ld.draft", (int)(name - path), path, name,
                       (unsigned)text_hash(HASH_START, host), (long)getpid());
}

static bool sync_path(const char *path) {
    const int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    const bool synced = fsync(descriptor) == 0;
    return close(descriptor) == 0 && synced;
}

bool file_publish(const char *draft, const char *path, Error *error) {
    if (!sync_path(draft) || rename(draft, path) != 0) {
        fail_with_errno(error, "write", path);
        unlink(draft);
        return false;
    }
    // Makes the new name durable. Some file systems cannot sync a directory, which is no failure.
    char *directory = text_format("%.*s.", (int)(file_name(path) - path), path);
    sync_path(directory);
    free(directory);
    return true;
}

bool file_replace(const char *path, const void *bytes, size_t size, Error *error) {
    char *draft = file_draft_path(path);
    FILE *file = fopen(draft, "wb");
    bool ok = file && fwrite(bytes, 1, size, file) == size;
    ok = file && fclose(file) == 0 && ok;
    if (ok) {
        ok = file_publish(draft, path, error);
    } else {
        fail_with_errno(error, "write", path);
        unlink(draft);
    }
    free(draft);
    return ok;
}

void directory_remove_drafts(const char *directory, const char *stem) {
    DIR *entries = opendir(directory);
    if (!entries)
        return;
    char *pattern = text_format(".%s*.draft*", stem);
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (fnmatch(pattern, entry->d_name, 0) == 0)
            unlinkat(dirfd(entries), entry->d_name, 0);
    free(pattern);
    closedir(entries);
}

bool directory_create(const char *path, Error *error) {
    char *partial = text_format("%s/", path);
    bool ok = true;
    for (char *slash = partial; ok && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        ok = mkdir(partial, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    // With its trailing slash, the name resolves only if it is a directory.
    ok = (ok && access(partial, X_OK) == 0) || fail_with_errno(error, "create directory", path);
    free(partial);
    return ok;
}
