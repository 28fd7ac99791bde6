#include "output/inspection_block_names.h"
#include "analysis/store.h"
#include "platform/graph.h"
#include "plugin/collective.h"
#include "util/sort.h"
#include "util/text.h"

#include <inttypes.h>

/* The Cartesian product of a set of origins, of targets and of parts. In a sum, the origins are one operand
 * list. */
enum { ORIGINS, TARGETS, PARTS, FIELD_COUNT };
typedef struct item {
    cs_set sets[FIELD_COUNT];
    bool is_sum, corrupt, scratch;
} item;

constexpr int MAX_NAME_LENGTH = 400; /* bytes */

/* The notation symbols that cs_describe_notation explains. */
enum { ANY_DIGIT = 1, SOME_DIGITS = 2, SUM = 4, PART = 8, SCRATCH = 16, CORRUPT = 32 };

struct cs_namer {
    cube_scope *scope, *work; /* the second is cleared for each name */
    const cs_job *job;
    cs_contents *contents;
    const int64_t *values; /* the user's, or nullptr */
    cs_map node_names;     /* set -> index in `texts`, plus 1 */
    CUBE_ARRAY(const char *) texts;
    /* Buffers reused for each name: */
    CUBE_ARRAY(item) items;
    cs_map item_indices;
    cs_keyed_array members, spare;
    unsigned used_symbols;
};

cs_namer *cs_namer_new(cube_scope *scope, const cs_job *job, cs_contents *contents)
{
    cs_namer *self = CUBE_NEW(scope, cs_namer, 1);
    *self = (cs_namer){scope, cs_scope_child(scope), job, contents, job->task->values};
    return self;
}

/* "0–3,7", in the names of the graph's nodes or, without a graph, in numbers. */
static const char *format_ranges(cube_scope *scope, const cube_graph *graph, const uint32_t *members,
                                 uint32_t count, const char *separator)
{
    cs_string text = {};
    for (uint32_t i = 0; i < count; i++) {
        bool follows = i > 0 && members[i - 1] + 1 == members[i];
        if (follows && i + 1 < count && members[i] + 1 == members[i + 1])
            continue;
        cs_add_text(scope, &text,
                    !i                                                     ? ""
                    : follows && i > 1 && members[i - 2] + 2 == members[i] ? "–"
                                                                           : separator);
        if (graph)
            cs_add_text(scope, &text, cs_format_vertex_name(scope, graph, members[i]));
        else
            cs_add_integer(scope, &text, members[i]);
    }
    return text.at;
}

static bool has_wide_digits(const cube_shape *shape)
{
    bool wide = false;
    for (uint32_t d = 0; d < shape->dimensions; d++)
        wide |= shape->radix[d] > 10;
    return wide;
}

static const char *format_digit_set(const cs_namer *self, const uint32_t *digits, uint32_t count,
                                    uint32_t radix)
{
    if (count == 1)
        return cube_format(self->work, "%u", *digits);
    return count == radix
               ? "*"
               : cube_format(self->work, "[%s]",
                             format_ranges(self->work, nullptr, digits, count,
                                           has_wide_digits(self->job->job.graph->shape) ? " " : ""));
}

/* Patterns, with commas between, for the lowest digits of nodes that agree in the others. Values of the
 * highest digit that go on in the same ways share a pattern. NOLINTNEXTLINE(misc-no-recursion): once for each
 * dimension */
static const char *format_patterns(const cs_namer *self, const cube_node *nodes, uint32_t count,
                                   uint32_t digits)
{
    if (!digits)
        return "";
    const cube_shape *shape = self->job->job.graph->shape;
    uint32_t d = digits - 1;
    const char **below = CUBE_NEW(self->work, const char *, shape->radix[d]);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && cube_digit(shape, nodes[end], d) == cube_digit(shape, nodes[first], d))
            end++;
        below[cube_digit(shape, nodes[first], d)] = format_patterns(self, nodes + first, end - first, d);
    }
    cs_string text = {};
    uint32_t *matching_digits = CUBE_NEW(self->work, uint32_t, shape->radix[d]);
    for (uint32_t digit = 0; digit < shape->radix[d]; digit++) {
        const char *rest = below[digit];
        uint32_t found = 0;
        for (uint32_t other = digit; rest && other < shape->radix[d]; other++) {
            if (below[other] && strcmp(below[other], rest) == 0) {
                matching_digits[found++] = other;
                below[other] = nullptr;
            }
        }
        const char *head = rest ? format_digit_set(self, matching_digits, found, shape->radix[d]) : nullptr;
        for (; rest; rest = strchr(rest, ',') ? strchr(rest, ',') + 1 : nullptr)
            cs_add_format(self->work, &text, "%s%s%s%.*s", text.count ? "," : "", head,
                          d && has_wide_digits(shape) ? "." : "", (int)strcspn(rest, ","), rest);
    }
    return text.at;
}

