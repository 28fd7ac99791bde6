#include "config/resolve_names.h"
#include "platform/graph.h"
#include "plugin/builtin_api.h"
#include "util/map.h"
#include "util/string_table.h"

#include <inttypes.h>
#include <string.h>

/* The nodes or ranks of one value. */
typedef struct resolver {
    cs_site site;
    const cube_graph *graph;
    const cs_rank_directory *ranks; /* NULL if it names nodes */
    const char *const *spellings;
    const cs_rank_reference *references; /* instead, if each has a location of its own */
    int64_t *numbers;
    size_t count;
    cube_scope *work;
    cs_string_table *names; /* those that have to be looked up */
    cube_node *vertices;    /* for each of them, its vertex plus 1 */
} resolver;

static const char *get_spelling(const resolver *self, size_t index)
{
    if (self->references)
        return self->references[index].text;
    return self->spellings ? self->spellings[index]
                           : cube_format(self->work, "%" PRId64, self->numbers[index]);
}

/* The name that an item stands for, or could be mistaken for; NULL if there is none. */
static const char *get_name(const resolver *self, size_t index)
{
    const char *spelling = get_spelling(self, index);
    if (!spelling || *spelling == '@')
        return spelling ? spelling + 1 : nullptr;
    const char *const *names = self->graph->names;
    int64_t number = self->numbers[index];
    bool is_own_name =
        names && number >= 0 && number < cube_vertices(self->graph) && strcmp(names[number], spelling) == 0;
    return names && !is_own_name ? spelling : nullptr;
}

/* One pass over the network serves all the names. */
static void find_vertices(resolver *self)
{
    uint32_t missing_count = cs_count_strings(self->names);
    self->vertices = CUBE_NEW(self->work, cube_node, missing_count);
    cube_scope *labels = cs_scope_child(self->work);
    for (cube_node vertex = 0; missing_count && vertex < cube_vertices(self->graph); vertex++) {
        const char *name = cs_format_vertex_name(labels, self->graph, vertex);
        uint32_t word = cs_find_string(self->names, name, strlen(name));
        if (word != CUBE_NONE && !self->vertices[word]) {
            self->vertices[word] = vertex + 1;
            missing_count--;
        }
        if (vertex % 1024 == 1023) {
            cs_scope_clear(labels);
            cube_poll(self->work, 0);
        }
    }
}

static int64_t get_rank_on(const resolver *self, cube_node vertex, const char *spelling)
{
    const cs_rank_directory *ranks = self->ranks;
    uint32_t rank = cs_rank_of(&ranks->placement, vertex);
    if (ranks->named_nodes) {
        *cs_map_at(ranks->named_nodes_scope, ranks->named_nodes, vertex) = 1;
        return rank == CUBE_NONE ? 0 : rank;
    }
    if (rank == CUBE_NONE && cs_is_down(ranks->network, vertex))
        cube_fail(
            self->site.scope, CUBE_SKIPPED,
            "%s: %s=%.80s: that node is down; name a living one, with @ and its name as explain prints it",
            self->site.location, self->site.key, spelling);
    if (rank == CUBE_NONE)
        cube_fail(self->site.scope, CUBE_SKIPPED,
                  "%s: %s=%.80s: none of the %u ranks that it may name lies there", self->site.location,
                  self->site.key, spelling, ranks->placement.ranks);
    return rank;
}

[[noreturn]] static void refuse_ambiguous(const resolver *self, int64_t number, const char *spelling)
{
    const cs_rank_directory *ranks = self->ranks;
    const char *kind = ranks ? "rank" : "node";
    if (number >= (ranks ? ranks->placement.ranks : cube_vertices(self->graph)))
        cs_refuse_value(&self->site, spelling,
                        "there is no %s number %" PRId64 "; write @%.40s for the node of that name", kind,
                        number, spelling);
    cube_node node = ranks ? cs_node_of(&ranks->placement, (uint32_t)number) : (cube_node)number;
    cs_refuse_value(
        &self->site, spelling,
        "this is one node's name and another's number; write @%.40s for the node of that name, or @%.80s "
        "for %s number %" PRId64 ", counting from 0",
        spelling, cs_format_vertex_name(self->work, self->graph, node), kind, number);
}

