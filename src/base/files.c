#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/text.h"

enum { BLOCK_BYTES = 1 << 16 };

bool file_read(const char *path, size_t limit, char **bytes, size_t *size, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL_SYSTEM(error, "%s: cannot read", path);
    TextBuilder content;
    text_begin(&content);
    char block[BLOCK_BYTES];
    for (*size = 0; *size <= limit && !feof(file) && !ferror(file);)
        *size += fwrite(block, 1, fread(block, 1, sizeof block, file), content.stream);
    bool ok = !ferror(file) || FAIL_SYSTEM(error, "%s: cannot read", path);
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

bool file_read_if_there(const char *path, char **bytes, size_t *size, Error *error) {
    bool exists = false;
    *bytes = NULL;
    *size = 0;
    return file_exists(path, &exists, error) &&
           (!exists || file_read(path, SIZE_MAX, bytes, size, error));
}

static bool means_absent(int cause) {
    return cause == ENOENT || cause == ENOTDIR;
}

bool file_exists(const char *path, bool *exists, Error *error) {
    *exists = lstat(path, &(struct stat){0}) == 0;
    return *exists || means_absent(errno) || FAIL_SYSTEM(error, "%s: cannot read", path);
}

bool file_crc(const char *path, uint32_t *crc, Error *error) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FAIL_SYSTEM(error, "%s: cannot read", path);
    Bytef block[BLOCK_BYTES];
    ssize_t count = 0;
    for (*crc = 0; (count = read(file, block, sizeof block)) > 0;)
        *crc = (uint32_t)crc32_z(*crc, block, (size_t)count);
    const bool ok = count == 0 || FAIL_SYSTEM(error, "%s: cannot read", path);
    close(file);
    return ok;
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *file_parent(const char *path) {
    char *copy = text_format("%s", path), *parent = text_format("%s", dirname(copy));
    free(copy);
    return parent;
}

char *file_draft_path(const char *path) {
    const char *name = file_name(path);
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    return text_format("%.*s.%s.%08x-%ld.draft", (int)(name - path), path, name,
                       (unsigned)text_hash(HASH_START, host), (long)getpid());
}

char *file_draft_target(const char *name) {
    if (fnmatch(".?*.*-*.draft", name, 0) != 0)
        return NULL;
    const char *writer = memrchr(name, '.', strlen(name) - strlen(".draft"));
    return text_format("%.*s", (int)(writer - name - 1), name + 1);
}

bool file_write(const char *path, WriteMode mode, const void *bytes, size_t size, Error *error) {
    FILE *file = fopen(path, mode == WRITE_ANEW ? "wb" : "ab");
    if (!file)
        return FAIL_SYSTEM(error, "cannot write");
    const bool ok =
        (fwrite(bytes, 1, size, file) == size && fflush(file) == 0 && fsync(fileno(file)) == 0) ||
        FAIL_SYSTEM(error, "cannot write");
    return fclose(file) == 0 ? ok : ok && FAIL_SYSTEM(error, "cannot write");
}

static bool sync_path(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool synced = fsync(descriptor) == 0;
    return close(descriptor) == 0 && synced;
}

// Some file systems cannot sync a directory, which is no failure.
bool file_sync_name(const char *path, Error *error) {
    char *parent = file_parent(path);
    const bool ok = sync_path(parent) || (errno != EIO && errno != ENOSPC && errno != EDQUOT) ||
                    FAIL_SYSTEM(error, "%s: cannot write", path);
    free(parent);
    return ok;
}

bool file_publish(const char *draft, const char *path, Error *error) {
    if (sync_path(draft) && rename(draft, path) == 0)
        return file_sync_name(path, error);
    error_from_system(error, "%s: cannot write", path);
    unlink(draft);
    return false;
}

static int is_named(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

bool folder_list(const char *path, Names *names, Error *error) {
    *names = (Names){0};
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_named, NULL);
    if (count < 0)
        return means_absent(errno) || FAIL_SYSTEM(error, "%s: cannot read", path);
    *names = (Names){allocate((size_t)count, sizeof(char *)), count};
    for (int i = 0; i < count; i++) {
        names->items[i] = text_format("%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

void names_destroy(Names *names) {
    for (int i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (Names){0};
}

static bool is_folder(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = ENOTDIR;
    return S_ISDIR(status.st_mode);
}

// It looks first, since some file systems refuse mkdir of a directory that exists, and again after
// a refusal, since another job may have been quicker.
static bool create_with_parents(const char *path) {
    if (is_folder(path))
        return true;
    char *parent = errno == ENOENT ? file_parent(path) : NULL;
    const bool ok = parent && strcmp(parent, path) != 0 && create_with_parents(parent) &&
                    (mkdir(path, 0777) == 0 || (errno == EEXIST && is_folder(path)));
    free(parent);
    return ok;
}

bool folder_create(const char *path, Error *error) {
    return create_with_parents(path) || FAIL_SYSTEM(error, "%s: cannot create directory", path);
}

// The directory itself, or else the nearest one above it that exists. NULL, with errno, if
// something else is in the way. The caller frees it.
static char *nearest_folder(const char *path) {
    if (is_folder(path))
        return text_format("%s", path);
    char *parent = errno == ENOENT ? file_parent(path) : NULL;
    char *nearest = parent && strcmp(parent, path) != 0 ? nearest_folder(parent) : NULL;
    free(parent);
    return nearest;
}

// Permissions alone do not tell, as on a full or special file system, or for the superuser.
bool folder_check_writable(const char *path, Error *error) {
    char *folder = nearest_folder(path);
    char *probe = folder ? text_format("%s/.lqcd.XXXXXX", folder) : NULL;
    const int file = probe ? mkstemp(probe) : -1;
    const bool ok = file >= 0 || FAIL_SYSTEM(error, "%s: cannot write", path);
    if (ok) {
        close(file);
        unlink(probe);
    }
    free(probe);
    free(folder);
    return ok;
}

void folder_doubt_room(const char *path, double bytes, Log *log) {
    char *folder = nearest_folder(path);
    struct statvfs status;
    if (folder && statvfs(folder, &status) == 0) {
        const double free_bytes = (double)status.f_bavail * (double)status.f_frsize;
        if (bytes > free_bytes)
            log_notice(log, "%s: what is still to be written takes %s, and %s are free", path,
                       text_size(bytes).text, text_size(free_bytes).text);
    }
    free(folder);
}
