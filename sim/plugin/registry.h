/* The registry's internals: the keys, and the topologies and algorithms that use each. */
#ifndef CS_REGISTRY_H
#define CS_REGISTRY_H

#include "plugin/keys.h"
#include "plugin/value.h"
#include "util/scope.h"

#include <cubesim/plugin.h>

/* A key as one topology or algorithm, or the library, takes it. */
typedef struct cs_use {
    size_t number;
    const cube_key *key;
    const cs_value *fallback; /* may be NULL */
} cs_use;

/* A topology or an algorithm. */
typedef struct cs_entry {
    const char *name;
    const cube_topology *topology;
    const cube_algorithm *algorithm;
    cube_collective collective;
    CUBE_ARRAY(cs_use) uses;
    const cs_value *placement;
    bool built_in;
    uint64_t digest; /* of the plug-in's file; 0 if it was not loaded from one */
} cs_entry;

typedef CUBE_ARRAY(cs_entry *) cs_entries;

struct cube_registry {
    cube_scope scope;
    cs_use core[CS_CORE_KEYS];
    const cube_key *keys[CS_MAX_KEYS]; /* the first description of each */
    char key_initials[CS_MAX_KEYS];    /* the first character of each name, for cs_find_key */
    bool hidden[CS_MAX_KEYS];          /* a built-in key whose name a plug-in has taken */
    size_t key_count, built_in_keys;
    cs_entries topologies, algorithms;
    cs_entries replaced; /* built-ins whose names plug-ins have taken; other built-ins still build on them */
    CUBE_ARRAY(const char *) notices;
    cs_entry phases;               /* what a point with the key `phases` has for its algorithm */
    cube_point_observer *observer; /* may be nullptr */
    void *observer_context;
};

/* The number of the key that a user means by a name, or -1. */
int cs_find_key(const cube_registry *registry, const char *name);

/* Whether two keys are one, or rivals: one is declared `instead_of` the other. */
bool cs_are_rivals(const cube_registry *registry, size_t a, size_t b);

const cs_entry *cs_find_entry(const cs_entries *entries, const char *name);

/* The algorithm that `caller` means by a name, or NULL. */
const cs_entry *cs_find_algorithm_for(const cube_registry *registry, const cs_entry *caller,
                                      const char *name);

/* NULL if the entry does not take the key. */
const cs_use *cs_find_use(const cs_entry *entry, size_t key);

[[nodiscard]] bool cs_registry_add(cube_registry *registry, const cube_plugin *plugin, uint64_t digest,
                                   cube_error *error);

/* Whether some topology declares the key. */
bool cs_is_topology_key(const cube_registry *registry, size_t key);

/* Whether cube_tune may search for one of the algorithm's keys. */
bool cs_has_tuned_key(const cs_entry *algorithm);

/* False for a topology that always has switches. */
bool cs_takes_endpoints(const cs_entry *topology);

#endif
