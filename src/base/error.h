// Expected failures. A function that can fail returns false and describes why in an Error.
// After a success, the Error holds nothing of meaning.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// The values from 2 are the program's exit codes.
typedef enum {
    STATUS_OK = 0,
    STATUS_PAUSED = 1, // work was given up because the job must end
    STATUS_INPUT = 2,
    STATUS_NUMERICAL = 3,
    STATUS_FILE = 4,
    STATUS_DEVICE = 5,
} Status;

typedef struct {
    Status status;
    bool may_be_sound; // a file was out of reach, so nothing is known against its content
    char text[2048];
} Error;

// Whether a file was read, and its content is at fault.
static inline bool error_is_damage(const Error *error) {
    return error->status == STATUS_FILE && !error->may_be_sound;
}

// Records a failure.
PRINTF_LIKE(3) void error_set(Error *error, Status status, const char *format, ...);

// Records a failure of the operating system, as "text: <what errno says>", with STATUS_FILE.
PRINTF_LIKE(2) void error_from_system(Error *error, const char *format, ...);

// Puts context in front of a recorded failure, as "context: text".
PRINTF_LIKE(2) void error_prefix(Error *error, const char *format, ...);

// The same as expressions that are false, for `return FAIL(...)`.
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_SYSTEM(...) (error_from_system(__VA_ARGS__), false)
#define FAIL_WITHIN(...) (error_prefix(__VA_ARGS__), false)

// A failure whose causes are already in the log. It has no text of its own.
#define FAIL_LOGGED(error, status) FAIL(error, status, "%s", "")