static void resolve_item(resolver *self, size_t index, const char *name)
{
    const char *spelling = get_spelling(self, index);
    self->site.location = self->references ? self->references[index].location : self->site.location;
    cube_node vertex = self->vertices[cs_find_string(self->names, name, strlen(name))] - 1;
    if (*spelling != '@' && vertex != CUBE_NONE && vertex != self->numbers[index])
        refuse_ambiguous(self, self->numbers[index], spelling);
    if (*spelling != '@')
        return;
    if (vertex == CUBE_NONE)
        cube_fail(
            self->site.scope, CUBE_SKIPPED,
            "%s: %s=%.80s: this network has no node of that name; its first is @%.80s and its last @%.80s",
            self->site.location, self->site.key, spelling, cs_format_vertex_name(self->work, self->graph, 0),
            cs_format_vertex_name(self->work, self->graph, cube_vertices(self->graph) - 1));
    self->numbers[index] = self->ranks ? get_rank_on(self, vertex, spelling) : vertex;
}

static void resolve_items(resolver *self)
{
    self->work = cs_scope_child(self->site.scope);
    self->names = cs_create_string_table(self->work);
    const char **names = CUBE_NEW(self->work, const char *, self->count);
    for (size_t i = 0; i < self->count; i++) {
        names[i] = get_name(self, i);
        if (names[i])
            cs_intern_string(self->names, names[i], strlen(names[i]));
    }
    find_vertices(self);
    for (size_t i = 0; i < self->count; i++)
        if (names[i])
            resolve_item(self, i, names[i]);
    cs_scope_clear(self->work);
}

static bool has_names(const cube_point *point, size_t key, const cube_graph *graph)
{
    return cs_is_given(point, key) && (graph->names || strchr(point->values[key]->text, '@'));
}

/* A given value with numbers for its names. */
static cs_value resolve_value(cube_scope *scope, const cube_key *key, const cs_value *given,
                              const cube_graph *graph, const cs_rank_directory *ranks)
{
    bool is_scalar = key->type == CUBE_KEY_INTEGER;
    resolver self = {.site = {scope, given->location, key->name},
                     .graph = graph,
                     .ranks = ranks,
                     .spellings = given->spellings,
                     .count = is_scalar      ? 1
                              : given->rules ? 2 * given->count
                                             : given->count};
    self.numbers = CUBE_NEW(scope, int64_t, self.count);
    for (size_t i = 0; i < self.count; i++)
        self.numbers[i] = is_scalar      ? given->integer
                          : given->rules ? given->rules[i / 2].between[i % 2]
                                         : given->list[i];
    resolve_items(&self);

    cs_value value = *given;
    if (is_scalar) {
        value = cs_make_integer_value(scope, *self.numbers);
        value.location = given->location;
        /* The row shows the number only where that would run again as the same node. */
        if (graph->names || (ranks && (ranks->is_redrawn || ranks->network->down)))
            value.text = given->text;
    } else if (given->rules) {
        cs_link_rule *rules = CUBE_NEW(scope, cs_link_rule, given->count);
        for (size_t i = 0; i < given->count; i++) {
            rules[i] = given->rules[i];
            memcpy(rules[i].between, &self.numbers[2 * i], sizeof rules[i].between);
        }
        value.rules = rules;
    } else if (given->list) {
        value.list = self.numbers;
    }
    return value;
}

static void derive_numbers(cube_point *point, size_t key, const cube_graph *graph,
                           const cs_rank_directory *ranks)
{
    if (has_names(point, key, graph))
        cs_set_derived_value(
            point, key,
            resolve_value(point->scope, point->registry->keys[key], point->values[key], graph, ranks));
}

void cs_resolve_node_names(cube_point *point, const cube_graph *graph)
{
    for (size_t key = 0; key < point->registry->key_count; key++)
        if (point->values[key] && (key == CS_LINKS || point->registry->keys[key]->is_node))
            derive_numbers(point, key, graph, nullptr);
}

static void check_rank(const cs_site *site, int64_t rank, const cs_rank_directory *ranks)
{
    if (rank < 0 || rank >= ranks->placement.ranks)
        cube_fail(site->scope, CUBE_SKIPPED,
                  "%s: %s=%" PRId64 " is out of range; it must lie between 0 and %u",
                  site->location ? site->location : "default", site->key, rank, ranks->placement.ranks - 1);
}

