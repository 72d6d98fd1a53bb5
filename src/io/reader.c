#include "io/reader.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "io/heap.h"
#include "io/private.h"

// Deflate reaches 1032, on values of one byte.
enum { MAX_VALUES_PER_BYTE = 1100 };

struct Reader {
    hid_t file;
    int *descriptor; // HDF5's own
    hsize_t bytes;
    int version;
    Error error;
};

bool reader_is_sound(const Reader *reader) {
    return reader->error.status == STATUS_OK;
}

void reader_fail(Reader *reader, const char *cause) {
    if (reader_is_sound(reader))
        error_set(&reader->error, STATUS_FILE, "%s", cause);
}

// HDF5 fails in the same way for damage as for an error of the operating system. Only errno tells
// them apart, so each call on the reader first clears it here.
static bool may_read(const Reader *reader) {
    errno = 0;
    return reader_is_sound(reader);
}

// For the outcome of HDF5's calls, of which a "no" may have been such an error.
static bool check_system(Reader *reader, bool answer) {
    if (!answer && errno && reader_is_sound(reader))
        error_from_system(&reader->error, "cannot read");
    return answer;
}

static bool check(Reader *reader, bool ok, const char *name) {
    if (!check_system(reader, ok) && reader_is_sound(reader))
        error_set(&reader->error, STATUS_FILE, "its \"%s\" is missing or damaged", name);
    return reader_is_sound(reader);
}

static void fail_without_blame(Reader *reader, const char *cause) {
    if (!reader_is_sound(reader))
        return;
    reader_fail(reader, cause);
    reader->error.may_be_sound = true;
}

bool reader_is_too_new(const Reader *reader) {
    return reader->version > FORMAT_VERSION;
}

static void check_format(Reader *reader, const char *wanted) {
    reader_get_numbers(reader, "format_version", VALUE_INT, &reader->version, 1);
    char *format = reader_get_text(reader, "format");
    if (format && wanted && strcmp(format, wanted) != 0)
        error_set(&reader->error, STATUS_FILE, "its format is \"%s\", not \"%s\"", format, wanted);
    else if (reader_is_too_new(reader))
        error_set(&reader->error, STATUS_FILE,
                  "its format version %d needs a later lqcd; this one reads up to %d",
                  reader->version, FORMAT_VERSION);
    reader->error.may_be_sound |= reader_is_too_new(reader);
    free(format);
}

// From version 3 on, a superblock has a flag that is set while the file is open for writing.
static void explain_closed_file(Reader *reader, const char *path) {
    enum { VERSION = 8, FLAGS = 11, WRITE_ACCESS = 1 };
    unsigned char start[FLAGS + 1] = {0};
    FILE *file = fopen(path, "rb");
    check_system(reader, file && (fread(start, sizeof start, 1, file) == 1 || !ferror(file)));
    if (file)
        fclose(file);
    if (memcmp(start, HDF5_MAGIC, strlen(HDF5_MAGIC)) != 0)
        reader_fail(reader, "it is not an HDF5 file");
    if (start[VERSION] == 3 && start[FLAGS] & WRITE_ACCESS)
        fail_without_blame(reader, "another program has it open for writing; close it there, or "
                                   "run h5clear -s on it if that program was killed");
    reader_fail(reader, "HDF5 cannot open it; it is cut short or damaged");
}

Reader *reader_open(const char *path, const char *format) {
    Reader *reader = allocate(1, sizeof *reader);
    const hid_t access = hdf5_access();
    errno = 0;
    reader->file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    if (!check_system(reader, H5Fget_vfd_handle(reader->file, H5P_DEFAULT,
                                                (void **)&reader->descriptor) >= 0 &&
                                  H5Fget_filesize(reader->file, &reader->bytes) >= 0))
        explain_closed_file(reader, path);
    check_format(reader, format);
    return reader;
}

bool reader_close(Reader *reader, Error *error) {
    const bool ok = reader_is_sound(reader);
    if (!ok)
        *error = reader->error;
    H5Fclose(reader->file);
    free(reader);
    return ok;
}

