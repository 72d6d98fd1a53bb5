// This program's own gauge files. They are read by hyperslab, so those that h5py rewrote load too.
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "formats/private.h"
#include "io/writer.h"

enum { LINK_AXES = 7 };

static bool recognise(const Specimen *specimen) {
    return memcmp(specimen->start, HDF5_MAGIC, strlen(HDF5_MAGIC)) == 0;
}

static void get_label(Reader *reader, const char *name, char *into, size_t size) {
    char *text = reader_get_text(reader, name);
    copy_phrase(into, size, text ? text : "", "");
    free(text);
}

static void get_labels(Reader *reader, GaugeLabels *labels) {
    get_label(reader, "ensemble_id", labels->ensemble_id, sizeof labels->ensemble_id);
    get_label(reader, "ensemble_label", labels->ensemble_label, sizeof labels->ensemble_label);
    get_label(reader, "lfn", labels->lfn, sizeof labels->lfn);
    labels->has_sequence_number =
        reader_get_numbers(reader, "sequence_number", VALUE_LONG, &labels->sequence_number, 1);
}

static void put_labels(Writer *writer, const GaugeLabels *labels) {
    const char *const texts[][2] = {{"ensemble_id", labels->ensemble_id},
                                    {"ensemble_label", labels->ensemble_label},
                                    {"lfn", labels->lfn}};
    for (int i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i][1])
            writer_put_text(writer, "/", texts[i][0], texts[i][1]);
    if (labels->has_sequence_number)
        writer_put_numbers(writer, "/", "sequence_number", VALUE_LONG, &labels->sequence_number, 1);
}

// One row tells, since none is zero in a group element.
static bool last_link_is_zero(Reader *reader, const size_t *extents, size_t mu) {
    const size_t start[LINK_AXES] = {extents[0] - 1, [4] = mu};
    const size_t count[LINK_AXES] = {1, 1, 1, 1, 1, 1, MIN(extents[6], MAX_COLOURS)};
    double complex row[MAX_COLOURS] = {0};
    reader_get_block(reader, "links", VALUE_COMPLEX, LINK_AXES, start, count, row);
    for (int i = 0; i < MAX_COLOURS; i++)
        if (row[i] != 0)
            return false;
    return true;
}

static bool inspect(const Specimen *specimen, GaugeHeader *header, Error *error) {
    Reader *reader = reader_open(specimen->path, GAUGE_FORMAT);
    size_t extents[MAX_AXES] = {0};
    const int rank = reader_extents(reader, "links", extents);
    reader_get_numbers(reader, "trajectory", VALUE_LONG, &header->trajectory, 1);
    reader_get_numbers(reader, "plaquette", VALUE_REAL, &header->plaquette, 1);
    header->has_checksum =
        reader_get_numbers(reader, FIELD_CHECKSUM, VALUE_WORD, header->checksum.sums, 2);
    header->offset = reader_plain_offset(reader, "links", VALUE_COMPLEX);
    header->lineage = reader_get_lineage(reader);
    get_labels(reader, &header->labels);
    get_label(reader, "gauge_condition", header->condition, sizeof header->condition);
    const bool has_shape = rank == LINK_AXES && extents[4] == 4 && extents[5] == extents[6];
    header->is_open = has_shape && extents[0] && last_link_is_zero(reader, extents, 3) &&
                      !last_link_is_zero(reader, extents, extents[1] > 1 ? 2 : 0);
    if (!reader_close(reader, error))
        return false;
    for (int mu = 0; mu < 4; mu++)
        header->size[mu] = (int)MIN(extents[3 - mu], INT_MAX);
    header->encoding.bits = 64;
    if (!has_shape)
        return FAIL(error, STATUS_FILE, "its links do not have the shape [T,Z,Y,X,4,N,N]");
    header->colours = (int)MIN(extents[5], INT_MAX);
    return (header->colours >= 2 && header->colours <= MAX_COLOURS) ||
           FAIL(error, STATUS_FILE, "its links have %zu colours, and must have from 2 to %d",
                extents[5], MAX_COLOURS);
}

static bool read_links(const GaugeFormat *format, Links *links, const char *path,
                       const GaugeHeader *header, Checksum *checksum, Error *error) {
    (void)format, (void)header;
    size_t start[LINK_AXES] = {0}, count[LINK_AXES] = {[4] = 4, links->colours, links->colours};
    for (int mu = 0; mu < 4; mu++) {
        start[3 - mu] = (size_t)links->lattice->origin[mu];
        count[3 - mu] = (size_t)links->lattice->local[mu];
    }
    Reader *reader = reader_open(path, GAUGE_FORMAT);
    reader_get_block(reader, "links", VALUE_COMPLEX, LINK_AXES, start, count, links->values);
    const Sites sites = links_as_sites(links);
    for (int t = 0; t < links->lattice->local[3]; t++)
        sites_take_slice(&sites, t, 0, checksum);
    return comm_agree(links->comm, reader_close(reader, error), error);
}

static size_t site_bytes(const GaugeHeader *header) {
    return 4 * sizeof(double complex) * header->colours * header->colours;
}

static void take_slice(const GaugeFormat *format, Links *links, const GaugeHeader *header, int t,
                       const char *bytes, Checksum *checksum) {
    (void)format;
    const size_t size = site_bytes(header) * lattice_slice_sites(links->lattice);
    memcpy((char *)links->values + t * size, bytes, size);
    const Sites sites = links_as_sites(links);
    sites_take_slice(&sites, t, 0, checksum);
}

const GaugeFormat HDF5_GAUGE = {"HDF5",
                                SUM_SCIDAC,
                                .has_any_dimensions = true,
                                .recognise = recognise,
                                .inspect = inspect,
                                .read = read_links,
                                .site_bytes = site_bytes,
                                .take_slice = take_slice,
                                .endings = {"h5"},
                                .holds_label = true,
                                .holds_lfn = true};

void gauge_file_put(Writer *writer, const GaugeRecord *record, const Sites *links) {
    const int *size = links->lattice->size, colours = (int)lround(sqrt(links->components / 4.0));
    const Shape shape = {.axes = {{"t", size[3]},
                                  {"z", size[2]},
                                  {"y", size[1]},
                                  {"x", size[0]},
                                  {"direction", 4},
                                  {"row", colours},
                                  {"column", colours}}};
    writer_put_numbers(writer, "/", "trajectory", VALUE_LONG, &record->trajectory, 1);
    writer_put_numbers(writer, "/", "plaquette", VALUE_REAL, &record->plaquette, 1);
    if (!isnan(record->rectangle))
        writer_put_numbers(writer, "/", "rectangle", VALUE_REAL, &record->rectangle, 1);
    for (int i = 0; i < record->note_count; i++)
        writer_put_numbers(writer, "/", record->notes[i].name, VALUE_REAL, record->notes[i].values,
                           2);
    if (record->tuning)
        writer_put_text(writer, "/", "tuning", record->tuning);
    put_labels(writer, &record->labels);
    writer_reserve_field(writer, "links", &shape);
    writer_fill_field(writer, 0, links);
}

bool gauge_file_write(const Comm *comm, Target target, const GaugeRecord *record,
                      const Sites *links, Error *error) {
    Writer *writer = writer_begin(comm, target, GAUGE_FORMAT, record->provenance);
    gauge_file_put(writer, record, links);
    return writer_publish(writer, error);
}