cube_rank *cs_resolve_rank_references(cube_scope *scope, const cs_rank_directory *ranks,
                                      const cs_rank_reference *references, size_t count)
{
    resolver self = {.site = {scope, nullptr, "rank"},
                     .graph = ranks->network->graph,
                     .ranks = ranks,
                     .references = references,
                     .numbers = CUBE_NEW(scope, int64_t, count),
                     .count = count};
    for (size_t i = 0; i < count; i++)
        self.numbers[i] =
            cs_parse_node(&(cs_site){scope, references[i].location, "rank"}, references[i].text);
    resolve_items(&self);
    cube_rank *resolved = CUBE_NEW(scope, cube_rank, count);
    for (size_t i = 0; i < count; i++) {
        check_rank(&(cs_site){scope, references[i].location, "rank"}, self.numbers[i], ranks);
        resolved[i] = (cube_rank)self.numbers[i];
    }
    cube_release(scope, self.numbers);
    return resolved;
}

/* A bare number counts living nodes, but the user may have meant the node that is down. The default is the
 * first living node, and stays out of a row that would be refused with it. */
static void check_root_number(cube_point *point, const cs_rank_directory *ranks)
{
    const cs_value *root = point->values[CS_ROOT];
    if (!root || *root->text == '@' || ranks->is_listed || point->values[CS_FAILED_NODES]->integer ||
        root->integer >= ranks->network->graph->nodes ||
        !cs_is_down(ranks->network, (cube_node)root->integer))
        return;
    if (root->location)
        cube_fail(
            point->scope, CUBE_SKIPPED,
            "%s: root=%.80s: that node is down; name a living one, with @ and its name as explain prints it",
            root->location, root->text);
    cs_set_derived_value(point, CS_ROOT, (cs_value){.text = ""});
}

cube_rank cs_resolve_rank_parameters(cube_point *point, const cs_rank_directory *ranks)
{
    check_root_number(point, ranks);
    for (size_t i = 0; i < point->algorithm->uses.count; i++) {
        const cs_use *use = &point->algorithm->uses.at[i];
        if (!use->key->is_rank || !point->values[use->number])
            continue;
        derive_numbers(point, use->number, ranks->network->graph, ranks);
        const cs_value *value = cs_get_value(point, use->number);
        for (size_t item = 0; item < (value->list ? value->count : 1); item++)
            check_rank(&(cs_site){point->scope, value->location, use->key->name},
                       value->list ? value->list[item] : value->integer, ranks);
    }
    return point->values[CS_ROOT] ? (cube_rank)cs_get_value(point, CS_ROOT)->integer : 0;
}

void cs_spell_default_ranks(cube_point *point, const cs_rank_directory *ranks)
{
    const cube_graph *graph = ranks->network->graph;
    for (size_t i = 0; graph->names && i < point->algorithm->uses.count; i++) {
        const cs_use *use = &point->algorithm->uses.at[i];
        const cs_value *value = cs_get_value(point, use->number);
        if (!use->key->is_rank || use->key->type != CUBE_KEY_INTEGER || !value || value->location)
            continue;
        cube_node namesake = 0;
        while (namesake < cube_vertices(graph) && strcmp(graph->names[namesake], value->text) != 0)
            namesake++;
        if (namesake == cube_vertices(graph) || namesake == value->integer)
            continue;
        cs_value spelled = *value;
        spelled.text =
            cube_format(point->scope, "@%s",
                        cs_format_vertex_name(point->scope, graph,
                                              cs_node_of(&ranks->placement, (uint32_t)value->integer)));
        cs_set_derived_value(point, use->number, spelled);
    }
}

const cs_late_rank *cs_resolve_late_ranks(cube_scope *scope, const cube_point *point,
                                          const cs_rank_directory *ranks, size_t *count)
{
    const cs_value *given = point->values[CS_LATE];
    *count = given ? given->count : 0;
    if (!*count)
        return nullptr;
    const cube_graph *graph = ranks->network->graph;
    const int64_t *numbers = has_names(point, CS_LATE, graph)
                                 ? resolve_value(scope, &cs_core_keys[CS_LATE], given, graph, ranks).list
                                 : given->list;
    cs_site site = {scope, given->location, "late"};
    cs_late_rank *late_ranks = CUBE_NEW(scope, cs_late_rank, *count);
    cs_map seen = {};
    for (size_t i = 0; i < *count; i++) {
        check_rank(&site, numbers[i], ranks);
        if ((*cs_map_at(scope, &seen, (uint64_t)numbers[i]))++ && !ranks->named_nodes)
            cs_refuse_value(&site, given->text, "rank %" PRId64 " is listed twice", numbers[i]);
        late_ranks[i] = (cs_late_rank){(cube_rank)numbers[i], given->times[i]};
    }
    cube_release(scope, seen.slots);
    return late_ranks;
}
