#include "io/verify.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "io/sites.h"

// A field's axes are two of the source if it is a propagator, four of the lattice, and then two
// within a site, or three for links. A piece is one plane in y and x.
enum { LINK_AXES = 7, PROPAGATOR_AXES = 8 };

typedef struct {
    Checksum of_field;
    bool has_field, has_bare_array;
} Findings;

static size_t product(const size_t *extents, int first, int end) {
    size_t total = 1;
    for (int axis = first; axis < end; axis++)
        total *= extents[axis];
    return total;
}

static void add_field(Reader *reader, const char *name, int rank, const size_t *extents,
                      Checksum *checksum) {
    const int outer = rank == LINK_AXES ? 2 : 4;
    const size_t sites = product(extents, outer, outer + 2);
    const size_t components = product(extents, outer + 2, rank);
    double complex *piece = allocate(sites * components, sizeof *piece);
    for (size_t i = 0; i < product(extents, 0, outer) && reader_is_sound(reader); i++) {
        size_t start[MAX_AXES] = {0}, count[MAX_AXES];
        for (int axis = 0; axis < rank; axis++) {
            count[axis] = axis < outer ? 1 : extents[axis];
            if (axis < outer)
                start[axis] = i / product(extents, axis + 1, outer) % extents[axis];
        }
        reader_get_block(reader, name, VALUE_COMPLEX, rank, start, count, piece);
        for (size_t site = 0; site < sites; site++)
            checksum_add(checksum, crc_of_numbers(piece + site * components, (int)components),
                         (int64_t)(i * sites + site));
    }
    free(piece);
}

// HDF5 checks an array's Fletcher sum as it reads.
static void check_array(Reader *reader, const char *name, ValueType type, void *context) {
    Findings *findings = context;
    size_t extents[MAX_AXES] = {0};
    const int rank = reader_extents(reader, name, extents);
    if (rank == LINK_AXES || rank == PROPAGATOR_AXES) {
        findings->has_field = true;
        add_field(reader, name, rank, extents, &findings->of_field);
        return;
    }
    void *values = allocate(product(extents, 0, rank), sizeof(double complex));
    reader_get_block(reader, name, type, rank, (size_t[MAX_AXES]){0}, extents, values);
    findings->has_bare_array |= !reader_has_checksum(reader, name);
    free(values);
}

ChecksumVerdict reader_verify(Reader *reader) {
    Findings findings = {0};
    reader_visit_arrays(reader, check_array, &findings);
    Checksum stated;
    const bool has_sum = reader_get_numbers(reader, FIELD_CHECKSUM, VALUE_WORD, stated.sums, 2);
    if (has_sum && memcmp(&stated, &findings.of_field, sizeof stated) != 0)
        reader_fail(reader, "damaged: its field does not have the stored checksum");
    if (!reader_is_sound(reader))
        return CHECKSUM_WRONG;
    return findings.has_bare_array || (findings.has_field && !has_sum) ? CHECKSUM_ABSENT
                                                                       : CHECKSUM_RIGHT;
}
