// Private to src/io: what reading and writing HDF5 share.
#pragma once

#include <hdf5.h>

#include "io/array.h"

// File access properties. They take no locks, which some file systems lack and which no file
// needs, since none is written under its final name.
hid_t hdf5_access(void);

// The caller closes these types.
hid_t hdf5_type(ValueType type);
hid_t hdf5_text_type(void);
