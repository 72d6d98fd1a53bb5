#include "io/library.h"

#include "io/heap.h"

void hdf5_start(void) {
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    heap_register_type();
}
