/* The internals of scopes: creation, memory budgets, and catching failures. */
#ifndef CS_SCOPE_H
#define CS_SCOPE_H

#include <cubesim/scope.h>
#include <locale.h>
#include <setjmp.h>
#include <stdatomic.h>

/* Linux kills a process rather than fail its allocation, so scopes count their memory against a budget. */
typedef struct cs_budget {
    size_t limit;
    size_t whole; /* before it is shared among processes, on whose number no row may depend */
    atomic_size_t used;
} cs_budget;

/* Keeps one thread's small blocks for its next tasks: malloc locks once a process has threads, and would
 * take a fifth of a small task's time. A zeroed recycler is empty. */
constexpr size_t CS_RECYCLED_ORDERS = 16;
typedef struct cs_recycler {
    struct cs_block *blocks[CS_RECYCLED_ORDERS]; /* lists of those of 2^order bytes */
    unsigned counts[CS_RECYCLED_ORDERS];
} cs_recycler;

void cs_recycler_empty(cs_recycler *recycler);

typedef struct cs_poll_callback {
    bool (*poll)(void *context, double done); /* false stops the work */
    void *context;
} cs_poll_callback;

struct cube_scope {
    struct cs_block *blocks;
    struct cs_cleanup *cleanups;
    size_t used, reserved; /* bytes; `reserved` is the part that is charged to the budget */
    cs_budget *budget;     /* may be nullptr */
    cs_recycler *recycler; /* likewise */
    cs_poll_callback poll_callback;
    /* A failure goes to the cube_catch that is running in this scope, or else in the nearest one above it. */
    cube_scope *parent;
    jmp_buf *jump_buffer;
    cube_error *error;
};

typedef void cs_body(cube_scope *scope, void *context);

/* Frees all that the scope holds, leaving it empty and usable. */
void cs_scope_clear(cube_scope *scope);

/* The part of that which frees its blocks. */
void cs_release_all(cube_scope *scope);

/* An empty scope with the parent's budget, recycler and poll callback, cleared at the latest when the parent
 * is. */
cube_scope *cs_scope_child(cube_scope *parent);

/* Handles such as registries begin with their own scope. Makes one of `size` bytes and has `build`
 * fill it. */
void *cs_handle_new(size_t size, cs_body *build, void *context, cube_error *error);
void cs_handle_free(void *handle);

[[noreturn]] void cs_rethrow(cube_scope *scope, const cube_error *error);
[[noreturn]] void cs_out_of_memory(cube_scope *scope);
CUBE_PRINTF(3, 4) void cs_set_error(cube_error *error, cube_status status, const char *format, ...);

/* Switches this thread to the C locale, and returns the one to give back to uselocale. All work in a scope is
 * done so: an embedding program's decimal comma or Turkish I must not reach results and names. */
locale_t cs_use_c_locale();

/* Four fifths of the machine's memory, or of its container's. */
size_t cs_default_budget();

#endif
