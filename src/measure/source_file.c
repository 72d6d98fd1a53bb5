#include "measure/source_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "fermion/quark.h"
#include "field/columns.h"
#include "field/transfer.h"
#include "formats/gauge_file.h"

#define PLACEHOLDER "{number}"

Shape propagator_shape(const int size[4], int spins, int colours) {
    if (spins == DOUBLET_SPINS)
        return (Shape){VALUE_COMPLEX,
                       {{"source_flavour", 2},
                        {"source_spin", 4},
                        {"source_colour", colours},
                        {"t", size[3]},
                        {"z", size[2]},
                        {"y", size[1]},
                        {"x", size[0]},
                        {"flavour", 2},
                        {"spin", 4},
                        {"colour", colours}}};
    return (Shape){VALUE_COMPLEX,
                   {{"source_spin", spins},
                    {"source_colour", colours},
                    {"t", size[3]},
                    {"z", size[2]},
                    {"y", size[1]},
                    {"x", size[0]},
                    {"spin", spins},
                    {"colour", colours}}};
}

// The caller frees it.
static char *path_of(const char *pattern, int64_t number) {
    TextBuilder path;
    text_begin(&path);
    for (const char *mark; (mark = strstr(pattern, PLACEHOLDER));
         pattern = mark + strlen(PLACEHOLDER))
        fprintf(path.stream, "%.*s%06" PRId64, (int)(mark - pattern), pattern, number);
    fputs(pattern, path.stream);
    return text_end(&path);
}

static bool check_file(const char *path, const Shape *shape, Error *error) {
    bool is_hdf5 = false;
    if (!gauge_file_is_hdf5(path, &is_hdf5, error))
        return false;
    if (!is_hdf5)
        return FAIL(error, STATUS_FILE,
                    "%s: it is not an HDF5 file, as a source must be; sources in LIME, SciDAC or "
                    "MILC files are not read",
                    path);
    Reader *reader = reader_open(path, NULL);
    const bool has_source = reader_has_shape(reader, "source", shape);
    if (!reader_close(reader, error))
        return FAIL_WITHIN(error, "%s", path);
    char extents[128] = "";
    for (int i = 0, used = 0; i < shape_rank(shape); i++)
        used += snprintf(extents + used, sizeof extents - used, "%s%zu", i ? "," : "",
                         (size_t)shape->axes[i].extent);
    return has_source ||
           FAIL(error, STATUS_FILE, "%s: it needs a complex array /source of the shape [%s]", path,
                extents);
}

bool source_files_check(const SourceList *list, int64_t number, const Shape *shape, Error *error) {
    bool ok = true;
    for (int i = 0; ok && i < list->entry_count; i++) {
        char *path = list->entries[i].file ? path_of(list->entries[i].file, number) : NULL;
        ok = !path || check_file(path, shape, error);
        free(path);
    }
    return ok;
}

bool source_files_stamp(const SourceList *list, int64_t number, char **stamp, Error *error) {
    TextBuilder builder;
    text_begin(&builder);
    bool ok = true, are_there = true;
    for (int i = 0; are_there && i < list->entry_count; i++) {
        if (!list->entries[i].file)
            continue;
        char *path = path_of(list->entries[i].file, number);
        struct stat status = {0};
        are_there = stat(path, &status) == 0;
        ok = are_there || errno == ENOENT || FAIL_SYSTEM(error, "%s: cannot read", path);
        fprintf(builder.stream, "%jd.%09ld ", (intmax_t)status.st_mtim.tv_sec,
                status.st_mtim.tv_nsec);
        free(path);
    }
    *stamp = text_end(&builder);
    if (!are_there || !**stamp) {
        free(*stamp);
        *stamp = NULL;
    }
    return ok;
}

bool source_files_are_numbered(const SourceList *list) {
    for (int i = 0; i < list->entry_count; i++)
        if (list->entries[i].file && strstr(list->entries[i].file, PLACEHOLDER))
            return true;
    return false;
}

static void read_column(Reader *reader, const Lattice *lattice, int spins, int colours, int column,
                        double complex *host) {
    const Shape shape = propagator_shape(lattice->size, spins, colours);
    const int rank = shape_rank(&shape), indices = (rank - 4) / 2; // at the source, and at the sink
    size_t start[MAX_AXES] = {0}, count[MAX_AXES] = {0};
    const int index[] = {column / colours / 4, column / colours % 4, column % colours};
    for (int axis = 0; axis < indices; axis++) {
        start[axis] = (size_t)index[3 - indices + axis];
        count[axis] = 1;
        count[indices + 4 + axis] = shape.axes[axis].extent;
    }
    for (int mu = 0; mu < 4; mu++) {
        start[indices + 3 - mu] = (size_t)lattice->origin[mu];
        count[indices + 3 - mu] = (size_t)lattice->local[mu];
    }
    reader_get_block(reader, "source", VALUE_COMPLEX, rank, start, count, host);
}

bool source_file_read(const Source *source, int colours, int first_column, Spinor *b,
                      Error *error) {
    Domain *domain = b->parity[EVEN].domain;
    const Layout layout = b->parity[EVEN].layout;
    if (device_is_rehearsing(domain->device))
        return true;
    char *path = path_of(source->file, (int64_t)source->noise.trajectory);
    Reader *reader = reader_open(path, NULL);
    double complex *host =
        allocate((size_t)domain->lattice.local_volume * layout.components, sizeof *host);
    for (int column = 0; column < layout.columns; column++) {
        read_column(reader, &domain->lattice, layout.components / colours, colours,
                    first_column + column, host);
        for (Subset parity = EVEN; parity <= ODD; parity++) {
            Field one = field_create(domain, parity, (Layout){64, 1, layout.components});
            field_upload(&one, host);
            field_clear_boundaries(&one);
            field_place_columns(&b->parity[parity], column, &one);
            field_destroy(&one);
        }
    }
    const bool ok = comm_agree(domain->comm, reader_close(reader, error), error) ||
                    FAIL_WITHIN(error, "%s", path);
    free(host);
    free(path);
    return ok;
}