// Takes over `type`.
static bool get_attribute(Reader *reader, const char *name, hid_t type, void *values, int count) {
    const htri_t exists = may_read(reader) ? H5Aexists(reader->file, name) : 0;
    if (check(reader, exists >= 0, name) && exists) {
        const hid_t attribute = H5Aopen(reader->file, name, H5P_DEFAULT);
        const hid_t space = H5Aget_space(attribute);
        const bool fits = H5Sget_simple_extent_npoints(space) == count;
        check(reader, fits && H5Aread(attribute, type, values) >= 0, name);
        H5Sclose(space);
        H5Aclose(attribute);
    }
    H5Tclose(type);
    return exists && reader_is_sound(reader);
}

bool reader_get_numbers(Reader *reader, const char *name, ValueType type, void *values, int count) {
    return get_attribute(reader, name, hdf5_type(type), values, count);
}

char *reader_get_text(Reader *reader, const char *name) {
    HeapReference reference;
    if (!get_attribute(reader, name, heap_reference_type(), &reference, 1))
        return NULL;
    errno = 0;
    char *text = heap_text(*reader->descriptor, reader->bytes, &reference);
    check(reader, text, name);
    return text;
}

char *reader_get_settings(Reader *reader) {
    char *settings = reader_get_text(reader, "settings");
    int64_t hash = 0;
    reader_get_numbers(reader, "settings_hash", VALUE_LONG, &hash, 1);
    if (!settings || text_hash(HASH_START, settings) != (uint64_t)hash)
        reader_fail(reader, "its \"settings\" is missing or damaged");
    return settings;
}

Lineage reader_get_lineage(Reader *reader) {
    Lineage lineage = {0};
    char *ensemble = reader_get_text(reader, "ensemble");
    snprintf(lineage.ensemble, sizeof lineage.ensemble, "%s", ensemble ? ensemble : "");
    free(ensemble);
    lineage.has_replica = reader_get_numbers(reader, "replica", VALUE_LONG, &lineage.replica, 1);
    lineage.has_seed = reader_get_numbers(reader, "replica_seed", VALUE_LONG, &lineage.seed, 1);
    int flag = 0;
    lineage.has_thermalising = reader_get_numbers(reader, "thermalising", VALUE_INT, &flag, 1);
    lineage.is_thermalising = flag;
    return lineage;
}

bool reader_has_checksum(Reader *reader, const char *name) {
    if (!may_read(reader))
        return false;
    const hid_t array = H5Dopen2(reader->file, name, H5P_DEFAULT);
    const hid_t creation = H5Dget_create_plist(array);
    const bool has =
        H5Pget_filter_by_id2(creation, H5Z_FILTER_FLETCHER32, NULL, NULL, NULL, 0, NULL, NULL) >= 0;
    H5Pclose(creation);
    H5Dclose(array);
    return check_system(reader, has);
}

static bool could_hold(const Reader *reader, const hsize_t *extents, int rank) {
    double values = 1;
    for (int axis = 0; axis < rank; axis++)
        values *= (double)extents[axis];
    return values > 0 && values <= (double)reader->bytes * MAX_VALUES_PER_BYTE;
}

