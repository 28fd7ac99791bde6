#include "plugin/registry.h"
#include "plugin/builtin_api.h"
#include "plugin/collective.h"
#include "plugin/reserved.h"
#include "plugin/result_columns.h"
#include "util/text.h"

#include <string.h>

typedef struct registration {
    cube_registry *registry;
    const cube_plugin *plugin;
    uint64_t digest;
    bool built_in;
} registration;

/* Each point asks for many keys by name; comparing the first letter avoids most of the calls. */
int cs_find_key(const cube_registry *registry, const char *name)
{
    const char *end = registry->key_initials + registry->key_count;
    for (const char *at = registry->key_initials; (at = memchr(at, cs_fold_case(*name), (size_t)(end - at)));
         at++) {
        int number = (int)(at - registry->key_initials);
        if (cs_is_same_name(name, registry->keys[number]->name) && !registry->hidden[number])
            return number;
    }
    return -1;
}

/* Returns the key's number. */
static int append_key(cube_registry *registry, const cube_key *key)
{
    registry->keys[registry->key_count] = key;
    registry->key_initials[registry->key_count] = *key->name;
    return (int)registry->key_count++;
}

static const char *get_subject(const cube_key *key)
{
    return key->instead_of ? key->instead_of : key->name;
}

bool cs_are_rivals(const cube_registry *registry, size_t a, size_t b)
{
    return cs_is_same_name(get_subject(registry->keys[a]), get_subject(registry->keys[b]));
}

const cs_entry *cs_find_entry(const cs_entries *entries, const char *name)
{
    for (size_t i = 0; i < entries->count; i++)
        if (cs_is_same_name(name, entries->at[i]->name))
            return entries->at[i];
    return nullptr;
}

const cs_entry *cs_find_algorithm_for(const cube_registry *registry, const cs_entry *caller, const char *name)
{
    const cs_entry *entry = caller->built_in ? cs_find_entry(&registry->replaced, name) : nullptr;
    return entry ? entry : cs_find_entry(&registry->algorithms, name);
}

const cs_use *cs_find_use(const cs_entry *entry, size_t key)
{
    for (size_t i = 0; i < entry->uses.count; i++)
        if (entry->uses.at[i].number == key)
            return &entry->uses.at[i];
    return nullptr;
}

bool cs_is_topology_key(const cube_registry *registry, size_t key)
{
    bool found = false;
    for (size_t i = 0; key >= CS_CORE_KEYS && i < registry->topologies.count; i++)
        found |= cs_find_use(registry->topologies.at[i], key) != nullptr;
    return found;
}

static const cs_value *parse_default_value(cube_scope *scope, const cube_key *key, const char *text)
{
    if (!text)
        return nullptr;
    cs_value *value = CUBE_NEW(scope, cs_value, 1);
    *value = cs_parse_value(&(cs_site){scope, nullptr, key->name}, key, text);
    cs_check_value(scope, key, value);
    return value;
}

/* Names become CSV headers, file names and arguments, so they keep to characters that need no quoting. */
static void check_name(cube_scope *scope, const char *name, const char *punctuation)
{
    size_t length = name ? strlen(name) : 0;
    bool is_valid = length > 0 && length < 64 && *name >= 'a';
    for (size_t i = 0; is_valid && i < length; i++)
        is_valid = (name[i] >= 'a' && name[i] <= 'z') || (name[i] >= '0' && name[i] <= '9') ||
                   strchr(punctuation, name[i]);
    if (!is_valid)
        cube_fail(scope, CUBE_REFUSED,
                  "the name '%.64s' must be a lower-case letter, then up to 62 of those, digits and '%s'",
                  name ? name : "", punctuation);
}

static void add_notice(cube_registry *registry, const char *kind, const char *name, const char *replaced_kind)
{
    const char *notice =
        cube_format(&registry->scope, "a plug-in's %s %s replaces the built-in %s of that name", kind, name,
                    replaced_kind);
    *CUBE_APPEND(&registry->scope, registry->notices) = notice;
}

