#include "io/seal.h"

#include <endian.h>

#include "base/files.h"

// The CRC-32 of any bytes that end with the little-endian CRC-32 of the others.
static const uint32_t RESIDUE = 0x2144df1c;

bool seal_append(const char *path, Error *error) {
    uint32_t crc = 0;
    return file_crc(path, &crc, error) &&
           file_write(path, WRITE_AT_END, &(uint32_t){htole32(crc)}, sizeof crc, error);
}

bool seal_check(const char *path, bool *holds, Error *error) {
    uint32_t crc = 0;
    const bool ok = file_crc(path, &crc, error);
    *holds = ok && crc == RESIDUE;
    return ok;
}
