// openQCD's exported configurations. They run over the odd sites, with z fastest, then y, x and t.
// For each of t, x, y, z, a site x has the links U(x, mu) and U(x - mu, mu).
#include <stdlib.h>

#include "base/memory.h"
#include "formats/private.h"

enum { PLAQUETTE = 16, LINKS = 24 }; // places in the header

static const Encoding ENCODING = {64, .big_endian = false, .rows = 3};

// The place of a direction in the file, where time comes first.
static size_t slot_of(int mu) {
    return (size_t)(mu + 1) % 4;
}

static int extent_of(const Specimen *specimen, int mu) {
    return (int)decode_word(ENCODING, specimen->start + 4 * slot_of(mu));
}

// There is no magic number, but no other format begins with four small integers.
static bool recognise(const Specimen *specimen) {
    for (int mu = 0; mu < 4; mu++)
        if (extent_of(specimen, mu) < 1 || extent_of(specimen, mu) > UINT16_MAX)
            return false;
    return specimen->length >= LINKS;
}

static bool inspect(const Specimen *specimen, GaugeHeader *header, Error *error) {
    for (int mu = 0; mu < 4; mu++)
        header->size[mu] = extent_of(specimen, mu);
    header->encoding = ENCODING;
    header->offset = LINKS;
    header->plaquette = decode_real(ENCODING, specimen->start + PLAQUETTE) / FOREIGN_COLOURS;
    const int *size = header->size;
    if ((double)(specimen->length - LINKS) == 192.0 * size[0] * size[1] * size[2] * size[3])
        return FAIL(error, STATUS_FILE,
                    "it has the length of a quark field in openQCD's format, and not of links");
    return header_check_length(header, specimen->length - LINKS, error) ||
           FAIL_WITHIN(error, "as an openQCD file");
}

// The first site is at t = 0, and its second link arrives from the last slice.
static uint64_t last_time_link(const GaugeHeader *header) {
    return header->offset + sizeof(Link);
}

static FileBlock block_of_odd_sites(const Lattice *lattice) {
    const int *size = lattice->size, *local = lattice->local, *origin = lattice->origin;
    return (FileBlock){{size[2] / 2, size[1], size[0], size[3]},
                       {local[2] / 2, local[1], local[0], local[3]},
                       {origin[2] / 2, origin[1], origin[0], origin[3]},
                       8 * sizeof(Link),
                       LINKS};
}

// The local site of an entry in the block's slice at the time t.
static int odd_site(const Lattice *lattice, int t, int entry) {
    const int half = lattice->local[2] / 2, line = entry / half;
    int x[4] = {line / lattice->local[1], line % lattice->local[1], 2 * (entry % half), t};
    x[2] += site_parity(x) == EVEN;
    return lattice_lexicographic(lattice, x);
}

// A link from below the block is kept at first as if the block were periodic.
static void scatter_entry(Links *links, int site, const char *bytes) {
    for (int mu = 0; mu < 4; mu++) {
        const char *pair = bytes + 2 * slot_of(mu) * sizeof(Link);
        const Bearing bearing = links_bearing(links, site, mu);
        const int steps = bearing.coordinate ? -1 : links->lattice->local[mu] - 1;
        foreign_sites(links)[site][mu] = decode_link(ENCODING, pair);
        foreign_sites(links)[site + steps * bearing.stride][mu] =
            decode_link(ENCODING, pair + sizeof(Link));
    }
}

// Hands those links, which begin on even sites of the top layer, to the ranks below.
static void pass_down(Links *links, int mu) {
    const Lattice *lattice = links->lattice;
    const int top = lattice->local[mu] - 1;
    SiteLinks *from_above = links_fetch_layer(links, mu, top, 1);
    for (int index = 0; index < lattice_sites(lattice, EVEN); index++) {
        int x[4];
        lattice_coordinates(lattice, EVEN, index, x);
        const int site = lattice_lexicographic(lattice, x);
        if (x[mu] == top)
            foreign_sites(links)[site][mu] =
                from_above[links_bearing(links, site, mu).place_in_layer][mu];
    }
    free(from_above);
}

static bool read_links(const GaugeFormat *format, Links *links, const char *path,
                       const GaugeHeader *header, Checksum *checksum, Error *error) {
    (void)format, (void)header, (void)checksum;
    const Lattice *lattice = links->lattice;
    const FileBlock block = block_of_odd_sites(lattice);
    BlockFile *file = blocks_open(links->comm, path, &block, FOR_READING);
    char *slice = allocate(block_slice_bytes(&block), 1);
    for (int t = 0; t < lattice->local[3]; t++) {
        blocks_read(file, t, slice);
        for (int entry = 0; entry < lattice_slice_sites(lattice) / 2; entry++)
            scatter_entry(links, odd_site(lattice, t, entry), slice + entry * block.site_bytes);
    }
    free(slice);
    for (int mu = 0; mu < 4; mu++)
        if (lattice->grid.shape[mu] > 1)
            pass_down(links, mu);
    return blocks_close(file, error);
}

static void gather_entry(char *bytes, const Links *links, int site, SiteLinks *const below[4]) {
    for (int mu = 0; mu < 4; mu++) {
        char *pair = bytes + 2 * slot_of(mu) * sizeof(Link);
        const Bearing bearing = links_bearing(links, site, mu);
        const Link *behind = bearing.coordinate ? foreign_sites(links)[site - bearing.stride]
                                                : below[mu][bearing.place_in_layer];
        encode_link(ENCODING, pair, &foreign_sites(links)[site][mu]);
        encode_link(ENCODING, pair + sizeof(Link), &behind[mu]);
    }
}

static bool write_links(const GaugeFormat *format, const Links *links, const char *path,
                        uint64_t offset, Checksum *checksum, Error *error) {
    (void)format, (void)offset, (void)checksum;
    const Lattice *lattice = links->lattice;
    SiteLinks *below[4];
    for (int mu = 0; mu < 4; mu++)
        below[mu] = links_fetch_layer(links, mu, lattice->local[mu] - 1, -1);
    const FileBlock block = block_of_odd_sites(lattice);
    BlockFile *file = blocks_open(links->comm, path, &block, FOR_WRITING);
    char *slice = allocate(block_slice_bytes(&block), 1);
    for (int t = 0; t < lattice->local[3]; t++) {
        for (int entry = 0; entry < lattice_slice_sites(lattice) / 2; entry++)
            gather_entry(slice + entry * block.site_bytes, links, odd_site(lattice, t, entry),
                         below);
        blocks_write(file, t, slice);
    }
    free(slice);
    for (int mu = 0; mu < 4; mu++)
        free(below[mu]);
    return blocks_close(file, error);
}

static void frame(const Frame *frame) {
    char head[LINKS];
    for (int mu = 0; mu < 4; mu++)
        encode_word(ENCODING, head + 4 * slot_of(mu), (uint32_t)frame->links->lattice->size[mu]);
    encode_real(ENCODING, head + PLAQUETTE, FOREIGN_COLOURS * frame->record->plaquette);
    fwrite(head, sizeof head, 1, frame->head);
}

const GaugeFormat OPENQCD_GAUGE = {.name = "openQCD",
                                   .plaquette_tolerance = 1e-10,
                                   .recognise = recognise,
                                   .inspect = inspect,
                                   .read = read_links,
                                   .last_time_link = last_time_link,
                                   .endings = {"openqcd"},
                                   .written_as = {64, .big_endian = false, .rows = 3},
                                   .frame = frame,
                                   .write = write_links};
