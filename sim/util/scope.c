/* Making and leaving scopes. */
#include "util/scope.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct cs_cleanup {
    struct cs_cleanup *next;
    void (*run)(void *object);
    void *object;
} cs_cleanup;

const char *cube_version(void)
{
    return CUBESIM_VERSION;
}

void cs_set_error(cube_error *error, cube_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void cube_fail(cube_scope *scope, cube_status status, const char *format, ...)
{
    cube_error error = {.status = status}; /* a copy, as the arguments may quote the previous error */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    cs_rethrow(scope, &error);
}

void cs_rethrow(cube_scope *scope, const cube_error *error)
{
    while (!scope->jump_buffer)
        scope = scope->parent;
    *scope->error = *error;
    longjmp(*scope->jump_buffer, 1);
}

void cs_out_of_memory(cube_scope *scope)
{
    cube_fail(scope, CUBE_NO_MEMORY, "out of memory; ask for less, or raise the budget with --memory");
}

static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t cs_use_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return uselocale(c_locale);
}

bool cube_catch(cube_scope *scope, cs_body *body, void *context, cube_error *error)
{
    jmp_buf jump_buffer;
    jmp_buf *outer_escape = scope->jump_buffer;
    cube_error *outer_error = scope->error;
    scope->jump_buffer = &jump_buffer;
    scope->error = error;
    error->status = CUBE_OK;
    error->message[0] = '\0';
    locale_t outer_locale = cs_use_c_locale();
    volatile bool done = false;
    if (setjmp(jump_buffer) == 0) {
        body(scope, context);
        done = true;
    }
    uselocale(outer_locale);
    scope->jump_buffer = outer_escape;
    scope->error = outer_error;
    return done;
}

bool cube_try(cs_body *body, void *context, cube_error *error)
{
    cube_scope scope = {};
    bool done = cube_catch(&scope, body, context, error);
    cs_scope_clear(&scope);
    return done;
}

void cube_defer(cube_scope *scope, void (*cleanup)(void *object), void *object)
{
    cs_cleanup *entry = malloc(sizeof *entry);
    if (!entry) {
        cleanup(object);
        cs_out_of_memory(scope);
    }
    *entry = (cs_cleanup){scope->cleanups, cleanup, object};
    scope->cleanups = entry;
}

void cs_scope_clear(cube_scope *scope)
{
    while (scope->cleanups) {
        cs_cleanup *entry = scope->cleanups;
        scope->cleanups = entry->next;
        entry->run(entry->object);
        free(entry);
    }
    cs_release_all(scope);
}

static void clear_child(void *child)
{
    cs_scope_clear(child);
}

cube_scope *cs_scope_child(cube_scope *parent)
{
    cube_scope *child = CUBE_NEW(parent, cube_scope, 1);
    *child = (cube_scope){.budget = parent->budget,
                          .recycler = parent->recycler,
                          .poll_callback = parent->poll_callback,
                          .parent = parent};
    cube_defer(parent, clear_child, child);
    return child;
}

void *cs_handle_new(size_t size, cs_body *build, void *context, cube_error *error)
{
    cube_scope *handle = calloc(1, size);
    if (!handle) {
        cs_set_error(error, CUBE_NO_MEMORY, "out of memory");
        return nullptr;
    }
    if (cube_catch(handle, build, context, error))
        return handle;
    cs_handle_free(handle);
    return nullptr;
}

void cs_handle_free(void *handle)
{
    if (handle)
        cs_scope_clear(handle);
    free(handle);
}

char *cube_format(cube_scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = cube_alloc(scope, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void cube_poll(cube_scope *scope, double done)
{
    if (scope->poll_callback.poll && !scope->poll_callback.poll(scope->poll_callback.context, done))
        cube_fail(scope, CUBE_STOPPED, "stopped");
}
