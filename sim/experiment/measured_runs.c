/* From measurements to the runs that they stand for. */
#include "experiment/key_list.h"
#include "formats/log_file.h"
#include "plugin/collective.h"
#include "plugin/registry.h" // IWYU pragma: keep
#include "util/text.h"

#include <cubesim/machine.h>
#include <math.h>
#include <string.h>

typedef struct run_builder {
    cube_scope *scope;
    const cube_registry *registry; /* may be nullptr */
    cs_key_list arguments;         /* without the range of sizes */
    double min_bytes, max_bytes;
    bool has_only_ping_pongs;
} run_builder;

static double parse_range_bound(cube_scope *scope, const char *argument, const char *text,
                                double default_value)
{
    cube_number number = {.value = default_value};
    const char *problem = *text ? cube_parse_number(text, CUBE_BYTES, &number) : nullptr;
    if (problem)
        cube_fail(scope, CUBE_REFUSED, "%.80s: %s", argument, problem);
    return number.value;
}

static void read_argument(run_builder *self, const char *argument)
{
    const char *sizes = cs_get_item_value(argument, "size");
    sizes = sizes ? sizes : cs_get_item_value(argument, "total_size");
    const char *dots = sizes ? strstr(sizes, "..") : nullptr;
    if (dots) {
        self->min_bytes = parse_range_bound(self->scope, argument,
                                            cs_copy_trimmed(self->scope, sizes, (size_t)(dots - sizes)), 0);
        self->max_bytes = parse_range_bound(self->scope, argument, dots + 2, INFINITY);
    } else if (!cs_add_key(self->scope, &self->arguments, argument)) {
        cube_fail(self->scope, CUBE_REFUSED, "argument: %.80s: this key is given twice", argument);
    }
}

static bool has_network_size(const cs_key_list *keys)
{
    static const char *const names[] = {"shape", "nodes", "dimension", "file", "depth"};
    for (size_t i = 0; i < CUBE_COUNT(names); i++)
        if (cs_find_key_value(keys->at, names[i]))
            return true;
    return false;
}

/* A log has its ranks and hosts, but not their network. nccl-tests usually runs on servers joined by rails.
 */
static void add_network_keys(const run_builder *self, const cube_measurement *measurement, cs_key_list *keys)
{
    cube_scope *scope = self->scope;
    if (measurement->hosts)
        cs_add_key(scope, keys, "topology=product");
    const char *topology = cs_find_key_value(keys->at, "topology");
    bool has_size = has_network_size(keys);
    if (measurement->hosts && cs_is_same_name(topology, "product")) {
        cs_add_key(scope, keys, "wiring=switch");
        if (!has_size) {
            cs_add_key(scope, keys,
                       cube_format(scope, "shape=%ux%u", measurement->ranks / measurement->hosts,
                                   measurement->hosts));
            return;
        }
    }
    if (measurement->ping_pong) {
        cs_add_key(scope, keys, "destination=1");
        if (!topology && self->has_only_ping_pongs)
            cs_add_key(scope, keys, "topology=complete");
        if (!has_size && (topology || self->has_only_ping_pongs || measurement->ranks))
            cs_add_key(scope, keys, "nodes=2");
    } else if (measurement->ranks) {
        cs_add_key(scope, keys,
                   cube_format(scope, "%s=%u", has_size ? "ranks" : "nodes", measurement->ranks));
    }
}

/* The value of a "key=value" if the key names a file to read, or else nullptr. */
static const char *find_path(const cube_registry *registry, const char *item)
{
    for (size_t i = 0; registry ? i < registry->key_count : cube_core_key_at(i) != nullptr; i++) {
        const cube_key *key = registry ? registry->keys[i] : cube_core_key_at(i);
        if (key->type == CUBE_KEY_FILE && !(registry && registry->hidden[i]) &&
            cs_get_item_value(item, key->name))
            return cs_get_item_value(item, key->name);
    }
    return nullptr;
}

/* A path in a table is relative to the table's directory. */
static const char *resolve_path(const run_builder *self, const char *item, const char *table_path)
{
    const char *slash = strrchr(table_path, '/');
    const char *path = slash ? find_path(self->registry, item) : nullptr;
    if (!path || *path == '/')
        return item;
    return cube_format(self->scope, "%.*s%.*s%s", (int)(path - item), item, (int)(slash + 1 - table_path),
                       table_path, path);
}