/* Whether a plug-in's key replaces the built-in of its name. It shares one that only topologies, or only
 * algorithms, read for themselves, if the two have the same type: each then keeps its own default and range.
 */
static bool replaces_key(const cube_registry *registry, const cs_entry *entry, const cube_key *key,
                         size_t number)
{
    const cube_key *known = registry->keys[number];
    if (entry->built_in || number >= registry->built_in_keys ||
        cs_find_word(cs_reserved_keys, key->name) >= 0)
        return false;
    return number < CS_CORE_KEYS || known->type != key->type ||
           cs_names_nodes(known) != cs_names_nodes(key) || known->instead_of || known->is_tuned ||
           cs_is_topology_key(registry, number) != (entry->topology != nullptr);
}

static void add_keys(cube_registry *registry, cs_entry *entry, const cube_key *keys)
{
    cube_scope *scope = &registry->scope;
    for (const cube_key *key = keys; key && key->name; key++) {
        check_name(scope, key->name, "_");
        int number = cs_find_key(registry, key->name);
        if (number >= 0 && replaces_key(registry, entry, key, (size_t)number)) {
            add_notice(registry, "key", key->name, "key");
            registry->hidden[number] = true;
            number = -1;
        }
        if (number < 0 && CS_FIND_NAME(cs_result_columns, key->name) < CS_RESULT_COLUMN_COUNT)
            add_notice(registry, "key", key->name, "column");
        if (cs_find_word(cs_reserved_columns, key->name) >= 0 ||
            (number >= 0 && registry->keys[number]->type != key->type))
            cube_fail(scope, CUBE_REFUSED,
                      "%s: the name '%s' is already taken, by a column or a key of another type", entry->name,
                      key->name);
        if (number < 0 && registry->key_count == CS_MAX_KEYS)
            cube_fail(scope, CUBE_REFUSED, "%s: more than the limit of %d keys in all", entry->name,
                      CS_MAX_KEYS);
        if (number < 0)
            number = append_key(registry, key);
        cs_use use = number < CS_CORE_KEYS
                         ? registry->core[number]
                         : (cs_use){(size_t)number, key, parse_default_value(scope, key, key->fallback)};
        if (!cs_find_use(entry, use.number))
            *CUBE_APPEND(scope, entry->uses) = use;
    }
}

static cs_entry *add_entry(const registration *request, cs_entries *entries, const char *name,
                           bool is_complete)
{
    cube_registry *registry = request->registry;
    cube_scope *scope = &registry->scope;
    bool is_topology = entries == &registry->topologies;
    size_t index = 0;
    while (index < entries->count && !cs_is_same_name(name, entries->at[index]->name))
        index++;
    if (index < entries->count &&
        (request->built_in || !entries->at[index]->built_in ||
         cs_find_word(is_topology ? cs_reserved_topologies : cs_reserved_algorithms, name) >= 0))
        cube_fail(scope, CUBE_REFUSED, "the name '%s' is already taken", name);
    if (!is_complete)
        cube_fail(scope, CUBE_REFUSED, "%s lacks its summary, or its build or plan function", name);
    cs_entry *entry = CUBE_NEW(scope, cs_entry, 1);
    *entry = (cs_entry){.name = name, .built_in = request->built_in, .digest = request->digest};
    if (index == entries->count) {
        (void)CUBE_APPEND(scope, *entries);
    } else {
        add_notice(registry, is_topology ? "topology" : "algorithm", name,
                   is_topology ? "topology" : "algorithm");
        *CUBE_APPEND(scope, registry->replaced) = entries->at[index];
    }
    return entries->at[index] = entry;
}

static void add_topology(const registration *request, const cube_topology *topology)
{
    check_name(&request->registry->scope, topology->name, "-_");
    cs_entry *entry = add_entry(request, &request->registry->topologies, topology->name,
                                topology->build && topology->summary);
    entry->topology = topology;
    add_keys(request->registry, entry, topology->keys);
}

