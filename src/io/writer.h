// Writing an HDF5 file that is either whole or absent. All calls are collective, and the root's
// values are the ones stored. The first failure is kept, and reported by writer_publish.
#pragma once

#include "base/directory.h"
#include "io/array.h"
#include "io/provenance.h"
#include "io/sites.h"

typedef struct Writer Writer;

// The root's name for the draft of `path`. The caller frees it.
char *draft_shared_path(const Comm *comm, const char *path);

// Begins a draft, with the root attributes that every file has. `format` names its kind. Only the
// root's directory need be open.
Writer *writer_begin(const Comm *comm, Target target, const char *format,
                     const Provenance *provenance);

// Asks for a seal; see src/io/seal.h. A file with a field gets none.
void writer_want_seal(Writer *writer);

// Gives the file its name, and frees the writer. Fails with STATUS_FILE.
bool writer_publish(Writer *writer, Error *error);

// Removes the draft, and frees the writer. Accepts NULL.
void writer_discard(Writer *writer);

// False once anything has failed, so that long work can end early.
bool writer_is_sound(const Writer *writer);

// The functions that put something accept NULL, and then do nothing.

// An empty group, with those that lead to it.
void writer_put_group(Writer *writer, const char *name);

// Attributes of an existing group or array. A single number is stored as a scalar.
void writer_put_numbers(Writer *writer, const char *owner, const char *name, ValueType type,
                        const void *values, int count);
void writer_put_text(Writer *writer, const char *owner, const char *name, const char *text);

// Text as an array of one fixed-length string, which is what readers of Hadrons' layout need.
void writer_put_label(Writer *writer, const char *owner, const char *name, const char *text);

// An array, with the groups that lead to it. It has a checksum that HDF5 checks on every read.
void writer_put_array(Writer *writer, const char *name, const Shape *shape, const void *values);

// An array [t, z, y, x] like that, of which each rank gives the real numbers on its own sites, in
// file order. They pass through the root, one time slice after another.
void writer_put_density(Writer *writer, const char *name, const Lattice *lattice,
                        const double *values);

// Makes room for a complex array whose axes include t, z, y and x. Nothing can be put after it.
void writer_reserve_field(Writer *writer, const char *name, const Shape *shape);

// Fills one lattice of that array; `index` runs over the axes before t. The file gets the checksum
// of them all, with their sites numbered in the order of the file.
void writer_fill_field(Writer *writer, int index, const Sites *sites);
