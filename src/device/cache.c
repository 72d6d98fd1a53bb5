#include "device/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/directory.h"
#include "base/memory.h"
#include "base/text.h"

enum { MAX_ENTRY_BYTES = 1 << 28 };

// Follows the bytes of an entry. Drivers crash on damaged binaries, so none may reach them.
typedef struct {
    uint64_t key, size, crc;
} Seal;

static Seal seal_of(uint64_t key, const unsigned char *bytes, size_t size) {
    return (Seal){key, size, crc32_z(0, bytes, size)};
}

static char *cache_directory(void) {
    static const char *const PLACES[][2] = {
        {"LQCD_CACHE", ""}, {"XDG_CACHE_HOME", "/lqcd"}, {"HOME", "/.cache/lqcd"}};
    for (int i = 0; i < COUNT_OF(PLACES); i++) {
        const char *base = getenv(PLACES[i][0]);
        if (base && *base)
            return text_format("%s%s", base, PLACES[i][1]);
    }
    return NULL;
}

static char *entry_path(const char *directory, uint64_t key) {
    return text_format("%s/%016" PRIx64 ".bin", directory, key);
}

static bool is_sealed(uint64_t key, const char *entry, size_t entry_size) {
    if (entry_size <= sizeof(Seal))
        return false;
    const size_t size = entry_size - sizeof(Seal);
    const Seal expected = seal_of(key, (const unsigned char *)entry, size);
    return memcmp(entry + size, &expected, sizeof expected) == 0;
}

unsigned char *cache_load(uint64_t key, size_t *size) {
    char *directory = cache_directory();
    if (!directory)
        return NULL;
    char *path = entry_path(directory, key), *entry = NULL;
    Error ignored;
    if (file_read(path, MAX_ENTRY_BYTES, &entry, size, &ignored) && is_sealed(key, entry, *size)) {
        *size -= sizeof(Seal);
    } else {
        free(entry);
        entry = NULL;
    }
    free(path);
    free(directory);
    return (unsigned char *)entry;
}

void cache_store(uint64_t key, const unsigned char *bytes, size_t size) {
    char *directory = cache_directory();
    Error ignored;
    if (directory && folder_create(directory, &ignored)) {
        const Seal seal = seal_of(key, bytes, size);
        char *path = entry_path(directory, key), *entry = allocate(size + sizeof seal, 1);
        memcpy(entry, bytes, size);
        memcpy(entry + size, &seal, sizeof seal);
        target_write((Target){.path = path}, entry, size + sizeof seal, &ignored);
        free(entry);
        free(path);
    }
    free(directory);
}

bool cache_is_writable(void) {
    char *directory = cache_directory();
    const bool is_writable = directory && folder_check_writable(directory, &(Error){0});
    free(directory);
    return is_writable;
}