int reader_extents(Reader *reader, const char *name, size_t extents[MAX_AXES]) {
    if (!may_read(reader))
        return 0;
    if (H5Lexists(reader->file, name, H5P_DEFAULT) == 0) {
        error_set(&reader->error, STATUS_FILE, "its \"%s\" is missing", name);
        return 0;
    }
    const hid_t array = H5Dopen2(reader->file, name, H5P_DEFAULT), space = H5Dget_space(array);
    hsize_t stored[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(space, stored, NULL);
    H5Sclose(space);
    H5Dclose(array);
    if (!check(reader, rank > 0 && rank <= MAX_AXES && could_hold(reader, stored, rank), name))
        return 0;
    for (int axis = 0; axis < rank; axis++)
        extents[axis] = stored[axis];
    return rank;
}

// HDF5 leaves out, without a word, the members of a compound that the file names differently.
static bool holds(hid_t array, ValueType type) {
    const hid_t stored = H5Dget_type(array);
    const bool ok = type != VALUE_COMPLEX || (H5Tget_member_index(stored, "r") >= 0 &&
                                              H5Tget_member_index(stored, "i") >= 0);
    H5Tclose(stored);
    return ok;
}

uint64_t reader_plain_offset(Reader *reader, const char *name, ValueType type) {
    if (!may_read(reader))
        return 0;
    const hid_t array = H5Dopen2(reader->file, name, H5P_DEFAULT);
    const hid_t stored = H5Dget_type(array), wanted = hdf5_type(type);
    H5L_info_t link; // any but a hard one may lead to another file
    const bool is_plain = H5Tequal(stored, wanted) > 0 &&
                          H5Lget_info(reader->file, name, &link, H5P_DEFAULT) >= 0 &&
                          link.type == H5L_TYPE_HARD;
    const haddr_t offset = is_plain ? H5Dget_offset(array) : HADDR_UNDEF;
    H5Tclose(wanted);
    H5Tclose(stored);
    H5Dclose(array);
    return offset == HADDR_UNDEF ? 0 : offset;
}

bool reader_has_shape(Reader *reader, const char *name, const Shape *shape) {
    if (!may_read(reader))
        return false;
    const hid_t array = H5Dopen2(reader->file, name, H5P_DEFAULT), space = H5Dget_space(array);
    hsize_t stored[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(space, stored, NULL);
    bool has = rank == shape_rank(shape) && holds(array, shape->type);
    for (int axis = 0; has && axis < rank; axis++)
        has = stored[axis] == shape->axes[axis].extent;
    H5Sclose(space);
    H5Dclose(array);
    return check_system(reader, has);
}

void reader_get_array(Reader *reader, const char *name, const Shape *shape, void *values) {
    size_t count[MAX_AXES] = {0};
    for (int axis = 0; axis < MAX_AXES; axis++)
        count[axis] = shape->axes[axis].extent;
    if (check(reader, reader_has_shape(reader, name, shape), name))
        reader_get_block(reader, name, shape->type, shape_rank(shape), (size_t[MAX_AXES]){0}, count,
                         values);
}

static bool lacks_filter(hid_t array) {
    const hid_t creation = H5Dget_create_plist(array);
    const bool lacks = H5Pall_filters_avail(creation) == 0;
    H5Pclose(creation);
    return lacks;
}

void reader_get_block(Reader *reader, const char *name, ValueType type, int rank,
                      const size_t *start, const size_t *count, void *values) {
    if (!may_read(reader))
        return;
    hsize_t first[MAX_AXES], extents[MAX_AXES];
    for (int axis = 0; axis < rank; axis++) {
        first[axis] = start[axis];
        extents[axis] = count[axis];
    }
    const hid_t array = H5Dopen2(reader->file, name, H5P_DEFAULT), in_file = H5Dget_space(array);
    const hid_t in_memory = H5Screate_simple(rank, extents, NULL), wanted = hdf5_type(type);
    const bool ok = holds(array, type) && H5Sget_simple_extent_ndims(in_file) == rank &&
                    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, first, NULL, extents, NULL) >= 0 &&
                    H5Dread(array, wanted, in_memory, in_file, H5P_DEFAULT, values) >= 0;
    if (!ok && lacks_filter(array))
        fail_without_blame(reader, "it is compressed by a filter that this HDF5 library lacks");
    check(reader, ok, name);
    H5Tclose(wanted);
    H5Sclose(in_memory);
    H5Sclose(in_file);
    H5Dclose(array);
}

typedef struct {
    Reader *reader;
    ArrayVisitor *visit;
    void *context;
} Visit;

static ValueType suitable_type(hid_t array) {
    const hid_t stored = H5Dget_type(array);
    const H5T_class_t kind = H5Tget_class(stored);
    const ValueType whole = H5Tget_size(stored) == 1 ? VALUE_FLAG : VALUE_LONG;
    H5Tclose(stored);
    return kind == H5T_COMPOUND ? VALUE_COMPLEX : kind == H5T_FLOAT ? VALUE_REAL : whole;
}

static herr_t visit_link(hid_t group, const char *name, const H5L_info_t *info, void *context) {
    (void)info;
    const Visit *visit = context;
    const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    if (H5Iget_type(object) == H5I_DATASET)
        visit->visit(visit->reader, name, suitable_type(object), visit->context);
    return H5Oclose(object);
}

// In no particular order, since HDF5 crashes when it sorts a damaged group.
void reader_visit_arrays(Reader *reader, ArrayVisitor *visit, void *context) {
    Visit state = {reader, visit, context};
    if (may_read(reader))
        check(reader,
              H5Lvisit(reader->file, H5_INDEX_NAME, H5_ITER_NATIVE, visit_link, &state) >= 0, "/");
}