/* A name that is no collective makes a workload, whose data is not checked, so a typo must not pass for one.
 * Short names such as `sand`, and extensions such as `gatherv`, may be deliberate: planning refuses those
 * unless their plan has `finish`. */
static void refuse_misspelt_collective(cube_scope *scope, const char *name)
{
    const char *word = cs_copy_trimmed(scope, name, strcspn(name, "/"));
    cs_nearest nearest = cs_find_nearest_collective(scope, word);
    size_t length = strlen(nearest.best);
    size_t max_edits = length >= 9 ? 2 : length >= 6 ? 1 : 0;
    if (nearest.edits <= max_edits && *word == *nearest.best && !strstr(word, nearest.best))
        cube_fail(scope, CUBE_REFUSED,
                  "%s: '%s' is no collective; the nearest is %s. Correct it or, for a workload, choose a "
                  "name that is further from it",
                  name, word, nearest.best);
}

static void add_algorithm(const registration *request, const cube_algorithm *algorithm)
{
    cube_registry *registry = request->registry;
    cube_scope *scope = &registry->scope;
    check_name(scope, algorithm->name, "-_/");
    const char *slash = strchr(algorithm->name, '/');
    if (!slash || !slash[1])
        cube_fail(scope, CUBE_REFUSED, "the name '%s' must be COLLECTIVE/TECHNIQUE", algorithm->name);
    cube_collective collective = cs_parse_collective(algorithm->name);
    const cs_collective *properties = cs_get_collective(collective);
    bool is_collective = collective != CUBE_NO_COLLECTIVE;
    if (!is_collective && !request->built_in)
        refuse_misspelt_collective(scope, algorithm->name);
    const char *name = is_collective ? cube_format(scope, "%s%s", properties->name, slash) : algorithm->name;
    cs_entry *entry = add_entry(request, &registry->algorithms, name, algorithm->plan && algorithm->summary);
    entry->algorithm = algorithm;
    entry->collective = collective;
    entry->placement = parse_default_value(scope, &cs_core_keys[CS_PLACEMENT], algorithm->placement);

    const bool takes[CS_CORE_KEYS] = {
        [CS_ROOT] = properties->rooted,
        [CS_WINDOW] = is_collective && !(algorithm->traits & CUBE_WHOLE_NETWORK),
        [CS_ALONG] = is_collective && !(algorithm->traits & CUBE_WHOLE_NETWORK),
        [CS_RADIX] = algorithm->traits & CUBE_NEEDS_CUBE,
        [CS_DISTANCE] = collective == CUBE_SHIFT,
        [CS_OP] = properties->reduces,
        [CS_VALUES] = is_collective && collective != CUBE_BARRIER,
    };
    for (size_t key = 0; key < CS_CORE_KEYS; key++)
        if (takes[key])
            *CUBE_APPEND(scope, entry->uses) = registry->core[key];
    add_keys(registry, entry, algorithm->keys);
}

static bool is_within_limit(size_t index, size_t max_count)
{
    return max_count == 0 || index < max_count;
}

static void add_plugin(cube_scope *scope, void *context)
{
    const registration *request = context;
    const cube_plugin *plugin = request->plugin;
    if (plugin->abi != CUBE_ABI)
        cube_fail(scope, CUBE_REFUSED,
                  "built for ABI version %u, but this cubesim has version %d; rebuild it", plugin->abi,
                  CUBE_ABI);
    for (size_t i = 0;
         plugin->topologies && is_within_limit(i, plugin->max_topologies) && plugin->topologies[i]; i++)
        add_topology(request, plugin->topologies[i]);
    for (size_t i = 0;
         plugin->algorithms && is_within_limit(i, plugin->max_algorithms) && plugin->algorithms[i]; i++)
        add_algorithm(request, plugin->algorithms[i]);
}

