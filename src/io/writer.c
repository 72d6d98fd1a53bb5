#include "io/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/version.h"
#include "io/private.h"
#include "io/sites.h"

struct Writer {
    const Comm *comm;
    char *path, *draft;
    hid_t file; // open only on the root
    uint64_t field_offset;
    Error error;
};

static bool has_failed(const Writer *writer) {
    return writer->error.status != STATUS_OK;
}

static bool is_writing(const Writer *writer) {
    errno = 0;
    return writer->file >= 0 && !has_failed(writer);
}

static void check(Writer *writer, hid_t result) {
    if (result < 0 && !has_failed(writer))
        error_set(&writer->error, STATUS_FILE, "%s", errno ? strerror(errno) : "HDF5 failed");
}

static void create_draft(Writer *writer) {
    const hid_t access = hdf5_access();
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18); // it checksums its metadata
    errno = 0;
    writer->file = H5Fcreate(writer->draft, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    check(writer, writer->file);
    H5Pclose(access);
}

static void close_draft(Writer *writer) {
    errno = 0;
    if (writer->file >= 0)
        check(writer, H5Fclose(writer->file));
    writer->file = H5I_INVALID_HID;
    comm_agree(writer->comm, !has_failed(writer), &writer->error);
}

Writer *writer_begin(const Comm *comm, const char *path, const char *format,
                     const Provenance *provenance) {
    Writer *writer = allocate(1, sizeof *writer);
    *writer = (Writer){comm, text_format("%s", path), .file = H5I_INVALID_HID};
    size_t length = 0;
    if (comm_is_root(comm)) {
        writer->draft = file_draft_path(path);
        length = strlen(writer->draft);
        create_draft(writer);
    }
    comm_broadcast_text(comm, &writer->draft, &length);
    writer_put_text(writer, "/", "format", format);
    writer_put_numbers(writer, "/", "format_version", VALUE_INT, &(int){FORMAT_VERSION}, 1);
    writer_put_text(writer, "/", "program_version", LQCD_VERSION);
    writer_put_text(writer, "/", "input", provenance->input);
    writer_put_text(writer, "/", "settings", provenance->settings);
    const int64_t hash = (int64_t)text_hash(HASH_START, provenance->settings);
    writer_put_numbers(writer, "/", "settings_hash", VALUE_LONG, &hash, 1);
    writer_put_text(writer, "/", "device", provenance->device);
    return writer;
}

void writer_discard(Writer *writer) {
    if (!writer)
        return;
    close_draft(writer);
    if (comm_is_root(writer->comm))
        unlink(writer->draft);
    free(writer->path);
    free(writer->draft);
    free(writer);
}

bool writer_publish(Writer *writer, Error *error) {
    close_draft(writer);
    const Comm *comm = writer->comm;
    bool ok = !has_failed(writer) ||
              FAIL(error, STATUS_FILE, "%s: cannot write: %s", writer->path, writer->error.text);
    if (ok && comm_is_root(comm))
        ok = file_publish(writer->draft, writer->path, error);
    writer_discard(writer);
    return comm_agree(comm, ok, error);
}

bool writer_is_sound(const Writer *writer) {
    Error ignored = {0};
    return comm_agree(writer->comm, !has_failed(writer), &ignored);
}

// Takes over `type`. A count of 0 means a scalar.
static void put_attribute(Writer *writer, const char *owner, const char *name, hid_t type,
                          const void *values, hsize_t count) {
    const hid_t space = count ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate_by_name(writer->file, owner, name, type, space, H5P_DEFAULT,
                                              H5P_DEFAULT, H5P_DEFAULT);
    check(writer, H5Awrite(attribute, type, values));
    check(writer, H5Aclose(attribute));
    H5Sclose(space);
    H5Tclose(type);
}

void writer_put_numbers(Writer *writer, const char *owner, const char *name, ValueType type,
                        const void *values, int count) {
    if (is_writing(writer))
        put_attribute(writer, owner, name, hdf5_type(type), values, count > 1 ? count : 0);
}

void writer_put_text(Writer *writer, const char *owner, const char *name, const char *text) {
    if (is_writing(writer))
        put_attribute(writer, owner, name, hdf5_text_type(), &text, 0);
}

void writer_put_label(Writer *writer, const char *owner, const char *name, const char *text) {
    if (!is_writing(writer))
        return;
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, strlen(text) + 1);
    put_attribute(writer, owner, name, type, text, 1);
}

// The array is contiguous, and has its place in the file at once.
static hid_t create_array(Writer *writer, const char *name, const Shape *shape, hid_t type) {
    hsize_t extents[MAX_AXES];
    const char *labels[MAX_AXES];
    int rank = 0;
    for (; rank < MAX_AXES && shape->axes[rank].name; rank++) {
        extents[rank] = shape->axes[rank].extent;
        labels[rank] = shape->axes[rank].name;
    }
    const hid_t space = H5Screate_simple(rank, extents, NULL);
    const hid_t link = H5Pcreate(H5P_LINK_CREATE), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(link, true);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    const hid_t array = H5Dcreate2(writer->file, name, type, space, link, creation, H5P_DEFAULT);
    check(writer, array);
    put_attribute(writer, name, "DIMENSION_LABELS", hdf5_text_type(), labels, (hsize_t)rank);
    H5Pclose(creation);
    H5Pclose(link);
    H5Sclose(space);
    return array;
}

void writer_put_array(Writer *writer, const char *name, const Shape *shape, const void *values) {
    if (!is_writing(writer))
        return;
    const hid_t type = hdf5_type(shape->type), array = create_array(writer, name, shape, type);
    check(writer, H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    check(writer, H5Dclose(array));
    H5Tclose(type);
}

void writer_reserve_field(Writer *writer, const char *name, const Shape *shape) {
    if (is_writing(writer)) {
        const hid_t type = hdf5_type(VALUE_COMPLEX),
                    array = create_array(writer, name, shape, type);
        writer->field_offset = H5Dget_offset(array);
        check(writer, H5Dclose(array));
        H5Tclose(type);
    }
    close_draft(writer);
    comm_broadcast(writer->comm, &writer->field_offset, sizeof writer->field_offset);
}

void writer_fill_field(Writer *writer, const Lattice *lattice, int index, int components,
                       const double complex *sites) {
    if (has_failed(writer))
        return;
    const size_t site_bytes = (size_t)components * sizeof *sites;
    const uint64_t skipped = (uint64_t)index * (uint64_t)lattice->volume * site_bytes;
    const FileBlock block = sites_block(lattice, site_bytes, writer->field_offset + skipped);
    blocks_write(writer->comm, writer->draft, &block, sites, &writer->error);
}
