/* The files that a sweep has read, shared by its points and threads. */
#ifndef CS_FILE_CACHE_H
#define CS_FILE_CACHE_H

#include "util/map.h"
#include "util/scope.h"

#include <cubesim/key.h>
#include <pthread.h>

typedef struct cs_file_cache {
    cube_scope *scope;
    pthread_mutex_t lock;
    cs_map buckets; /* from a digest of the path and options to its newest file's index plus 1 */
    CUBE_ARRAY(struct cs_file *) entries;
} cs_file_cache;

cs_file_cache *cs_file_cache_new(cube_scope *scope);

/* The result of `read` on a file, or nullptr if it has another format. Folds its contents into `digest`.
 * A failure is raised in `scope`. */
const void *cs_load_cached_file(cs_file_cache *files, cube_scope *scope, const char *path, cube_reader *read,
                                const char *options, uint64_t *digest);

#endif
