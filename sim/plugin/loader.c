/* Loading a plug-in from a shared object. */
#include "plugin/registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct load_request {
    cube_registry *registry;
    const char *path;
} load_request;

static void close_library(void *library)
{
    dlclose(library);
}

/* Rows carry this, so that results of two builds of a plug-in are never mixed in one file. */
static uint64_t compute_file_digest(cube_scope *scope, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        cube_fail(scope, CUBE_REFUSED, "%s: %s", path, strerror(errno));
    uint64_t digest = 1;
    char chunk[4096];
    while (!feof(file) && !ferror(file)) {
        size_t byte_count = fread(chunk, 1, sizeof chunk, file);
        digest = byte_count ? cube_digest(digest, chunk, byte_count) : digest;
    }
    fclose(file);
    return digest;
}

static void load_plugin(cube_scope *scope, void *context)
{
    const load_request *request = context;
    const char *path = request->path;
    /* Without a slash, dlopen would search the library path and not the working directory. */
    void *library =
        dlopen(cube_format(scope, "%s%s", strchr(path, '/') ? "" : "./", path), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        cube_fail(scope, CUBE_REFUSED, "cannot load the plug-in: %s", dlerror());
    cube_defer(scope, close_library, library);
    const cube_plugin *plugin = dlsym(library, "cubesim_plugin");
    if (!plugin)
        cube_fail(scope, CUBE_REFUSED, "%s: the symbol cubesim_plugin is missing; define it with CUBE_PLUGIN",
                  path);
    cube_error error;
    if (!cs_registry_add(request->registry, plugin, compute_file_digest(scope, path), &error))
        cube_fail(scope, error.status, "%s: %s", path, error.message);
}

bool cube_registry_load(cube_registry *registry, const char *path, cube_error *error)
{
    return cube_catch(&registry->scope, load_plugin, &(load_request){registry, path}, error);
}
