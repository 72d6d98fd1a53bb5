#pragma once

#include "run/chain.h"
#include "run/history.h"

// Adds the row of the trajectory that the chain has just done. Returns its solver iterations.
int64_t record_trajectory(History *history, const Chain *chain, const Trajectory *trajectory);
