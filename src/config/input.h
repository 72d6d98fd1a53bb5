// An input file with its --set overrides. Failures have STATUS_INPUT and name file, line and cause.
#pragma once

#include "base/log.h"
#include "config/schema.h"

enum { INPUT_MAX_BYTES = 4 << 20 };

typedef struct Input Input;

// Parses `size` bytes of NUL-terminated `text`; `name` stands for it in messages. NULL on failure.
Input *input_parse(const char *name, const char *text, size_t size, Error *error);

// Also frees the strings and lists of the settings that were read from it. Accepts NULL.
void input_destroy(Input *input);

// For an input that the user wrote: its notices go to the log, and a key that it should not have is
// looked up among those of all commands. Both must outlive the input.
void input_address_user(Input *input, Log *log, const CommandKeys *commands);

// Makes `memory` live as long as the input, and returns it.
void *input_own(Input *input, void *memory);

// The text as it was given.
const char *input_text(const Input *input);

// Applies "path=value", as in "hmc.steps=8", "quarks[0].kappa=0.15" or "hmc.start=cold".
bool input_override(Input *input, const char *assignment, Error *error);

// Sets a key outside all groups from the text of a valid value.
void input_assign(Input *input, const char *name, const char *value);

// Checks the input against a schema and fills the zeroed struct that the schema describes.
bool input_read(Input *input, const Key *schema, void *settings, Error *error);

// The same for a schema of only some of its keys. It gives no notices.
bool input_read_part(Input *input, const Key *schema, void *settings, Error *error);

// Checks the arrays by direction that input_read has met against the dimensions of a lattice.
bool input_fits_dimensions(const Input *input, int dimensions, Error *error);

// The text of the key at `path`; NULL if it is absent or no text.
const char *input_word(const Input *input, const char *path);

// Whether the input has the key at `path`. After input_read, it has those with defaults too.
bool input_has(const Input *input, const char *path);

// Records that the key at `path`, such as "quarks.[1].name", has an impossible value.
PRINTF_LIKE(4)
void input_refuse(const Input *input, const char *path, Error *error, const char *format, ...);
#define REFUSE(...) (input_refuse(__VA_ARGS__), false)

// Gives notice that its value is possible, but may not do what the user expects.
void input_notice(const Input *input, const char *path, const char *text);
