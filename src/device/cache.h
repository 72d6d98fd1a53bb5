// Built programs on disk, in $LQCD_CACHE, else $XDG_CACHE_HOME/lqcd, else ~/.cache/lqcd.
// Any number of processes may share it. An unusable cache only costs time, so nothing here fails.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The bytes stored under `key`, or NULL if they are absent or damaged. The caller frees them.
unsigned char *cache_load(uint64_t key, size_t *size);

void cache_store(uint64_t key, const unsigned char *bytes, size_t size);

bool cache_is_writable(void);