/* Restores a built-in that a plug-in had replaced. */
static void restore_built_in(cube_registry *registry, cs_entry *entry)
{
    cs_entries *entries = entry->topology ? &registry->topologies : &registry->algorithms;
    for (size_t i = 0; i < entries->count; i++)
        entries->at[i] = cs_is_same_name(entry->name, entries->at[i]->name) ? entry : entries->at[i];
}

bool cs_registry_add(cube_registry *registry, const cube_plugin *plugin, uint64_t digest, cube_error *error)
{
    const cube_registry before = *registry;
    if (cube_catch(&registry->scope, add_plugin, &(registration){registry, plugin, digest, false}, error))
        return true;
    while (registry->replaced.count > before.replaced.count)
        restore_built_in(registry, registry->replaced.at[--registry->replaced.count]);
    memcpy(registry->hidden, before.hidden, sizeof before.hidden);
    registry->key_count = before.key_count;
    registry->topologies.count = before.topologies.count;
    registry->algorithms.count = before.algorithms.count;
    registry->notices.count = before.notices.count;
    return false;
}

bool cube_registry_add(cube_registry *registry, const cube_plugin *plugin, cube_error *error)
{
    return cs_registry_add(registry, plugin, 0, error);
}

static void refuse_to_plan(cube_job *job, cube_plan *)
{
    cube_fail(job->scope, CUBE_ERROR, "phases cannot be planned as one algorithm");
}

static const cube_algorithm phases = {.name = "phases", .traits = CUBE_UNSIZED, .plan = refuse_to_plan};

static void build_registry(cube_scope *scope, void *context)
{
    registration *request = context;
    cube_registry *registry = request->registry = (cube_registry *)scope;
    for (size_t i = 0; i < CS_CORE_KEYS; i++) {
        const cube_key *key = &cs_core_keys[i];
        append_key(registry, key);
        registry->core[i] = (cs_use){i, key, parse_default_value(scope, key, key->fallback)};
    }
    registry->phases =
        (cs_entry){.name = phases.name, .algorithm = &phases, .collective = CUBE_NO_COLLECTIVE};
    add_plugin(scope, request);
    registry->built_in_keys = registry->key_count;
}

cube_registry *cs_create_registry(const cube_plugin *plugin, cube_error *error)
{
    return cs_handle_new(sizeof(cube_registry), build_registry,
                         &(registration){.plugin = plugin, .built_in = true}, error);
}

void cube_registry_free(cube_registry *registry)
{
    cs_handle_free(registry);
}

const char *cube_registry_notice_at(const cube_registry *registry, size_t index)
{
    return index < registry->notices.count ? registry->notices.at[index] : nullptr;
}

void cube_registry_set_observer(cube_registry *registry, cube_point_observer *observer, void *context)
{
    registry->observer = observer;
    registry->observer_context = context;
}

const cube_topology *cube_topology_at(const cube_registry *registry, size_t index)
{
    return index < registry->topologies.count ? registry->topologies.at[index]->topology : nullptr;
}

const cube_algorithm *cube_algorithm_at(const cube_registry *registry, size_t index)
{
    return index < registry->algorithms.count ? registry->algorithms.at[index]->algorithm : nullptr;
}

const cube_key *cube_algorithm_key_at(const cube_registry *registry, const cube_algorithm *algorithm,
                                      size_t index)
{
    for (size_t i = 0; i < registry->algorithms.count; i++) {
        const cs_entry *entry = registry->algorithms.at[i];
        if (entry->algorithm == algorithm && index < entry->uses.count)
            return entry->uses.at[index].key;
    }
    return nullptr;
}

bool cs_takes_endpoints(const cs_entry *topology)
{
    for (const cube_key *key = topology->topology->keys; key && key->name; key++)
        if (key->has_switches)
            return false;
    return true;
}

bool cs_has_tuned_key(const cs_entry *algorithm)
{
    for (size_t i = 0; i < algorithm->uses.count; i++)
        if (algorithm->uses.at[i].key->is_tuned)
            return true;
    return false;
}
