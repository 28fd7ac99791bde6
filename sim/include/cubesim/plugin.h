/* The registry of topologies and algorithms, and how a plug-in joins it. */
#ifndef CUBESIM_PLUGIN_H
#define CUBESIM_PLUGIN_H

#include <cubesim/algorithm.h>

/* Both lists end with NULL; either may be NULL. All must outlive the registry. */
typedef struct cube_plugin {
    uint32_t abi; /* CUBE_ABI */
    const cube_topology *const *topologies;
    const cube_algorithm *const *algorithms;
    size_t max_topologies, max_algorithms; /* unless 0, the lists end there too */
} cube_plugin;

/* The length of an array of pointers. For a NULL, compilers and linters would object to a quotient of two
 * sizeofs. */
#define CUBE_LIST_LENGTH(list) (sizeof(list) / __SIZEOF_POINTER__)

/* Exports the symbol that --plugin looks for. Takes two arrays, or NULL for either. */
#define CUBE_PLUGIN(topologies, algorithms)                                                                  \
    CUBE_API const cube_plugin cubesim_plugin;                                                               \
    const cube_plugin cubesim_plugin = {CUBE_ABI, topologies, algorithms, CUBE_LIST_LENGTH(topologies),      \
                                        CUBE_LIST_LENGTH(algorithms)}

typedef struct cube_registry cube_registry;

/* A registry of the built-in topologies and algorithms. NULL, with `error` set, on failure. */
CUBE_API cube_registry *cube_registry_new(cube_error *error);
CUBE_API void cube_registry_free(cube_registry *registry);

/* Add plug-ins before making sweeps. On failure the registry is as it was. */
CUBE_API bool cube_registry_add(cube_registry *registry, const cube_plugin *plugin, cube_error *error);
CUBE_API bool cube_registry_load(cube_registry *registry, const char *path, cube_error *error);

/* A plug-in's topology, algorithm or key replaces a built-in of its name, unless release 0.1.0 had
 * that name. Each such case gives a sentence for the user; NULL past the last. */
CUBE_API const char *cube_registry_notice_at(const cube_registry *registry, size_t index);

/* Lets a crash handler name the point. It is called on the thread that is about to run plug-ins' code for a
 * point, on several threads at once. `keys` is "key=value ...", valid during the call. `task` is the point's
 * task in its sweep, or 0 while cube_sweep_new checks the input. When a function of the library returns, its
 * thread has no point any more, and `keys` is NULL. */
typedef void cube_point_observer(void *context, size_t task, const char *keys);

/* Set it before making sweeps; NULL removes it. With an observer, cube_sweep_run holds back no finished row
 * while it runs a later task, so that a crash loses none. */
CUBE_API void cube_registry_set_observer(cube_registry *registry, cube_point_observer *observer,
                                         void *context);

/* The entries in order of registration; NULL past the last. */
CUBE_API const cube_topology *cube_topology_at(const cube_registry *registry, size_t index);
CUBE_API const cube_algorithm *cube_algorithm_at(const cube_registry *registry, size_t index);

/* The keys that the library itself defines. */
CUBE_API const cube_key *cube_core_key_at(size_t index);

/* Every key that only some algorithms take, this one among them; NULL past the last. */
CUBE_API const cube_key *cube_algorithm_key_at(const cube_registry *registry, const cube_algorithm *algorithm,
                                               size_t index);

/* Whether a name, alias, collective or pattern, as the key `algorithm` takes them, covers an algorithm. */
CUBE_API bool cube_algorithm_matches(const cube_algorithm *algorithm, const char *pattern);

#endif
