#include "formats/ahead.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/files.h"
#include "base/memory.h"
#include "formats/private.h"

enum { MOST_THREADS = 8 };

typedef struct {
    ReadAhead *ahead;
    pthread_t thread;
    Checksum checksum; // of the time slices that it took
} Share;

struct ReadAhead {
    const GaugeHeader *header;
    int descriptor;
    struct stat status; // of the file when it was opened
    Links links;
    atomic_int next_time;
    atomic_bool has_failed;
    Share shares[MOST_THREADS];
    int threads;
};

// With x unsplit, the rank's sites at one z are one run of bytes.
static bool read_slice(const ReadAhead *ahead, int t, char *slice, size_t site_bytes) {
    const Lattice *lattice = ahead->links.lattice;
    const int plane = lattice->local[0] * lattice->local[1];
    const size_t bytes = plane * site_bytes;
    bool ok = true;
    for (int z = 0; ok && z < lattice->local[2]; z++) {
        const uint64_t place =
            ahead->header->offset + site_number(lattice, t, z * plane) * site_bytes;
        ok = pread(ahead->descriptor, slice + z * bytes, bytes, (off_t)place) == (ssize_t)bytes;
    }
    return ok;
}

static void *read_slices(void *context) {
    Share *share = context;
    ReadAhead *ahead = share->ahead;
    const GaugeHeader *header = ahead->header;
    const GaugeFormat *format = GAUGE_FORMATS[header->format];
    const Lattice *lattice = ahead->links.lattice;
    const size_t site_bytes = format->site_bytes(header);
    char *slice = allocate((size_t)lattice_slice_sites(lattice), site_bytes);
    for (int t; !ahead->has_failed && (t = ahead->next_time++) < lattice->local[3];) {
        if (read_slice(ahead, t, slice, site_bytes))
            format->take_slice(format, &ahead->links, header, t, slice, &share->checksum);
        else
            ahead->has_failed = true;
    }
    free(slice);
    return NULL;
}

ReadAhead *read_ahead_start(const Comm *comm, const Lattice *lattice, const char *path,
                            const GaugeHeader *header) {
    if (!GAUGE_FORMATS[header->format]->take_slice || !header->offset ||
        lattice->local[0] < lattice->size[0])
        return NULL;
    ReadAhead *ahead = allocate(1, sizeof *ahead);
    ahead->header = header;
    ahead->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ahead->has_failed = fstat(ahead->descriptor, &ahead->status) != 0;
    ahead->links = links_create(comm, lattice, header->colours);
    for (; ahead->threads < MAX(1, MIN(MOST_THREADS, cores_available() / 2)); ahead->threads++) {
        Share *share = &ahead->shares[ahead->threads];
        share->ahead = ahead;
        if (pthread_create(&share->thread, NULL, read_slices, share) != 0)
            break;
    }
    return ahead;
}

static void wait_for(ReadAhead *ahead, Checksum *checksum) {
    for (const Share *share = ahead->shares; share < ahead->shares + ahead->threads; share++) {
        pthread_join(share->thread, NULL);
        checksum_merge(GAUGE_FORMATS[ahead->header->format]->sum, checksum, share->checksum);
    }
    ahead->has_failed = ahead->has_failed || !ahead->threads;
    ahead->threads = 0;
}

void read_ahead_cancel(ReadAhead *ahead) {
    if (!ahead)
        return;
    ahead->has_failed = true;
    wait_for(ahead, &(Checksum){0});
    if (ahead->descriptor >= 0)
        close(ahead->descriptor);
    links_destroy(&ahead->links);
    free(ahead);
}

static bool is_unchanged(const ReadAhead *ahead, const char *path) {
    struct stat now;
    return stat(path, &now) == 0 && now.st_ino == ahead->status.st_ino &&
           file_date(now.st_mtim) == file_date(ahead->status.st_mtim);
}

bool read_ahead_finish(ReadAhead *ahead, Links *links, const char *path, const GaugeHeader *header,
                       GaugeFindings *findings, Error *error) {
    findings->checksum = (Checksum){0};
    if (ahead)
        wait_for(ahead, &findings->checksum);
    const bool is_read =
        !comm_any(links->comm, !ahead || ahead->has_failed || !is_unchanged(ahead, path));
    if (ahead && is_read) {
        double complex *unused = links->values;
        links->values = ahead->links.values;
        ahead->links.values = unused;
    }
    read_ahead_cancel(ahead);
    if (is_read)
        gauge_file_complete(links, header, findings);
    return is_read || gauge_file_read(links, path, header, findings, error);
}
