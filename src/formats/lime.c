#include "formats/lime.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/text.h"

enum { MAX_TEXT_BYTES = 1 << 16 };

typedef struct {
    char magic[4];
    uint16_t version, flags;
    uint64_t length;
    char type[128];
} Header;

_Static_assert(sizeof(Header) == 144, "the struct is the header as stored");

bool lime_next(const Specimen *specimen, LimeRecord *record, Error *error) {
    const uint64_t start = (record->offset + record->length + 7) / 8 * 8;
    const uint64_t size = specimen->length;
    *record = (LimeRecord){.offset = start + sizeof(Header)};
    if (start >= size)
        return true;
    Header header;
    if (!specimen_read(specimen, start, &header, sizeof header) ||
        memcmp(header.magic, LIME_MAGIC, sizeof header.magic) != 0 || !header.type[0])
        return FAIL(error, STATUS_FILE, "damaged: no LIME record at byte %" PRIu64, start);
    memcpy(record->type, header.type, sizeof header.type);
    record->length = be64toh(header.length);
    if (record->length > size - record->offset)
        return FAIL(error, STATUS_FILE,
                    "cut short: the record at byte %" PRIu64 " lacks %" PRIu64 " bytes", start,
                    record->length - (size - record->offset));
    return true;
}

char *lime_text(const Specimen *specimen, const LimeRecord *record) {
    const size_t length = MIN(record->length, MAX_TEXT_BYTES);
    char *text = allocate(length + 1, 1);
    specimen_read(specimen, record->offset, text, length);
    return text;
}

void lime_put_header(FILE *file, const char *type, unsigned flags, uint64_t length) {
    Header header = {{0}, htobe16(1), htobe16((uint16_t)flags), htobe64(length)};
    memcpy(header.magic, LIME_MAGIC, sizeof header.magic);
    snprintf(header.type, sizeof header.type, "%s", type);
    fwrite(&header, sizeof header, 1, file);
}

void lime_put_text(FILE *file, const char *type, unsigned flags, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    const size_t length = strlen(text) + (strncmp(type, "ildg-", strlen("ildg-")) != 0);
    lime_put_header(file, type, flags, length);
    fwrite(text, 1, length, file);
    fwrite((char[8]){0}, 1, (8 - length % 8) % 8, file);
    free(text);
}
