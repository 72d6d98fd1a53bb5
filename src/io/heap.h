// Private to src/io: the text of a variable-length attribute. HDF5 keeps it in a heap that has no
// checksum, and hangs or crashes if one bit of that is wrong, so this reads the heap itself.
#pragma once

#include <hdf5.h>
#include <stdint.h>

// As the attribute stores it: the text's length, the address of a heap, and an index within that.
typedef struct {
    uint8_t bytes[16];
} HeapReference;

// Reading an attribute as this type gives a HeapReference. The caller closes it.
hid_t heap_reference_type(void);

// Part of hdf5_start.
void heap_register_type(void);

// Reads from a descriptor. NULL if the heap is damaged, or with errno if it cannot be read.
// The caller frees it.
char *heap_text(int file, uint64_t file_bytes, const HeapReference *reference);