static const char *format_node_set(cs_namer *self, cs_set set)
{
    uint64_t *cached = cs_map_at(self->scope, &self->node_names, set);
    if (!*cached) {
        const cube_graph *graph = self->job->job.graph;
        const cube_node *nodes = cs_set_members(&self->contents->sets, set);
        uint32_t count = cs_set_size(&self->contents->sets, set);
        bool has_digits = !graph->names && graph->shape && graph->shape->dimensions > 1;
        const char *text =
            has_digits ? format_patterns(self, nodes, count, graph->shape->dimensions) : nullptr;
        if (!text || (count == 2 && strchr(text, '['))) /* 11,21 is plainer than [12]1 */
            text = format_ranges(self->work, graph, nodes, count, ",");
        self->used_symbols |= (has_digits && strchr(text, '*') ? ANY_DIGIT : 0U) |
                              (has_digits && strchr(text, '[') ? SOME_DIGITS : 0U);
        *CUBE_APPEND(self->scope, self->texts) = cube_format(self->scope, "%s", text);
        *cached = self->texts.count;
    }
    return self->texts.at[*cached - 1];
}

/* Merges items that differ only in `field`, where each has a single member. Stable. */
static void merge_items(cs_namer *self, int field)
{
    cs_sets *sets = &self->contents->sets;
    cs_keyed_array *members = &self->members;
    members->count = 0;
    cs_map_clear(self->scope, &self->item_indices);
    size_t kept = 0;
    for (size_t i = 0; i < self->items.count; i++) {
        item next = self->items.at[i];
        bool joins = next.sets[field] && !(field == ORIGINS && next.is_sum);
        cs_set member = joins ? next.sets[field] : 0;
        next.sets[field] = joins ? 0 : next.sets[field];
        uint64_t key = cs_mix(cs_pair(next.sets[ORIGINS], next.sets[TARGETS])) +
                       cs_pair(next.sets[PARTS], (uint32_t)(next.corrupt << 1 | next.scratch));
        uint64_t *slot = cs_map_at(self->scope, &self->item_indices, cs_mix(key) >> 1);
        if (!*slot) {
            self->items.at[kept] = next;
            *slot = ++kept;
        }
        if (joins)
            *CUBE_APPEND(self->scope, *members) =
                (cs_keyed){cs_pair((uint32_t)*slot - 1, *cs_set_members(sets, member)), 0};
    }
    self->items.count = kept;
    cs_sort(self->scope, members, &self->spare);
    for (size_t i = 0; i < members->count; i++) {
        cs_set_add(sets, (uint32_t)members->at[i].key);
        if (i + 1 == members->count || members->at[i + 1].key >> 32 != members->at[i].key >> 32)
            self->items.at[members->at[i].key >> 32].sets[field] = cs_set_intern(sets);
    }
}

/* In a scatter, block i starts as value i; otherwise every block of a rank starts as that rank's value. */
static int64_t compute_value(const cs_namer *self, const item *block)
{
    const cs_job *job = self->job;
    const cs_sets *sets = &self->contents->sets;
    cs_set set = block->sets[job->job.goal.collective == CUBE_SCATTER ? TARGETS : ORIGINS];
    cs_store store = {self->work, (cs_combiner)job->task->operation};
    uint64_t cell = 0;
    for (uint32_t i = 0; i < cs_set_size(sets, set); i++) {
        cube_rank rank = cs_rank_of(&job->placement, cs_set_members(sets, set)[i]);
        cell = cs_combine_integers(&store, rank, cell, cs_encode_cell(self->values[rank]));
    }
    return cs_decode_cell(cell);
}

