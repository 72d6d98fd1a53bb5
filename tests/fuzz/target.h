#pragma once

#include <stddef.h>
#include <stdint.h>

// libFuzzer calls it with each input. It returns 0, or else aborts.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
