#include "comm/blocks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "comm/rows.h"

struct BlockFile {
    const Comm *comm;
    FileBlock block;
    FileAccess access;
    int descriptor;
    RowTrade *trade; // NULL if a block's slice is a run as it is
    char *run;
    Error error;
};

static bool is_sound(const BlockFile *file) {
    return file->error.status == STATUS_OK;
}

static void check(BlockFile *file, bool ok) {
    if (ok || !is_sound(file))
        return;
    if (errno)
        error_from_system(&file->error, "cannot %s",
                          file->access == FOR_WRITING ? "write" : "read");
    else
        error_set(&file->error, STATUS_FILE, "cut short");
}

size_t block_slice_bytes(const FileBlock *block) {
    return block->site_bytes * block->local[0] * block->local[1] * block->local[2];
}

BlockFile *blocks_open(const Comm *comm, const char *path, const FileBlock *block,
                       FileAccess access) {
    BlockFile *file = allocate(1, sizeof *file);
    // Write-only, or else an NFS client may write back whole pages, with a neighbour's bytes.
    const int mode = access == FOR_WRITING ? O_WRONLY : O_RDONLY;
    *file = (BlockFile){comm, *block, access, open(path, mode | O_CLOEXEC)};
    check(file, file->descriptor >= 0);
    if (block->local[0] < block->size[0] || block->local[1] < block->size[1]) {
        file->trade = row_trade_create(comm, block);
        file->run = allocate(block_slice_bytes(block), 1);
    }
    return file;
}

static off_t run_offset(const FileBlock *block, int t) {
    uint64_t runs = (uint64_t)block->origin[3] + (uint64_t)t;
    for (int axis = 0; axis < 3; axis++)
        runs *= (uint64_t)(block->size[axis] / block->local[axis]);
    return (off_t)(block->offset + (runs + block_place_in_slice(block)) * block_slice_bytes(block));
}

static void move_run(BlockFile *file, int t, char *run) {
    const off_t start = run_offset(&file->block, t),
                length = (off_t)block_slice_bytes(&file->block);
    for (off_t done = 0, moved; is_sound(file) && done < length; done += moved) {
        errno = 0;
        moved = file->access == FOR_WRITING
                    ? pwrite(file->descriptor, run + done, length - done, start + done)
                    : pread(file->descriptor, run + done, length - done, start + done);
        check(file, moved > 0);
    }
    if (file->access == FOR_WRITING) // the disk works on this slice while the next is fetched
        sync_file_range(file->descriptor, start, length, SYNC_FILE_RANGE_WRITE);
}

void blocks_write(BlockFile *file, int t, const void *slice) {
    if (file->trade)
        row_trade_to_run(file->trade, file->run, slice);
    move_run(file, t, file->trade ? file->run : (char *)slice);
}

void blocks_read(BlockFile *file, int t, void *slice) {
    move_run(file, t, file->trade ? file->run : slice);
    if (file->trade)
        row_trade_to_block(file->trade, slice, file->run);
}

bool blocks_close(BlockFile *file, Error *error) {
    if (file->descriptor >= 0) {
        check(file, file->access == FOR_READING || fsync(file->descriptor) == 0);
        check(file, close(file->descriptor) == 0);
    }
    const bool ok = comm_agree(file->comm, is_sound(file), &file->error);
    if (!ok)
        *error = file->error;
    row_trade_destroy(file->trade);
    free(file->run);
    free(file);
    return ok;
}
