#include "comm/rows.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "comm/private.h"

// How an array of rows is divided among the partners.
typedef struct {
    int *counts, *starts;
} Shares;

struct RowTrade {
    MPI_Comm partners;
    MPI_Datatype row;
    size_t row_bytes;
    int rows;
    Shares of_block; // its rows are in file order, and so already sorted by run
    Shares of_sorted;
    char *sorted; // the run's rows, sorted by the block that they belong to
    int *places;  // of each of the run's rows, in `sorted`
};

static int blocks_along(const FileBlock *block, int axis) {
    return block->size[axis] / block->local[axis];
}

static int place_of(const FileBlock *block, int column, int y, int z) {
    return column + blocks_along(block, 0) *
                        (y / block->local[1] + blocks_along(block, 1) * (z / block->local[2]));
}

int block_place_in_slice(const FileBlock *block) {
    return place_of(block, block->origin[0] / block->local[0], block->origin[1], block->origin[2]);
}

// Rows of the whole slice are numbered in file order.
static int64_t number_of_own_row(const FileBlock *block, int row) {
    const int64_t y = block->origin[1] + row % block->local[1];
    const int64_t z = block->origin[2] + row / block->local[1];
    return block->origin[0] / block->local[0] + blocks_along(block, 0) * (y + block->size[1] * z);
}

static int owner_of_row(const FileBlock *block, int64_t number) {
    const int columns = blocks_along(block, 0), line = (int)(number / columns);
    return place_of(block, (int)(number % columns), line % block->size[1], line / block->size[1]);
}

static void plan(RowTrade *trade, const FileBlock *block, int partners) {
    const int64_t first = (int64_t)block_place_in_slice(block) * trade->rows;
    for (int row = 0; row < trade->rows; row++) {
        trade->of_block.counts[number_of_own_row(block, row) / trade->rows]++;
        trade->places[row] = trade->of_sorted.counts[owner_of_row(block, first + row)]++;
    }
    for (int i = 1; i < partners; i++) {
        trade->of_block.starts[i] = trade->of_block.starts[i - 1] + trade->of_block.counts[i - 1];
        trade->of_sorted.starts[i] =
            trade->of_sorted.starts[i - 1] + trade->of_sorted.counts[i - 1];
    }
    for (int row = 0; row < trade->rows; row++)
        trade->places[row] += trade->of_sorted.starts[owner_of_row(block, first + row)];
}

static Shares shares_create(int partners) {
    return (Shares){allocate(partners, sizeof(int)), allocate(partners, sizeof(int))};
}

static void shares_destroy(Shares shares) {
    free(shares.counts);
    free(shares.starts);
}

RowTrade *row_trade_create(const Comm *comm, const FileBlock *block) {
    const int partners = blocks_along(block, 0) * blocks_along(block, 1) * blocks_along(block, 2);
    const int rows = block->local[1] * block->local[2];
    RowTrade *trade = allocate(1, sizeof *trade);
    *trade = (RowTrade){.row_bytes = block->site_bytes * block->local[0],
                        .rows = rows,
                        .of_block = shares_create(partners),
                        .of_sorted = shares_create(partners),
                        .sorted = allocate(block_slice_bytes(block), 1),
                        .places = allocate(rows, sizeof(int))};
    MPI_Comm_split(comm->world, block->origin[3], block_place_in_slice(block), &trade->partners);
    MPI_Type_contiguous((int)trade->row_bytes, MPI_BYTE, &trade->row);
    MPI_Type_commit(&trade->row);
    plan(trade, block, partners);
    return trade;
}

void row_trade_destroy(RowTrade *trade) {
    if (!trade)
        return;
    MPI_Type_free(&trade->row);
    MPI_Comm_free(&trade->partners);
    shares_destroy(trade->of_block);
    shares_destroy(trade->of_sorted);
    free(trade->sorted);
    free(trade->places);
    free(trade);
}

static void exchange(const RowTrade *trade, void *to, Shares of_to, const void *from,
                     Shares of_from) {
    MPI_Alltoallv(from, of_from.counts, of_from.starts, trade->row, to, of_to.counts, of_to.starts,
                  trade->row, trade->partners);
}

void row_trade_to_run(RowTrade *trade, char *run, const void *slice) {
    const size_t bytes = trade->row_bytes;
    exchange(trade, trade->sorted, trade->of_sorted, slice, trade->of_block);
    for (int row = 0; row < trade->rows; row++)
        memcpy(run + row * bytes, trade->sorted + trade->places[row] * bytes, bytes);
}

void row_trade_to_block(RowTrade *trade, void *slice, const char *run) {
    const size_t bytes = trade->row_bytes;
    for (int row = 0; row < trade->rows; row++)
        memcpy(trade->sorted + trade->places[row] * bytes, run + row * bytes, bytes);
    exchange(trade, slice, trade->of_block, trade->sorted, trade->of_sorted);
}
