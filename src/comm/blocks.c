#include "comm/blocks.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "comm/private.h"

enum { PIECE_BYTES = 1 << 28 }; // MPI libraries mishandle single transfers near 2 GB

static bool succeeded(int code, Error *error) {
    if (code == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(code, text, &length);
    return FAIL(error, STATUS_FILE, "%s", text);
}

static bool view_block(MPI_File file, const FileBlock *block, MPI_Datatype site, Error *error) {
    MPI_Datatype view;
    MPI_Type_create_subarray(4, block->size, block->local, block->origin, MPI_ORDER_FORTRAN, site,
                             &view);
    MPI_Type_commit(&view);
    const int code =
        MPI_File_set_view(file, (MPI_Offset)block->offset, site, view, "native", MPI_INFO_NULL);
    MPI_Type_free(&view);
    return succeeded(code, error);
}

static bool transfer_piece(MPI_File file, bool writing, char *sites, int count, MPI_Datatype site,
                           Error *error) {
    MPI_Status status;
    errno = 0;
    const int code = writing ? MPI_File_write_all(file, sites, count, site, &status)
                             : MPI_File_read_all(file, sites, count, site, &status);
    const int cause = errno;
    int moved = 0;
    if (code == MPI_SUCCESS)
        MPI_Get_count(&status, site, &moved);
    // Open MPI reports a full disk only through errno when several ranks write.
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EIO)
        return FAIL(error, STATUS_FILE, "%s", strerror(cause));
    return succeeded(code, error) &&
           (moved == count || FAIL(error, STATUS_FILE, "only part of the data was transferred"));
}

static bool transfer(const Comm *comm, const char *path, const FileBlock *block, bool writing,
                     char *sites, Error *error) {
    MPI_File file;
    const int mode = writing ? MPI_MODE_WRONLY : MPI_MODE_RDONLY;
    const int opened = MPI_File_open(comm->world, path, mode, MPI_INFO_NULL, &file);
    if (!comm_agree(comm, succeeded(opened, error), error))
        return false;
    MPI_Datatype site;
    MPI_Type_contiguous((int)block->site_bytes, MPI_BYTE, &site);
    MPI_Type_commit(&site);
    bool ok = comm_agree(comm, view_block(file, block, site, error), error);

    const int *local = block->local;
    const size_t total = (size_t)local[0] * local[1] * local[2] * local[3];
    const size_t piece = PIECE_BYTES / block->site_bytes;
    for (size_t done = 0; ok && done < total; done += piece) {
        char *first = sites + done * block->site_bytes;
        ok = transfer_piece(file, writing, first, (int)MIN(piece, total - done), site, error);
        ok = comm_agree(comm, ok, error);
    }
    if (ok && writing)
        ok = succeeded(MPI_File_sync(file), error);
    const int closed = MPI_File_close(&file);
    MPI_Type_free(&site);
    return comm_agree(comm, ok && succeeded(closed, error), error);
}

bool blocks_write(const Comm *comm, const char *path, const FileBlock *block, const void *sites,
                  Error *error) {
    return transfer(comm, path, block, true, (char *)sites, error);
}

bool blocks_read(const Comm *comm, const char *path, const FileBlock *block, void *sites,
                 Error *error) {
    return transfer(comm, path, block, false, sites, error);
}
