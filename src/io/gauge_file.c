#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "io/gauge_format.h"

static const GaugeFormat *const FORMATS[] = {&HDF5_GAUGE, &ILDG_GAUGE};

static bool recognise(const char *path, int *format, Error *error) {
    FILE *file = fopen(path, "rb");
    char start[16] = "";
    const size_t length = file ? fread(start, 1, sizeof start, file) : 0;
    const int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (length == 0)
        return FAIL(error, STATUS_FILE, "cannot read: %s", cause ? strerror(cause) : "it is empty");
    for (*format = 0; *format < COUNT_OF(FORMATS); ++*format)
        if (memcmp(start, FORMATS[*format]->magic, strlen(FORMATS[*format]->magic)) == 0)
            return true;
    return FAIL(error, STATUS_FILE, "not a gauge file in a known format (HDF5 or ILDG)");
}

static bool check_extents(const GaugeHeader *header, Error *error) {
    for (int mu = 0; mu < 4; mu++)
        if (header->size[mu] < 2 || header->size[mu] > MAX_EXTENT || header->size[mu] % 2)
            return FAIL(error, STATUS_FILE,
                        "its extent in %c is %d, and must be even and between 2 and %d", "xyzt"[mu],
                        header -> size[mu], MAX_EXTENT);
    return true;
}

bool gauge_file_inspect(const char *path, GaugeHeader *header, Error *error) {
    *header = (GaugeHeader){.trajectory = -1};
    const bool ok = recognise(path, &header->format, error) &&
                    FORMATS[header->format]->inspect(path, header, error) &&
                    check_extents(header, error);
    return ok || FAIL_WITHIN(error, "%s", path);
}

bool gauge_file_read(const Comm *comm, const Lattice *lattice, const char *path,
                     const GaugeHeader *header, double complex *links, Error *error) {
    Checksum found = {0};
    if (!FORMATS[header->format]->read(comm, lattice, path, header, links, &found, error))
        return FAIL_WITHIN(error, "%s", path);
    const uint32_t *stated = header->checksum.sums;
    if (header->has_checksum && memcmp(found.sums, stated, sizeof found.sums) != 0)
        return FAIL(error, STATUS_FILE,
                    "%s: damaged: the links have the checksum %08x %08x, not the stored %08x %08x",
                    path, found.sums[0], found.sums[1], stated[0], stated[1]);
    return true;
}
