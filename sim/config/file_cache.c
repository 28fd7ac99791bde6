#include "config/file_cache.h"
#include "util/file.h"

#include <string.h>

constexpr size_t MAX_FILE_SIZE = (size_t)2 << 30;

typedef struct cs_file {
    struct cs_file *next; /* in its bucket */
    cube_text text;
    cube_scope *text_scope;
    cube_reader *reader; /* null until one has recognised the format */
    const void *contents;
    uint64_t digest;
} cs_file;

typedef struct load_request {
    cs_file_cache *files;
    const char *path, *options;
    cube_reader *read;
    cs_file result;
} load_request;

cs_file_cache *cs_file_cache_new(cube_scope *scope)
{
    cs_file_cache *files = CUBE_NEW(scope, cs_file_cache, 1);
    *files = (cs_file_cache){.scope = cs_scope_child(scope), .lock = PTHREAD_MUTEX_INITIALIZER};
    return files;
}

static void load_file(cube_scope *scope, void *context)
{
    load_request *request = context;
    cs_file_cache *files = request->files;
    uint64_t digest = cube_digest(0, request->path, strlen(request->path) + 1);
    digest = cube_digest(digest, request->options, strlen(request->options));
    uint64_t *bucket = cs_map_at(scope, &files->buckets, digest >> 1);
    cs_file *newest = *bucket ? files->entries.at[*bucket - 1] : nullptr;
    cs_file *file = newest;
    while (file && (strcmp(file->text.path, request->path) != 0 ||
                    strcmp(file->text.options, request->options) != 0 ||
                    (file->reader && file->reader != request->read)))
        file = file->next;
    if (!file) {
        file = CUBE_NEW(scope, cs_file, 1);
        file->text_scope = cs_scope_child(scope);
        file->text = cs_read_text_file(file->text_scope, request->path, MAX_FILE_SIZE);
        file->text.options = cube_format(scope, "%s", request->options);
        file->next = newest;
        *CUBE_APPEND(scope, files->entries) = file;
        *bucket = files->entries.count;
    }
    if (!file->reader) {
        cube_text text = file->text;
        /* A reader that fails may have modified the text, so no later lookup may match it. */
        file->text.path = "";
        file->contents = request->read(scope, text, &file->digest);
        file->reader = file->contents ? request->read : nullptr;
        file->text = text;
        if (file->reader)
            cs_scope_clear(file->text_scope);
    }
    request->result = *file;
}

const void *cs_load_cached_file(cs_file_cache *files, cube_scope *scope, const char *path, cube_reader *read,
                                const char *options, uint64_t *digest)
{
    load_request request = {.files = files, .path = path, .options = options, .read = read};
    cube_error error;
    pthread_mutex_lock(&files->lock);
    bool loaded = cube_catch(files->scope, load_file, &request, &error);
    pthread_mutex_unlock(&files->lock);
    if (!loaded)
        cs_rethrow(scope, &error);
    *digest = cube_digest(*digest, &request.result.digest, sizeof request.result.digest);
    return request.result.contents;
}
