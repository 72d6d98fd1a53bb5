#include "io/private.h"

#include <stdbool.h>

hid_t hdf5_access(void) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_sec2(access);
    H5Pset_file_locking(access, false, true);
    return access;
}

static hid_t complex_type(void) {
    const hid_t type = H5Tcreate(H5T_COMPOUND, 2 * sizeof(double));
    H5Tinsert(type, "r", 0, H5T_NATIVE_DOUBLE);
    H5Tinsert(type, "i", sizeof(double), H5T_NATIVE_DOUBLE);
    return type;
}

hid_t hdf5_type(ValueType type) {
    const hid_t native[] = {H5T_NATIVE_INT8, H5T_NATIVE_INT, H5T_NATIVE_INT64, H5T_NATIVE_UINT32,
                            H5T_NATIVE_DOUBLE};
    return type == VALUE_COMPLEX ? complex_type() : H5Tcopy(native[type]);
}

hid_t hdf5_text_type(void) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}
