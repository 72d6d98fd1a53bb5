// Checking all of an HDF5 file's numbers against their checksums. Not collective.
#pragma once

#include "io/reader.h"

typedef enum { CHECKSUM_ABSENT, CHECKSUM_RIGHT, CHECKSUM_WRONG } ChecksumVerdict;

// Reads every array, in pieces. Damage is also a failure of the reader.
ChecksumVerdict reader_verify(Reader *reader);
