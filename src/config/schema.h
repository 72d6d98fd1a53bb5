// Tables that describe input keys. A module declares its table beside its settings struct, and the
// table drives reading, range checks, --help and the settings stored in outputs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// The comments give the C type of the member, and its value where an optional key is absent.
typedef enum {
    KEY_INT,     // int; 0
    KEY_LONG,    // int64_t; 0
    KEY_REAL,    // double; NaN
    KEY_SECONDS, // double, given as a number or as "[days-]hours:minutes:seconds"; NaN
    KEY_BOOL,    // bool; false
    KEY_TEXT,    // const char *; NULL
    KEY_CHOICE,  // int or enum, an index into `choices`, matched ignoring case; -1
    KEY_GROUP,   // a struct described by `members`
} KeyType;

// A table ends with an entry whose name is NULL.
typedef struct Key {
    const char *name;
    KeyType type;
    size_t offset;
    const char *help;

    const char *fallback; // the default, as input text. Without one, a key is required unless
    bool optional;        // it is optional
    bool physics;         // a run or a result that has another value is a different one
    bool may_change;      // a group in which that holds of no key, whatever its members say
    bool hidden;          // --help leaves it out
    bool keeps_empty;     // a list that means another thing if it is empty than if it is absent
    bool is_path;         // a text in which a leading ~ stands for a home directory

    // What other codes call it, up to a NULL. These are not accepted, but an error points here.
    const char *const *other_names;

    // What to tell the user of a value that is valid but may not be what was meant, or NULL.
    const char *(*doubt)(const void *value);

    double min, max; // for numbers; no limits if both are 0
    bool positive;   // zero is excluded too
    const char *const *choices;
    unsigned hidden_choices; // a bit for each that is read only to be refused with the reason
    const struct Key *members;

    // An array for x, y, z and perhaps t, from which a lattice of fewer dimensions leaves out z, or
    // y and z. Those entries then have the value `lacking`. See input_fits_dimensions.
    bool by_direction;
    int lacking;

    int length;          // if set, the member, or each entry of its list, is an array of this many
    int capacity;        // if set, the member points to a list of at most this many entries
    size_t count_offset; // of the int that holds the list's length, or an optional group's presence
    size_t group_size;   // of one struct in a list of groups
} Key;

// Opens the entry of a key, which is usually named after its struct member.
#define NAMED_KEY(key_name, Struct, member, key_type) \
    .name = (key_name), .type = (key_type), .offset = offsetof(Struct, member)
#define KEY(Struct, member, key_type) NAMED_KEY(#member, Struct, member, key_type)
#define KEY_LIST(Struct, count_member, limit) \
    .count_offset = offsetof(Struct, count_member), .capacity = (limit)

// A group that may be left out as a whole. Its struct has an `int given`, which is then 0.
#define NAMED_OPTIONAL_GROUP(key_name, Struct, member) \
    NAMED_KEY(key_name, Struct, member, KEY_GROUP),    \
        .optional = true,                              \
        .count_offset =                                \
            offsetof(Struct, member) + offsetof(__typeof__(((Struct *)0)->member), given)
#define OPTIONAL_GROUP(Struct, member) NAMED_OPTIONAL_GROUP(#member, Struct, member)

static inline bool key_is_optional_group(const Key *key) {
    return key->members && key->optional && !key->capacity;
}

// Bytes of one value of a key.
size_t key_value_size(const Key *key);

// The key of this name in a table, or NULL.
const Key *schema_find(const Key *schema, const char *name);

// The full path of the key, anywhere below `root`, that a user who wrote `name` in the group
// described by `here` most likely meant; NULL if none is near. The caller frees it.
char *schema_nearest(const Key *root, const Key *here, const char *name);

// The keys of one command. A list of these ends with a zeroed entry.
typedef struct {
    const char *command;
    Key *keys;
} CommandKeys;

// Prints the words that a KEY_CHOICE accepts.
void key_print_choices(FILE *stream, const Key *key);

// Prints every key with its meaning and its default.
void schema_print_help(FILE *stream, const Key *schema);
