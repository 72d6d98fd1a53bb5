#include "io/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/version.h"
#include "io/private.h"
#include "io/seal.h"

struct Writer {
    const Comm *comm;
    Target target;
    char *path, *draft;
    hid_t file;            // open only on the root
    uint64_t field_offset; // 0 without a field
    Checksum checksum;     // of this rank's part of it
    bool wants_seal;
    Error error;
};

static bool has_failed(const Writer *writer) {
    return writer->error.status != STATUS_OK;
}

static bool is_writing(const Writer *writer) {
    errno = 0;
    return writer && writer->file >= 0 && !has_failed(writer);
}

static void check(Writer *writer, hid_t result) {
    if (result >= 0 || has_failed(writer))
        return;
    if (errno)
        error_from_system(&writer->error, "cannot write");
    else
        error_set(&writer->error, STATUS_FILE, "cannot write: HDF5 failed");
}

static void open_draft(Writer *writer, bool is_new) {
    const hid_t access = hdf5_access();
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110); // it checksums its metadata
    errno = 0;
    writer->file = is_new ? H5Fcreate(writer->draft, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                          : H5Fopen(writer->draft, H5F_ACC_RDWR, access);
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

char *draft_shared_path(const Comm *comm, const char *path) {
    char *draft = comm_is_root(comm) ? file_draft_path(path) : NULL;
    comm_broadcast_text(comm, &draft, &(size_t){draft ? strlen(draft) : 0});
    return draft;
}

static void put_lineage(Writer *writer, const Lineage *lineage, const char *couplings) {
    if (*lineage->ensemble)
        writer_put_text(writer, "/", "ensemble", lineage->ensemble);
    if (couplings)
        writer_put_text(writer, "/", "couplings", couplings);
    if (lineage->has_replica)
        writer_put_numbers(writer, "/", "replica", VALUE_LONG, &lineage->replica, 1);
    if (lineage->has_seed)
        writer_put_numbers(writer, "/", "replica_seed", VALUE_LONG, &lineage->seed, 1);
    if (lineage->has_thermalising)
        writer_put_numbers(writer, "/", "thermalising", VALUE_INT, &(int){lineage->is_thermalising},
                           1);
}

Writer *writer_begin(const Comm *comm, Target target, const char *format,
                     const Provenance *provenance) {
    Writer *writer = allocate(1, sizeof *writer);
    *writer = (Writer){comm, target, text_format("%s", target.path),
                       draft_shared_path(comm, target.path), H5I_INVALID_HID};
    writer->target.path = writer->path;
    if (comm_is_root(comm) &&
        (!target.directory || directory_check(target.directory, &writer->error)))
        open_draft(writer, true);
    writer_put_text(writer, "/", "format", format);
    writer_put_numbers(writer, "/", "format_version", VALUE_INT, &(int){FORMAT_VERSION}, 1);
    writer_put_text(writer, "/", "program_version", LQCD_VERSION);
    writer_put_text(writer, "/", "input", provenance->input);
    writer_put_text(writer, "/", "settings", provenance->settings);
    const int64_t hash = (int64_t)text_hash(HASH_START, provenance->settings);
    writer_put_numbers(writer, "/", "settings_hash", VALUE_LONG, &hash, 1);
    writer_put_text(writer, "/", "device", provenance->device);
    put_lineage(writer, &provenance->lineage, provenance->couplings);
    return writer;
}

void writer_want_seal(Writer *writer) {
    writer->wants_seal = true;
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

static void put_field_checksum(Writer *writer) {
    comm_xor(writer->comm, writer->checksum.sums, 2);
    if (comm_is_root(writer->comm) && !has_failed(writer))
        open_draft(writer, false);
    writer_put_numbers(writer, "/", FIELD_CHECKSUM, VALUE_WORD, writer->checksum.sums, 2);
}

// If the directory has moved, that is the cause of whatever else failed.
static bool publish_draft(Writer *writer, Error *error) {
    if (!has_failed(writer) && writer->wants_seal && !writer->field_offset)
        seal_append(writer->draft, &writer->error);
    if (!has_failed(writer))
        return target_publish(writer->target, writer->draft, error);
    if (writer->target.directory && !directory_check(writer->target.directory, error))
        return false;
    *error = writer->error;
    return FAIL_WITHIN(error, "%s", writer->path);
}

bool writer_publish(Writer *writer, Error *error) {
    if (writer->field_offset)
        put_field_checksum(writer);
    close_draft(writer);
    const bool ok = ON_ROOT(writer->comm, publish_draft(writer, error), error);
    writer_discard(writer);
    return ok;
}

bool writer_is_sound(const Writer *writer) {
    Error ignored = {0};
    return comm_agree(writer->comm, !has_failed(writer), &ignored);
}

// The caller closes these properties.
static hid_t with_parents(void) {
    const hid_t link = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(link, true);
    return link;
}

void writer_put_group(Writer *writer, const char *name) {
    if (!is_writing(writer))
        return;
    const hid_t link = with_parents();
    check(writer, H5Gclose(H5Gcreate2(writer->file, name, link, H5P_DEFAULT, H5P_DEFAULT)));
    H5Pclose(link);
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

// A field is contiguous, and has its place in the file at once. Other arrays are one chunk, or have
// one for each entry of their first axis.
typedef enum { AS_FIELD, AS_ONE_CHUNK, AS_SLICES } Storage;

static hid_t create_array(Writer *writer, const char *name, const Shape *shape, hid_t type,
                          Storage storage) {
    hsize_t extents[MAX_AXES];
    const char *labels[MAX_AXES];
    const int rank = shape_rank(shape);
    for (int axis = 0; axis < rank; axis++) {
        extents[axis] = shape->axes[axis].extent;
        labels[axis] = shape->axes[axis].name;
    }
    const hid_t space = H5Screate_simple(rank, extents, NULL);
    const hid_t link = with_parents(), creation = H5Pcreate(H5P_DATASET_CREATE);
    if (storage == AS_FIELD) {
        H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
        H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    } else {
        extents[0] = storage == AS_SLICES ? 1 : extents[0];
        H5Pset_chunk(creation, rank, extents);
        H5Pset_fletcher32(creation);
    }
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
    const hid_t type = hdf5_type(shape->type);
    const hid_t array = create_array(writer, name, shape, type, AS_ONE_CHUNK);
    check(writer, H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    check(writer, H5Dclose(array));
    H5Tclose(type);
}

static void put_slice(Writer *writer, hid_t array, const int size[4], int t, const double *slice) {
    const hsize_t start[4] = {t}, count[4] = {1, size[2], size[1], size[0]};
    const hid_t memory = H5Screate_simple(4, count, NULL), place = H5Dget_space(array);
    check(writer, H5Sselect_hyperslab(place, H5S_SELECT_SET, start, NULL, count, NULL));
    check(writer, H5Dwrite(array, H5T_NATIVE_DOUBLE, memory, place, H5P_DEFAULT, slice));
    H5Sclose(place);
    H5Sclose(memory);
}

// The whole slice at the global time t, which the caller frees. Each site has one owner, and the
// other ranks give zeros.
static double *gather_slice(const Comm *comm, const Lattice *lattice, const double *values, int t) {
    const int64_t whole = lattice->volume / lattice->size[3];
    const int own = t - lattice->origin[3], sites = lattice_slice_sites(lattice);
    double *slice = allocate((size_t)whole, sizeof *slice);
    for (int place = 0; own >= 0 && own < lattice->local[3] && place < sites; place++)
        slice[site_number(lattice, own, place) % whole] = values[own * sites + place];
    comm_xor(comm, (uint32_t *)slice, (int)(2 * whole));
    return slice;
}

void writer_put_density(Writer *writer, const char *name, const Lattice *lattice,
                        const double *values) {
    if (!writer)
        return;
    const int *size = lattice->size;
    const Shape shape = {VALUE_REAL,
                         {{"t", size[3]}, {"z", size[2]}, {"y", size[1]}, {"x", size[0]}}};
    const hid_t array = is_writing(writer)
                            ? create_array(writer, name, &shape, H5T_NATIVE_DOUBLE, AS_SLICES)
                            : H5I_INVALID_HID;
    for (int t = 0; t < size[3]; t++) {
        double *slice = gather_slice(writer->comm, lattice, values, t);
        if (is_writing(writer))
            put_slice(writer, array, size, t, slice);
        free(slice);
    }
    if (array >= 0)
        check(writer, H5Dclose(array));
}

void writer_reserve_field(Writer *writer, const char *name, const Shape *shape) {
    if (is_writing(writer)) {
        const hid_t type = hdf5_type(VALUE_COMPLEX);
        const hid_t array = create_array(writer, name, shape, type, AS_FIELD);
        writer->field_offset = H5Dget_offset(array);
        check(writer, H5Dclose(array));
        H5Tclose(type);
    }
    close_draft(writer);
    comm_broadcast(writer->comm, &writer->field_offset, sizeof writer->field_offset);
}

void writer_fill_field(Writer *writer, int index, const Sites *sites) {
    if (has_failed(writer))
        return;
    const Lattice *lattice = sites->lattice;
    const size_t site_bytes = (size_t)sites->components * sizeof(double complex);
    const int64_t first = index * lattice->volume;
    const FileBlock block =
        sites_block(lattice, site_bytes, writer->field_offset + (uint64_t)first * site_bytes);
    BlockFile *file = blocks_open(writer->comm, writer->draft, &block, FOR_WRITING);
    for (int t = 0; t < lattice->local[3]; t++)
        blocks_write(file, t, sites_take_slice(sites, t, first, &writer->checksum));
    blocks_close(file, &writer->error);
}
