#pragma once

#include "run/chain.h"
#include "run/history.h"

// Logs what a person needs to tune a run, from the trajectories after `after`: those past
// thermalising if there are any, else all.
void summary_log(Log *log, const History *history, const Chain *chain, int64_t after);
