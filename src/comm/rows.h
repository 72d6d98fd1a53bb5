// Private to src/comm: trading the rows of a time slice among the ranks that share it.
//
// A row is a block's sites along the fastest axis. Each rank has R of them in its block, and is
// responsible for a run of R rows that are consecutive in the file.
#pragma once

#include "comm/blocks.h"

typedef struct RowTrade RowTrade;

// The number of a block among those that share its slices, and so of its run.
int block_place_in_slice(const FileBlock *block);

// All of these are collective. Destroying accepts NULL.
RowTrade *row_trade_create(const Comm *comm, const FileBlock *block);
void row_trade_destroy(RowTrade *trade);

void row_trade_to_run(RowTrade *trade, char *run, const void *slice);
void row_trade_to_block(RowTrade *trade, void *slice, const char *run);
