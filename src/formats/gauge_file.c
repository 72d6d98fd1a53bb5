// Recognising and reading a file.
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "formats/private.h"

const GaugeFormat *const GAUGE_FORMATS[] = {&HDF5_GAUGE,    &ILDG_GAUGE, &NERSC_GAUGE, &MILC_GAUGE,
                                            &OPENQCD_GAUGE, &TEXT_GAUGE, NULL};

const char *gauge_format_name(const GaugeHeader *header) {
    return GAUGE_FORMATS[header->format]->name;
}

static bool open_specimen(Specimen *specimen, Error *error) {
    struct stat status;
    if (stat(specimen->path, &status) != 0)
        return FAIL(error, STATUS_FILE, "cannot read: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, STATUS_FILE, "cannot read: %s",
                    S_ISDIR(status.st_mode) ? strerror(EISDIR) : "it is not a regular file");
    specimen->length = (uint64_t)status.st_size;
    specimen->file = fopen(specimen->path, "rb");
    return (specimen->file && fread(specimen->start, 1, SPECIMEN_BYTES, specimen->file) > 0) ||
           FAIL(error, STATUS_FILE, "cannot read: %s",
                specimen->file && !specimen->length ? "it is empty" : strerror(errno));
}

static void close_specimen(Specimen *specimen) {
    if (specimen->file)
        fclose(specimen->file);
    free(specimen);
}

bool gauge_file_is_hdf5(const char *path) {
    Specimen *specimen = allocate(1, sizeof *specimen);
    specimen->path = path;
    const bool is_hdf5 = open_specimen(specimen, &(Error){0}) && HDF5_GAUGE.recognise(specimen);
    close_specimen(specimen);
    return is_hdf5;
}

static bool recognise(const Specimen *specimen, int *format, Error *error) {
    for (int i = 0; GAUGE_FORMATS[i]; i++) {
        if (GAUGE_FORMATS[i]->recognise(specimen)) {
            *format = i;
            return true;
        }
    }
    return FAIL(error, STATUS_FILE,
                "not a gauge file in a known format (HDF5, ILDG, SciDAC, NERSC, MILC, openQCD or "
                "Bridge++ text)");
}

static bool check_extents(const int size[4], Error *error) {
    for (int mu = 0; mu < 4; mu++)
        if (size[mu] < 2 || size[mu] > MAX_EXTENT || size[mu] % 2)
            return FAIL(error, STATUS_FILE,
                        "its extent in %c is %d, and must be even and between 2 and %d", "xyzt"[mu],
                        size[mu], MAX_EXTENT);
    return true;
}

bool gauge_file_inspect(const char *path, const GaugeOptions *options, GaugeHeader *header,
                        Error *error) {
    *header =
        (GaugeHeader){*options, .colours = FOREIGN_COLOURS, .trajectory = -1, .plaquette = NAN};
    Specimen *specimen = allocate(1, sizeof *specimen);
    specimen->path = path;
    const bool ok = open_specimen(specimen, error) && recognise(specimen, &header->format, error) &&
                    GAUGE_FORMATS[header->format]->inspect(specimen, header, error) &&
                    check_extents(header->size, error);
    close_specimen(specimen);
    return ok || FAIL_WITHIN(error, "%s", path);
}

bool gauge_file_inspect_together(const Comm *comm, const char *path, const GaugeOptions *options,
                                 GaugeHeader *header, Error *error) {
    const bool ok = !comm_is_root(comm) || gauge_file_inspect(path, options, header, error);
    comm_broadcast(comm, header, sizeof *header);
    return comm_agree(comm, ok, error);
}

bool gauge_file_read(Links *links, const char *path, const GaugeHeader *header,
                     GaugeFindings *findings, Error *error) {
    const GaugeFormat *format = GAUGE_FORMATS[header->format];
    findings->checksum = (Checksum){0};
    if (!format->read(format, links, path, header, &findings->checksum, error))
        return FAIL_WITHIN(error, "%s", path);
    checksum_combine(links->comm, format->sum, &findings->checksum);
    return true;
}
