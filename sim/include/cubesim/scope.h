/* Memory and errors.
 *
 * Every allocation belongs to a scope and is freed with it. A failure leaves the scope at once, by longjmp,
 * and reaches the library's caller as a cube_error. Plug-ins therefore neither free nor check; in C++ they
 * must hold no object with a destructor across a call that can fail. */
#ifndef CUBESIM_SCOPE_H
#define CUBESIM_SCOPE_H

#include <cubesim/api.h>

typedef enum cube_status {
    CUBE_OK,
    CUBE_SKIPPED, /* this combination cannot run; others may */
    CUBE_DEADLOCK,
    CUBE_WRONG_DATA,
    CUBE_ERROR,
    CUBE_REFUSED,   /* bad input: nothing should run */
    CUBE_NO_MEMORY, /* shown in a row as an error */
    CUBE_CUT,       /* failed links have split the network; likewise */
    CUBE_STOPPED    /* at the caller's request */
} cube_status;

typedef struct cube_error {
    cube_status status;
    char message[1024];
} cube_error;

typedef struct cube_scope cube_scope;

/* Calls `body` in a new scope, which is freed afterwards. False, with `error` set, if the body failed.
 * Meanwhile the thread is in the C locale. */
CUBE_API bool cube_try(void (*body)(cube_scope *scope, void *context), void *context, cube_error *error);

/* The same in an existing scope, whose memory stays: for callbacks that a failure must not jump out of. */
CUBE_API bool cube_catch(cube_scope *scope, void (*body)(cube_scope *scope, void *context), void *context,
                         cube_error *error);

/* Leaves the scope with a status and a message for the user. */
CUBE_API CUBE_NORETURN CUBE_PRINTF(3, 4) void cube_fail(cube_scope *scope, cube_status status,
                                                        const char *format, ...);

/* Zeroed memory for `count` items. Never returns NULL. */
CUBE_API __attribute__((returns_nonnull)) void *cube_alloc(cube_scope *scope, size_t count, size_t size);

/* Grows a block (or NULL) of `*capacity` items to hold at least `count`, and updates `*capacity`. New items
 * are not zeroed. */
CUBE_API __attribute__((returns_nonnull)) void *cube_grow(cube_scope *scope, void *block, size_t *capacity,
                                                          size_t count, size_t size);

/* Frees a block (or NULL) ahead of its scope. */
CUBE_API void cube_release(cube_scope *scope, void *block);

/* Has `cleanup` called when the scope ends: for files, and for other libraries' objects. */
CUBE_API void cube_defer(cube_scope *scope, void (*cleanup)(void *object), void *object);

/* printf into the scope's memory. */
CUBE_API CUBE_PRINTF(2, 3) char *cube_format(cube_scope *scope, const char *format, ...);

/* A cancellation point for long computations. `done` is the fraction finished, or 0 if unknown. May leave the
 * scope. */
CUBE_API void cube_poll(cube_scope *scope, double done);

#define CUBE_NEW(scope, type, count) ((type *)cube_alloc(scope, count, sizeof(type)))

/* A growing array, and a pointer to a new last item of it. */
#define CUBE_ARRAY(type)                                                                                     \
    struct {                                                                                                 \
        type *at;                                                                                            \
        size_t count, capacity;                                                                              \
    }
#define CUBE_APPEND(scope, array)                                                                            \
    ((array).count == (array).capacity                                                                       \
         ? (void)((array).at = (__typeof__((array).at))cube_grow(scope, (array).at, &(array).capacity,       \
                                                                 (array).count + 1, sizeof *(array).at))     \
         : (void)0,                                                                                          \
     &(array).at[(array).count++])

#endif
