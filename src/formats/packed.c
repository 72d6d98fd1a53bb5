// Links in the order that ILDG, NERSC and MILC have in common, and their three checksums.
#include <stdlib.h>
#include <zlib.h>

#include "base/memory.h"
#include "formats/private.h"

static void add_site(Checksum *checksum, SumKind kind, Encoding encoding, const char *bytes,
                     int64_t number) {
    const size_t length = 4 * encoded_link_bytes(encoding);
    if (kind == SUM_SCIDAC) {
        checksum_add(checksum, (uint32_t)crc32_z(0, (const Bytef *)bytes, length), number);
        return;
    }
    const int64_t words = (int64_t)length / 4;
    for (int64_t i = 0; i < words; i++) {
        const uint32_t word = decode_word(encoding, bytes + 4 * i);
        if (kind == SUM_MILC)
            checksum_add(checksum, word, number * words + i);
        else
            checksum->sums[0] += word;
    }
}

void checksum_merge(SumKind kind, Checksum *checksum, Checksum other) {
    for (int i = 0; i < 2; i++)
        checksum->sums[i] = kind == SUM_NERSC ? checksum->sums[i] + other.sums[i]
                                              : checksum->sums[i] ^ other.sums[i];
}

void checksum_combine(const Comm *comm, SumKind kind, Checksum *checksum) {
    if (kind != SUM_NERSC) {
        comm_xor(comm, checksum->sums, 2);
        return;
    }
    double sum = checksum->sums[0]; // exact for any number of ranks
    comm_sum(comm, &sum, 1);
    checksum->sums[0] = (uint32_t)(uint64_t)sum;
}

size_t packed_site_bytes(const GaugeHeader *header) {
    return 4 * encoded_link_bytes(header->encoding);
}

uint64_t packed_last_time_link(const GaugeHeader *header) {
    const int *size = header->size;
    const uint64_t links = UINT64_C(4) * size[0] * size[1] * size[2] * size[3];
    return header->offset + (links - 1) * encoded_link_bytes(header->encoding);
}

void packed_take_slice(const GaugeFormat *format, Links *links, const GaugeHeader *header, int t,
                       const char *bytes, Checksum *checksum) {
    const Lattice *lattice = links->lattice;
    const size_t link_bytes = encoded_link_bytes(header->encoding);
    SiteLinks *site = foreign_sites(links) + (size_t)t * lattice_slice_sites(lattice);
    for (int place = 0; place < lattice_slice_sites(lattice); place++, site++) {
        add_site(checksum, format->sum, header->encoding, bytes, site_number(lattice, t, place));
        for (int mu = 0; mu < 4; mu++, bytes += link_bytes)
            (*site)[mu] = decode_link(header->encoding, bytes);
    }
}

bool packed_read(const GaugeFormat *format, Links *links, const char *path,
                 const GaugeHeader *header, Checksum *checksum, Error *error) {
    const FileBlock block = sites_block(links->lattice, packed_site_bytes(header), header->offset);
    BlockFile *file = blocks_open(links->comm, path, &block, FOR_READING);
    char *slice = allocate(block_slice_bytes(&block), 1);
    for (int t = 0; t < links->lattice->local[3]; t++) {
        blocks_read(file, t, slice);
        packed_take_slice(format, links, header, t, slice, checksum);
    }
    free(slice);
    return blocks_close(file, error);
}

bool packed_write(const GaugeFormat *format, const Links *links, const char *path, uint64_t offset,
                  Checksum *checksum, Error *error) {
    const Lattice *lattice = links->lattice;
    const size_t link_bytes = encoded_link_bytes(format->written_as);
    const FileBlock block = sites_block(lattice, 4 * link_bytes, offset);
    BlockFile *file = blocks_open(links->comm, path, &block, FOR_WRITING);
    char *slice = allocate(block_slice_bytes(&block), 1);
    SiteLinks *site = foreign_sites(links);
    for (int t = 0; t < lattice->local[3]; t++) {
        for (int place = 0; place < lattice_slice_sites(lattice); place++, site++) {
            char *bytes = slice + place * block.site_bytes;
            for (int mu = 0; mu < 4; mu++)
                encode_link(format->written_as, bytes + mu * link_bytes, &(*site)[mu]);
            add_site(checksum, format->sum, format->written_as, bytes,
                     site_number(lattice, t, place));
        }
        blocks_write(file, t, slice);
    }
    free(slice);
    return blocks_close(file, error);
}
