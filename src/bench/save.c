#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "bench/problems.h"
#include "gauge/files.h"
#include "io/writer.h"

enum { ROUNDS = 5, BLOCK_BYTES = 8 << 20 };

// Of bytes that a file system can neither skip nor compress.
static uint64_t *create_block(void) {
    const size_t words = BLOCK_BYTES / sizeof(uint64_t);
    uint64_t *block = allocate(words, sizeof *block);
    for (size_t i = 1; i < words; i++)
        block[i] = text_hash(block[i - 1], "lqcd");
    return block;
}

static bool write_plainly(const char *path, const void *block, int64_t bytes, Error *error) {
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    ssize_t written = file;
    for (; written >= 0 && bytes > 0; bytes -= written)
        written = write(file, block, MIN(bytes, BLOCK_BYTES));
    bool ok = written >= 0 && fsync(file) == 0;
    ok = file >= 0 && close(file) == 0 && ok;
    return ok || FAIL(error, STATUS_FILE, "%s: cannot write: %s", path, strerror(errno));
}

// The seconds since `started`, with the file then removed.
static double end_round(const Comm *comm, const char *path, double started) {
    const double seconds = clock_seconds() - started;
    if (comm_is_root(comm))
        unlink(path);
    comm_any(comm, true); // the next round starts together
    return seconds;
}

static int rising(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static double median(double *seconds) {
    qsort(seconds, ROUNDS, sizeof *seconds, rising);
    return seconds[ROUNDS / 2];
}

bool bench_save(Domain *domain, const char *directory, BenchResults *results, Error *error) {
    const Comm *comm = domain->comm;
    Gauge *gauge = gauge_create(domain, 3);
    gauge_set_random(gauge, stream_for((RandomStream){0}, RANDOM_BENCH, 0));
    const int64_t bytes = domain->lattice.volume * (int64_t)sizeof(SiteLinks);
    const GaugeRecord record = {0, &(Provenance){"", "", results->device}};
    char *name = text_format("%s/bench.h5", directory), *path = draft_shared_path(comm, name);
    uint64_t *block = create_block();
    double saves[ROUNDS], plain[ROUNDS];
    bool ok = true;
    for (int round = 0; ok && round < ROUNDS; round++) {
        double started = clock_seconds();
        ok = gauge_save(gauge, (Target){.path = path}, record, error);
        saves[round] = end_round(comm, path, started);
        started = clock_seconds();
        ok = ok && comm_agree(comm, !comm_is_root(comm) || write_plainly(path, block, bytes, error),
                              error);
        plain[round] = end_round(comm, path, started);
    }
    if (ok) {
        BenchResult result = {PROBLEM_SAVE, .bits = 64, .columns = 1, .seconds = median(saves),
                              .plain_gbs = 1e-9 * (double)bytes / median(plain)};
        result.gbs = 1e-9 * (double)bytes / result.seconds;
        results_add(results, domain, result);
    }
    free(block);
    free(path);
    free(name);
    gauge_destroy(gauge);
    return ok;
}