static void collect_input_paths(const run_builder *self, cube_measured *measured,
                                const cube_measurement *measurement)
{
    for (const char *const *key = measurement->keys; *key; key++)
        if (find_path(self->registry, *key))
            *CUBE_APPEND(self->scope, measured->input_paths) =
                strchr(resolve_path(self, *key, measurement->path), '=') + 1;
}

static void check_collective(cube_scope *scope, const cube_measurement *measurement, const char *algorithm)
{
    uint32_t mask = measurement->possible_collectives;
    cube_collective collective = algorithm ? cs_parse_collective(algorithm) : CUBE_NO_COLLECTIVE;
    if (!mask || collective == CUBE_NO_COLLECTIVE || mask >> collective & 1)
        return;
    const char *names = "";
    for (cube_collective possible = 0; possible < CUBE_NO_COLLECTIVE; possible++)
        if (mask >> possible & 1)
            names = cube_format(scope, "%s %s", names, cs_get_collective(possible)->name);
    cube_fail(scope, CUBE_REFUSED,
              "%s:%zu: this row did not measure algorithm=%.80s; its figures fit only:%s", measurement->path,
              measurement->line, algorithm, names);
}

static cube_entry build_run(const run_builder *self, const cube_measurement *measurement)
{
    cube_scope *scope = self->scope;
    cs_key_list keys = {};
    const char *file_algorithm = cs_find_key_value(measurement->keys, "algorithm");
    const char *argument_algorithm = cs_find_key_value(self->arguments.at, "algorithm");
    check_collective(scope, measurement, file_algorithm ? file_algorithm : argument_algorithm);
    /* A log names only the collective, so an argument may add which algorithm ran. */
    if (file_algorithm && argument_algorithm && !strchr(file_algorithm, '/') &&
        cs_parse_collective(file_algorithm) == cs_parse_collective(argument_algorithm))
        cs_add_key(scope, &keys, cube_format(scope, "algorithm=%s", argument_algorithm));
    for (const char *const *key = measurement->keys; *key; key++)
        cs_add_key(scope, &keys, resolve_path(self, *key, measurement->path));
    for (size_t i = 0; i < self->arguments.count; i++)
        cs_add_key(scope, &keys, self->arguments.at[i]);
    add_network_keys(self, measurement, &keys);
    return (cube_entry){cube_format(scope, "%s:%zu", measurement->path, measurement->line), keys.at};
}

static void merge_log_properties(cube_scope *scope, cube_measured *measured, const cs_benchmark_log *log)
{
    measured->benchmark = measured->benchmark ? measured->benchmark : log->benchmark;
    measured->of_nccl |= log->is_nccl;
    measured->of_mpi |= log->is_mpi;
    const char *names = measured->skipped_benchmarks;
    if (log->skipped_benchmarks && !(names && strstr(names, log->skipped_benchmarks)))
        measured->skipped_benchmarks =
            names ? cube_format(scope, "%s, %s", names, log->skipped_benchmarks) : log->skipped_benchmarks;
}

cube_measured cube_read_measurements(cube_scope *scope, const char *const *paths, size_t count,
                                     const char *const *arguments, const cube_registry *registry)
{
    run_builder self = {scope, registry, .max_bytes = INFINITY, .has_only_ping_pongs = true};
    for (; arguments && *arguments; arguments++)
        read_argument(&self, *arguments);
    cube_measured measured = {.arguments = self.arguments.at};
    CUBE_ARRAY(cube_measurement) selected = {};
    for (size_t i = 0; i < count; i++) {
        cs_benchmark_log log = cs_read_benchmark_log(scope, paths[i], registry);
        merge_log_properties(scope, &measured, &log);
        for (size_t row = 0; row < log.measurements.count; row++) {
            const cube_measurement *measurement = &log.measurements.at[row];
            collect_input_paths(&self, &measured, measurement);
            if (measurement->bytes >= self.min_bytes && measurement->bytes <= self.max_bytes) {
                *CUBE_APPEND(scope, selected) = *measurement;
                self.has_only_ping_pongs &= measurement->ping_pong;
                measured.has_means_over_ranks |= measurement->is_mean_over_ranks;
            }
        }
    }
    if (!selected.count)
        cube_fail(scope, CUBE_REFUSED, "no measurement lies within the range of sizes");
    cube_entry *runs = CUBE_NEW(scope, cube_entry, selected.count);
    for (size_t i = 0; i < selected.count; i++)
        runs[i] = build_run(&self, &selected.at[i]);
    measured.measurements = selected.at;
    measured.runs = runs;
    measured.count = selected.count;
    measured.only_ping_pongs = self.has_only_ping_pongs;
    return measured;
}
