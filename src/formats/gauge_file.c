// Recognising and reading a file.
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/link.h"
#include "formats/private.h"

const GaugeFormat *const GAUGE_FORMATS[] = {&HDF5_GAUGE,    &ILDG_GAUGE,     &NERSC_GAUGE,
                                            &MILC_GAUGE,    &FERMIQCD_GAUGE, &DDALPHAAMG_GAUGE,
                                            &OPENQCD_GAUGE, &TEXT_GAUGE,     NULL};

const char *gauge_format_name(const GaugeHeader *header) {
    return GAUGE_FORMATS[header->format]->name;
}

bool gauge_file_is_own(const GaugeHeader *header) {
    return GAUGE_FORMATS[header->format] == &HDF5_GAUGE;
}

bool specimen_read(const Specimen *specimen, uint64_t offset, void *bytes, size_t size) {
    size_t done = 0;
    ssize_t count = 1;
    for (; done < size && count > 0; done += (size_t)MAX(count, 0))
        count =
            pread(specimen->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
    if (count < 0 && specimen->trouble->status == STATUS_OK)
        error_from_system(specimen->trouble, "cannot read");
    return done == size;
}

static bool open_specimen(Specimen *specimen, Error *error) {
    struct stat status;
    if (stat(specimen->path, &status) != 0)
        return FAIL_SYSTEM(error, "cannot read");
    errno = EISDIR;
    if (S_ISDIR(status.st_mode))
        return FAIL_SYSTEM(error, "cannot read");
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return FAIL(error, STATUS_FILE, "cannot read: it is %s",
                    S_ISREG(status.st_mode) ? "empty" : "not a regular file");
    specimen->length = (uint64_t)status.st_size;
    specimen->descriptor = open(specimen->path, O_RDONLY | O_CLOEXEC);
    if (specimen->descriptor < 0)
        return FAIL_SYSTEM(error, "cannot read");
    specimen_read(specimen, 0, specimen->start, MIN(specimen->length, SPECIMEN_BYTES));
    return true;
}

typedef bool Examination(const Specimen *specimen, void *result, Error *error);

static bool examine(const char *path, Examination *examination, void *result, Error *error) {
    Error trouble = {0};
    Specimen *specimen = allocate(1, sizeof *specimen);
    specimen->path = path;
    specimen->descriptor = -1;
    specimen->trouble = &trouble;
    const bool ok = open_specimen(specimen, error) && examination(specimen, result, error);
    if (specimen->descriptor >= 0)
        close(specimen->descriptor);
    free(specimen);
    if (trouble.status != STATUS_OK)
        *error = trouble;
    return (ok && trouble.status == STATUS_OK) || FAIL_WITHIN(error, "%s", path);
}

static bool tell_if_hdf5(const Specimen *specimen, void *is_hdf5, Error *error) {
    (void)error;
    *(bool *)is_hdf5 = HDF5_GAUGE.recognise(specimen);
    return true;
}

bool gauge_file_is_hdf5(const char *path, bool *is_hdf5, Error *error) {
    return examine(path, tell_if_hdf5, is_hdf5, error);
}

static bool recognise(const Specimen *specimen, int *format, Error *error) {
    for (int i = 0; GAUGE_FORMATS[i]; i++) {
        if (GAUGE_FORMATS[i]->recognise(specimen)) {
            *format = i;
            return true;
        }
    }
    return FAIL(error, STATUS_FILE,
                "not a gauge file in a known format (HDF5, ILDG, SciDAC, NERSC, MILC, openQCD, "
                "DDalphaAMG, FermiQCD or Bridge++ text)");
}

static bool check_extents(const GaugeFormat *format, const int size[4], Error *error) {
    const bool lacks_z = format->has_any_dimensions && size[2] == 1;
    const bool lacks[4] = {false, lacks_z && size[1] == 1, lacks_z, false};
    for (int mu = 0; mu < 4; mu++)
        if (!lacks[mu] && (size[mu] < 2 || size[mu] > MAX_EXTENT || size[mu] % 2))
            return FAIL(error, STATUS_FILE,
                        "its extent in %c is %d, and must be even and between 2 and %d", "xyzt"[mu],
                        size[mu], MAX_EXTENT);
    return true;
}

static bool link_is_zero(const Specimen *specimen, const GaugeHeader *header, uint64_t offset) {
    char bytes[sizeof(Link)];
    if (!specimen_read(specimen, offset, bytes, encoded_link_bytes(header->encoding)))
        return false;
    const Link u = decode_link(header->encoding, bytes);
    return link_overlap(FOREIGN_COLOURS, *u.at, *u.at) == 0;
}

// A whole stretch of zeros is damage, so the link before must be there.
static bool has_open_end(const Specimen *specimen, const GaugeHeader *header,
                         uint64_t last_time_link) {
    return link_is_zero(specimen, header, last_time_link) &&
           !link_is_zero(specimen, header, last_time_link - encoded_link_bytes(header->encoding));
}

static bool inspect(const Specimen *specimen, void *result, Error *error) {
    GaugeHeader *header = result;
    if (!recognise(specimen, &header->format, error))
        return false;
    const GaugeFormat *format = GAUGE_FORMATS[header->format];
    if (!format->inspect(specimen, header, error) || !check_extents(format, header->size, error))
        return false;
    if (format->last_time_link)
        header->is_open = has_open_end(specimen, header, format->last_time_link(header));
    return true;
}

bool gauge_file_inspect(const char *path, const GaugeOptions *options, GaugeHeader *header,
                        Error *error) {
    *header =
        (GaugeHeader){*options, .colours = FOREIGN_COLOURS, .trajectory = -1, .plaquette = NAN};
    return examine(path, inspect, header, error);
}

bool gauge_file_inspect_together(const Comm *comm, const char *path, const GaugeOptions *options,
                                 GaugeHeader *header, Error *error) {
    const bool ok = !comm_is_root(comm) || gauge_file_inspect(path, options, header, error);
    comm_broadcast(comm, header, sizeof *header);
    return comm_agree(comm, ok, error);
}

// Collective. Whether all the links that cross the boundary in time have the determinant -1.
static bool boundary_is_negated(const Links *links) {
    const Lattice *lattice = links->lattice;
    const bool is_last = lattice->origin[3] + lattice->local[3] == lattice->size[3];
    bool differs = false;
    for (int site = lattice->local_volume - lattice_slice_sites(lattice);
         is_last && !differs && site < lattice->local_volume; site++)
        differs = !(cabs(link_determinant(FOREIGN_COLOURS, *foreign_sites(links)[site][3].at) + 1) <
                    1e-3);
    return !comm_any(links->comm, differs);
}

// QUDA saves its links with the sign of antiperiodic quarks in them.
static bool remove_boundary_sign(Links *links) {
    const Lattice *lattice = links->lattice;
    if (!boundary_is_negated(links))
        return false;
    const bool is_last = lattice->origin[3] + lattice->local[3] == lattice->size[3];
    for (int site = lattice->local_volume - lattice_slice_sites(lattice);
         is_last && site < lattice->local_volume; site++)
        for (int i = 0; i < FOREIGN_COLOURS * FOREIGN_COLOURS; i++)
            foreign_sites(links)[site][3].at[i / FOREIGN_COLOURS][i % FOREIGN_COLOURS] *= -1;
    return true;
}

bool gauge_file_read(Links *links, const char *path, const GaugeHeader *header,
                     GaugeFindings *findings, Error *error) {
    const GaugeFormat *format = GAUGE_FORMATS[header->format];
    findings->checksum = (Checksum){0};
    if (!format->read(format, links, path, header, &findings->checksum, error))
        return FAIL_WITHIN(error, "%s", path);
    gauge_file_complete(links, header, findings);
    return true;
}

void gauge_file_complete(Links *links, const GaugeHeader *header, GaugeFindings *findings) {
    const GaugeFormat *format = GAUGE_FORMATS[header->format];
    checksum_combine(links->comm, format->sum, &findings->checksum);
    findings->had_boundary_sign =
        format != &HDF5_GAUGE && links->colours == FOREIGN_COLOURS && remove_boundary_sign(links);
}
