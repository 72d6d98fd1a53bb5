#include "io/heap.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/private.h"

// A heap is a header and then objects, each with a header of its own and padded to 8 bytes.
enum { HEADER_BYTES = 16 };

hid_t heap_reference_type(void) {
    return H5Tcreate(H5T_OPAQUE, sizeof(HeapReference));
}

static herr_t keep_bytes(hid_t from, hid_t to, H5T_cdata_t *state, size_t count, size_t stride,
                         size_t spare_stride, void *values, void *spare, hid_t transfer) {
    (void)count, (void)stride, (void)spare_stride, (void)values, (void)spare, (void)transfer;
    return state->command != H5T_CONV_INIT || H5Tget_size(from) == H5Tget_size(to) ? 0 : -1;
}

void heap_register_type(void) {
    const hid_t text = hdf5_text_type(), reference = heap_reference_type();
    H5Tregister(H5T_PERS_SOFT, "heap reference", text, reference, keep_bytes);
    H5Tclose(reference);
    H5Tclose(text);
}

static uint64_t little_endian(const uint8_t *bytes, int count) {
    uint64_t value = 0;
    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

static bool read_at(int file, uint64_t offset, void *bytes, size_t count) {
    return pread(file, bytes, count, (off_t)offset) == (ssize_t)count;
}

// The offset of an object's data, or 0. The index 0 marks the free space at the end.
static uint64_t find_object(int file, uint64_t file_bytes, uint64_t heap, uint64_t index) {
    uint8_t header[HEADER_BYTES];
    if (heap > file_bytes)
        return 0;
    for (uint64_t next = heap + HEADER_BYTES; read_at(file, next, header, sizeof header);) {
        const uint64_t own_index = little_endian(header, 2), size = little_endian(header + 8, 8);
        if (own_index == 0 || size > file_bytes)
            break;
        if (own_index == index)
            return next + HEADER_BYTES;
        next += HEADER_BYTES + (size + 7) / 8 * 8;
    }
    return 0;
}

char *heap_text(int file, uint64_t file_bytes, const HeapReference *reference) {
    const uint8_t *bytes = reference->bytes;
    const uint64_t length = little_endian(bytes, 4);
    const uint64_t offset =
        find_object(file, file_bytes, little_endian(bytes + 4, 8), little_endian(bytes + 12, 4));
    if (length > file_bytes || (length && !offset))
        return NULL;
    char *text = allocate(length + 1, 1);
    if (read_at(file, offset, text, length))
        return text;
    free(text);
    return NULL;
}
