// This program's own gauge files. They are read by hyperslab, so those that h5py rewrote load too.
#include <limits.h>
#include <sys/param.h>

#include "io/gauge_format.h"
#include "io/reader.h"
#include "io/writer.h"

enum { LINK_AXES = 7 };

static bool inspect(const char *path, GaugeHeader *header, Error *error) {
    Reader *reader = reader_open(path, GAUGE_FORMAT);
    size_t extents[MAX_AXES] = {0};
    const int rank = reader_extents(reader, "links", extents);
    reader_get_numbers(reader, "trajectory", VALUE_LONG, &header->trajectory, 1);
    header->has_checksum =
        reader_get_numbers(reader, "scidac_checksum", VALUE_WORD, header->checksum.sums, 2);
    if (!reader_close(reader, error))
        return false;
    for (int mu = 0; mu < 4; mu++)
        header->size[mu] = (int)MIN(extents[3 - mu], INT_MAX);
    header->colours = (int)MIN(extents[5], INT_MAX);
    header->bits = 64;
    return (rank == LINK_AXES && extents[4] == 4 && extents[5] == extents[6]) ||
           FAIL(error, STATUS_FILE, "its links do not have the shape [T,Z,Y,X,4,N,N]");
}

static bool read_links(const Comm *comm, const Lattice *lattice, const char *path,
                       const GaugeHeader *header, double complex *links, Checksum *checksum,
                       Error *error) {
    size_t start[LINK_AXES] = {0};
    size_t count[LINK_AXES] = {[4] = 4, (size_t)header->colours, (size_t)header->colours};
    for (int mu = 0; mu < 4; mu++) {
        start[3 - mu] = (size_t)lattice->origin[mu];
        count[3 - mu] = (size_t)lattice->local[mu];
    }
    Reader *reader = reader_open(path, GAUGE_FORMAT);
    reader_get_block(reader, "links", VALUE_COMPLEX, LINK_AXES, start, count, links);
    if (!comm_agree(comm, reader_close(reader, error), error))
        return false;
    *checksum =
        checksum_of_doubles(comm, lattice, (double *)links, reals_per_site(header->colours));
    return true;
}

const GaugeFormat HDF5_GAUGE = {"\x89HDF", inspect, read_links};

bool gauge_file_write(const Comm *comm, const Lattice *lattice, const char *path,
                      const GaugeRecord *record, const double complex *links, Error *error) {
    const int reals = reals_per_site(record->colours), *size = lattice->size;
    const Checksum checksum = checksum_of_doubles(comm, lattice, (const double *)links, reals);
    const Shape shape = {.axes = {{"t", size[3]},
                                  {"z", size[2]},
                                  {"y", size[1]},
                                  {"x", size[0]},
                                  {"direction", 4},
                                  {"row", record->colours},
                                  {"column", record->colours}}};
    Writer *writer = writer_begin(comm, path, GAUGE_FORMAT, record->provenance);
    writer_put_numbers(writer, "/", "trajectory", VALUE_LONG, &record->trajectory, 1);
    writer_put_numbers(writer, "/", "plaquette", VALUE_REAL, &record->plaquette, 1);
    writer_put_numbers(writer, "/", "rectangle", VALUE_REAL, &record->rectangle, 1);
    writer_put_numbers(writer, "/", "scidac_checksum", VALUE_WORD, checksum.sums, 2);
    for (int i = 0; i < record->note_count; i++)
        writer_put_numbers(writer, "/", record->notes[i].name, VALUE_REAL, record->notes[i].values,
                           2);
    writer_reserve_field(writer, "links", &shape);
    writer_fill_field(writer, lattice, 0, reals / 2, links);
    return writer_publish(writer, error);
}
