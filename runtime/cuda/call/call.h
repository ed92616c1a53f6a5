/* call.h: what surrounds each call that a program makes, for the exports that tools/gen/exports.py writes.
 * - libcuda.so.1 keeps the state for libcudart too, so a runtime call and the driver calls beneath it are one call.
 * - Within a library, one call reaches another's function directly, with nothing around it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define CALL_SHARED __attribute__((visibility("default")))

typedef enum ArgumentKind {
    ARGUMENT_SIGNED,
    ARGUMENT_UNSIGNED,
    ARGUMENT_FLOAT,
    ARGUMENT_ADDRESS,
    ARGUMENT_TEXT,
    ARGUMENT_WORDS
} ArgumentKind;

typedef struct Argument {
    const char *name; /* NULL ends a list */
    const void *value;
    size_t size;
    ArgumentKind kind;
} Argument;

enum { TYPE_CLASS_POINTER = 5, TYPE_CLASS_STRUCT = 12 }; /* of __builtin_classify_type */

#define ARGUMENT_KIND(value) \
    _Generic((value), const char *: ARGUMENT_TEXT, int: ARGUMENT_SIGNED, float: ARGUMENT_FLOAT, default: \
        __builtin_classify_type(value) == TYPE_CLASS_POINTER ? ARGUMENT_ADDRESS : \
        __builtin_classify_type(value) >= TYPE_CLASS_STRUCT ? ARGUMENT_WORDS : ARGUMENT_UNSIGNED)

/* Returns whether the call is to be logged. */
CALL_SHARED bool ptxvm_call_begin(bool is_per_thread);
CALL_SHARED void ptxvm_call_end(void);
/* `result` is NULL for a call that returns no code. `output`, which may be NULL, is the value that the call gave. */
CALL_SHARED void ptxvm_call_log(const char *name, const Argument *arguments, const char *result,
                                const Argument *output);
/* Says once that ptxvm lacks the call. */
CALL_SHARED void ptxvm_call_refuse(const char *name, atomic_flag *has_said);
/* Whether the program called a _ptsz or _ptds symbol, in which the null stream is the thread's own. */
CALL_SHARED bool ptxvm_call_is_per_thread(void);

/* One version of a driver call. The table is generated, and sorted by name and then by version. */
typedef struct EntryPoint {
    const char *name; /* with no suffix */
    int since;
    void *plain, *per_thread;
} EntryPoint;

extern const EntryPoint entry_points[]; /* ends with a NULL name */