static void add_item(cs_namer *self, cs_string *text, const item *block)
{
    const cs_sets *sets = &self->contents->sets;
    cube_scope *work = self->work;
    if (self->values) {
        cs_add_format(work, text, "%" PRId64, compute_value(self, block));
    } else {
        bool sums = block->is_sum && cs_set_size(sets, block->sets[ORIGINS]) > 1;
        cs_add_text(work, text, sums ? "Σ" : "");
        if (self->job->job.goal.collective != CUBE_SCATTER)
            cs_add_text(work, text, format_node_set(self, block->sets[ORIGINS]));
        if (block->sets[TARGETS])
            cs_add_format(work, text, "→%s", format_node_set(self, block->sets[TARGETS]));
        self->used_symbols |= sums ? SUM : 0;
    }
    uint32_t parts = cs_set_size(sets, block->sets[PARTS]);
    if (parts < self->contents->parts) {
        cs_add_format(work, text, "#%s",
                      format_ranges(work, nullptr, cs_set_members(sets, block->sets[PARTS]), parts, ","));
        self->used_symbols |= PART;
    }
    cs_add_text(work, text, block->corrupt ? "!" : "");
    self->used_symbols |= (block->corrupt ? CORRUPT : 0U) | (block->scratch ? SCRATCH : 0U);
}

static const char *format_amount(cube_scope *scope, cs_block_name name)
{
    char amount[CS_NUMBER_SIZE];
    return cube_format(scope, "%s %s%s", cs_real_text(name.amount, name.amount < 1000 ? 3 : 7, amount),
                       name.are_sums ? "sum" : "block", name.amount == 1 ? "" : "s");
}

cs_block_name cs_name_cells(cs_namer *self, const cs_content *cells, size_t count, size_t scratch_start)
{
    cs_scope_clear(self->work);
    cube_collective collective = self->job->job.goal.collective;
    bool reduces = cs_get_collective(collective)->reduces;
    cs_map_clear(self->scope, &self->item_indices);
    self->items.count = 0;
    for (size_t i = 0; i < count; i++) {
        cs_content cell = cells[i];
        uint64_t key =
            cs_mix(cs_mix(cs_pair(cell.origins, cell.target)) + cs_pair(cell.part, cell.corrupt)) >> 1;
        if (cell.origins && !(*cs_map_at(self->scope, &self->item_indices, key))++)
            *CUBE_APPEND(self->scope, self->items) =
                (item){{cell.origins, cell.target, cs_make_singleton(cell.part)},
                       reduces || cs_set_size(&self->contents->sets, cell.origins) > 1,
                       cell.corrupt,
                       i >= scratch_start};
    }
    double blocks = (double)self->items.count / self->contents->parts;
    if (self->contents->parts > 1)
        merge_items(self, PARTS);
    if (!self->values && self->items.count > 1 && self->items.at->sets[TARGETS])
        merge_items(self, TARGETS);
    if (!self->values && self->items.count > 1 && !reduces)
        merge_items(self, ORIGINS);
    cs_block_name name = {"", reduces ? (double)self->items.count : blocks, reduces};
    cs_string text = {};
    bool in_brackets = false;
    for (size_t i = 0; i < self->items.count && text.count <= MAX_NAME_LENGTH; i++) {
        const item *block = &self->items.at[i];
        cs_add_text(self->work, &text, text.count ? " " : "");
        cs_add_text(self->work, &text, block->scratch && !in_brackets ? "(" : "");
        in_brackets = block->scratch;
        add_item(self, &text, block);
    }
    name.text = text.count > MAX_NAME_LENGTH
                    ? format_amount(self->scope, name)
                    : cube_format(self->scope, "%s%s", cs_string_text(&text), in_brackets ? ")" : "");
    return name;
}

const char *cs_abbreviate_name(cube_scope *scope, cs_block_name name, size_t max_width)
{
    return cs_text_width(name.text) <= max_width ? name.text : format_amount(scope, name);
}

static const char *describe_naming_rule(const cs_namer *self)
{
    if (self->values)
        return "Blocks are shown by their values.";
    switch (self->job->job.goal.collective) {
    case CUBE_BARRIER:
        return "A barrier carries no data, only word of the nodes that have reached it.";
    case CUBE_SCATTER:
        return "→x is the block for node x.";
    case CUBE_TRANSPOSITION:
    case CUBE_REDUCE_SCATTER:
        return "x→y is the block that node x has for node y.";
    default:
        return "A block has the name of the node that it started on.";
    }
}

char *cs_describe_notation(const cs_namer *self)
{
    static const char *const sentences[] = {
        "* stands for every digit.",
        "[ ] stands for each of the digits inside.",
        "Σ is those nodes' data combined.",
        "# gives the parts of a block that is cut up.",
        "( ) is kept in scratch space for a later step.",
        "! marks data that was combined twice, or with another block's.",
    };
    cs_string text = {};
    cs_add_text(self->scope, &text, describe_naming_rule(self));
    for (size_t i = 0; i < CUBE_COUNT(sentences); i++)
        if (self->used_symbols >> i & 1)
            cs_add_format(self->scope, &text, "\n%s", sentences[i]);
    return text.at;
}
