// Messages between pairs of ranks that are all in flight at once. A message is matched by its
// index, and has a multiple of 8 bytes. Each rank sends and receives at most one of each index.
#pragma once

#include "comm/comm.h"

typedef struct Messages Messages;

// For indices below `count`, which is at most 1024.
Messages *messages_begin(const Comm *comm, int count);

// These return at once. The bytes are in use until the message has arrived, or until the end.
void messages_send(Messages *messages, int index, const void *bytes, size_t size, int to);
void messages_receive(Messages *messages, int index, void *bytes, size_t size, int from);

// Both are true of an index that is not to be received.
bool messages_has_arrived(Messages *messages, int index);
void messages_await(Messages *messages, int index);

// Waits for all that were sent or are to be received, and frees them.
void messages_end(Messages *messages);

// A block that goes to one rank while one of the same size comes from another.
typedef struct {
    const void *outgoing;
    void *incoming;
    size_t bytes;
    int to, from;
} Shift;

// Collective.
void comm_shift(const Comm *comm, Shift shift);
