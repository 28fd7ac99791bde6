/* Edge lists: two nodes a line, then perhaps beta and mu, or whichever costs a header names. */
#include "edge_list.h"
#include "formats/table.h"
#include "util/fields.h"
#include "util/string_table.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FROM_NAMES "from source src u"
#define TO_NAMES "to target dst dest destination v"

typedef struct edge_reader {
    cs_listing *listing;
    cs_table_reader *table;
    int endpoint_columns[2];
    int weight_column; /* or -1 */
    cs_cost costs[CS_MAX_FIELDS];
    /* The line of a comment that names costs in another order than that of rows without a header, or 0. */
    size_t cost_comment_line;
} edge_reader;

/* Whether `word` occurs in `text` between separators. */
static bool contains_word(const char *word, const char *text)
{
    static const char delimiters[] = " \t\r\n,;\"";
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || strchr(delimiters, at[-1])) && strchr(delimiters, at[strlen(word)]))
            return true;
    return false;
}

static bool is_endpoint_heading(const cs_heading *heading)
{
    return cs_find_word(FROM_NAMES, heading->name) >= 0 || cs_find_word(TO_NAMES, heading->name) >= 0;
}

/* A header has no numbers, and names both endpoints, or only costs after them, or is two words above numbers.
 */
static bool is_header(const cs_table_reader *table, void *context)
{
    const cs_heading *at = table->headings;
    size_t costs = 0;
    cs_cost first_cost = CS_NO_COST;
    bool costs_follow = table->column_count > 2;
    bool has_default_order = true;
    for (size_t i = 0; i < table->column_count; i++) {
        cs_cost cost = cs_find_cost(at[i].name);
        if (cs_starts_number(at[i].text) && !table->is_header_commented)
            return false;
        costs_follow &= (i < 2) == (cost == CS_NO_COST);
        costs += cost != CS_NO_COST;
        first_cost = first_cost == CS_NO_COST ? cost : first_cost;
        has_default_order &= cost != CS_COST_FLIGHT && (first_cost == CS_COST_BETA || cost == CS_NO_COST);
    }
    if (table->column_count < 2)
        return false;
    bool names_endpoints = cs_has_table_column(table, FROM_NAMES) && cs_has_table_column(table, TO_NAMES);
    if (table->is_header_commented) { /* a sentence may well have "from" and "to" in it */
        if (costs > 1 && !has_default_order)
            ((edge_reader *)context)->cost_comment_line = table->line;
        return costs_follow ||
               (names_endpoints && ((is_endpoint_heading(&at[0]) && is_endpoint_heading(&at[1])) ||
                                    costs + 2 == table->column_count));
    }
    bool precedes_numbers = table->column_count == 2 &&
                            cs_starts_number(table->unread_text + strspn(table->unread_text, " \t\r\n\""));
    return (names_endpoints || costs_follow || precedes_numbers) &&
           !contains_word(at[0].text, table->unread_text) && !contains_word(at[1].text, table->unread_text);
}

/* Returns a bit for each column that is read. */
static uint32_t map_columns(edge_reader *self)
{
    const cs_table_reader *table = self->table;
    bool is_named = cs_has_table_column(table, FROM_NAMES) && cs_has_table_column(table, TO_NAMES);
    int first =
        table->column_count > 2 && !*table->headings[0].text; /* data frames leave their index unnamed */
    self->endpoint_columns[0] = is_named ? cs_find_table_column(table, FROM_NAMES) : first;
    self->endpoint_columns[1] = is_named ? cs_find_table_column(table, TO_NAMES) : first + 1;
    self->weight_column = cs_find_table_column(table, "weight");
    uint32_t read_mask = 1U << self->endpoint_columns[0] | 1U << self->endpoint_columns[1];
    for (int i = 0; i < (int)table->column_count; i++) {
        self->costs[i] = cs_find_cost(table->headings[i].name);
        read_mask |= (uint32_t)(self->costs[i] != CS_NO_COST || i == self->weight_column) << i;
    }
    return read_mask;
}

static void read_cost(const edge_reader *self, int column, cs_cost cost, cube_costs *costs)
{
    const cs_table_reader *table = self->table;
    const char *cell = cs_get_table_cell(table, column);
    if (table->has_ambiguous_points)
        cs_get_table_quantity(table, column, CUBE_PLAIN);
    const char *problem = cs_read_cost(table->scope, cost, cell,
                                       table->column_count ? table->headings[column].unit : "", costs);
    if (problem)
        cs_refuse_table(table, cell, problem);
}

static void read_named_costs(const edge_reader *self, cube_costs *costs)
{
    const cs_table_reader *table = self->table;
    const char *given_cost = nullptr;
    bool is_cost_missing = false;
    for (int i = 0; i < (int)table->column_count; i++) {
        const char *cell = cs_get_table_cell(table, i);
        if (self->costs[i] != CS_NO_COST && *cell) {
            read_cost(self, i, self->costs[i], costs);
            given_cost = cell;
        } else if (self->costs[i] != CS_NO_COST) {
            is_cost_missing = true;
        } else if (i == self->weight_column && cs_starts_number(cell) && cs_find_word("1 1.0", cell) < 0) {
            cs_refuse_table(
                table, table->headings[i].text,
                "a weight other than 1 could be any cost; head the column beta, mu, bandwidth or flight");
        }
    }
    if (given_cost && is_cost_missing)
        cs_refuse_table(table, given_cost,
                        "another cost is missing from this line; give all of them, or none");
}

static void read_unnamed_costs(const edge_reader *self, cube_costs *costs)
{
    const cs_table_reader *table = self->table;
    size_t count = table->cells.count;
    const char *third = table->cells.at[2];
    if (*third == '{')
        cs_refuse_table(
            table, third,
            "attributes are not read; give beta and mu as columns, or write the list with data=False");
    if (count > 4)
        cs_refuse_table(
            table, table->cells.at[4],
            "too many fields; a line is two nodes, then perhaps beta and mu, unless a header such as "
            "'from to beta flight bandwidth' names more");
    if (self->cost_comment_line)
        cs_refuse_table(table, third,
                        cube_format(table->scope,
                                    "without a header the costs are beta and mu, but the comment on line %zu "
                                    "names others; add a header such as 'from to mu beta'",
                                    self->cost_comment_line));
    if (count == 3 && cs_starts_number(third) && !strchr(third, '/') && !strcasestr(third, "bps"))
        cs_refuse_table(table, third,
                        "one number could be beta, mu, a weight or a third node; give both beta and mu, or a "
                        "header that names it");
    if (count == 4)
        read_cost(self, 2, CS_COST_BETA, costs);
    read_cost(self, (int)count - 1, CS_COST_MU, costs);
}

static bool is_integer(const char *text)
{
    while (*text >= '0' && *text <= '9')
        text++;
    return !*text;
}

static uint32_t read_node(const edge_reader *self, size_t end)
{
    const cs_table_reader *table = self->table;
    const char *name = cs_get_table_cell(table, self->endpoint_columns[end]);
    if (!*name || (*name == '#' && !cs_starts_number(name + 1)))
        cs_refuse_table(table, *name ? name : table->cells.at[table->cells.count - 1],
                        "an edge needs two nodes");
    if (is_integer(name))
        return cs_intern_name(self->listing, name);
    if (*name == '-' && cs_starts_number(name))
        cs_refuse_table(table, name, "a node is a name, or a whole number from 0");
    if (!strpbrk(name, "([") != !strpbrk(name, ")]") || name[strlen(name) - 1] == ':')
        cs_refuse_table(
            table, name,
            "a line is two nodes, with no brackets round them or colon between; quote a name like "
            "\"(0, 1)\"");
    bool quoted = table->cells.quoted >> self->endpoint_columns[end] & 1;
    if (!table->column_count && !quoted && strpbrk(name, " \t"))
        cs_refuse_table(table, name,
                        "this line mixes separators; a name with blanks needs quotes, or a header");
    if (!quoted && strchr(name, ',') &&
        !strchr(cs_get_table_cell(table, self->endpoint_columns[1 - end]), ','))
        cs_refuse_table(table, name,
                        "this comma could be a separator or part of a name; use one separator, or quotes");
    return cs_intern_name(self->listing, name);
}

static bool has_four_distinct_integers(const cs_fields *cells)
{
    for (size_t i = 0; cells->count == 4 && i < 4; i++) {
        if (!is_integer(cells->at[i]))
            return false;
        for (size_t j = 0; j < i; j++)
            if (strcmp(cells->at[i], cells->at[j]) == 0)
                return false;
    }
    return cells->count == 4;
}

/* A node and its three neighbours look like an edge and its costs, but there every node starts exactly one
 * line.
 */
static void refuse_adjacency_list(const cs_listing *listing)
{
    size_t count = listing->edges.count;
    if (cs_count_strings(listing->names) != count)
        return;
    bool *starts_line = CUBE_NEW(listing->scope, bool, count);
    for (size_t i = 0; i < count; i++) {
        if (starts_line[listing->edges.at[i].ends[0]])
            return;
        starts_line[listing->edges.at[i].ends[0]] = true;
    }
    for (size_t i = 0; i < listing->costs.count; i++)
        if (fmax(listing->costs.at[i].beta.value, listing->costs.at[i].mu.value) > (double)count)
            return;
    cube_fail(
        listing->scope, CUBE_REFUSED,
        "%s: this could be an adjacency list, with a node and its neighbours on each line; write one edge a "
        "line, or add the header 'from to beta mu'",
        listing->path);
}

/* Some formats start with the numbers of nodes and edges, which would be read as one more edge. */
static void refuse_counts(const cs_listing *listing)
{
    const cs_listed_edge *first = listing->edges.at;
    size_t edges = listing->edges.count - 1;
    if (first->ends[0] == first->ends[1] || first->costs != CUBE_NONE ||
        strtoull(cs_get_string(listing->names, 1), nullptr, 10) != edges)
        return;
    bool is_repeated[2] = {false, false}; /* the first line's names are words 0 and 1 */
    for (size_t i = 1; i <= edges; i++)
        for (size_t end = 0; end < 2; end++)
            if (first[i].ends[end] < 2)
                is_repeated[first[i].ends[end]] = true;
    const char *nodes = cs_get_string(listing->names, 0);
    if (edges > 2 &&
        strtoull(nodes, nullptr, 10) == cs_count_strings(listing->names) - !is_repeated[0] - !is_repeated[1])
        cube_fail(listing->scope, CUBE_REFUSED,
                  "%s:%u: '%.60s': this could be the numbers of nodes and edges; put a # before the line, or "
                  "move it down if it is an edge",
                  listing->path, first->line, nodes);
}

void cs_read_edge_list(cs_listing *listing, cube_text text)
{
    edge_reader self = {.listing = listing};
    cs_table_reader *table = self.table = cs_open_table(listing->scope, text, is_header, &self);
    table->first_quantity = 2;
    cs_column_checker *checker = cs_create_column_checker(
        table, (cs_column_rules){.read_mask = map_columns(&self),
                                 .known_names = FROM_NAMES " " TO_NAMES " beta bandwidth flight latency",
                                 .numbers = CS_REFUSE_ALL_NUMBERS,
                                 .advice = "call it beta, mu, bandwidth or flight, or else remove it"});
    bool may_be_adjacency = !table->column_count;
    while (cs_read_checked_row(checker)) {
        cs_listed_edge edge = {.costs = CUBE_NONE, .line = (uint32_t)table->line};
        for (size_t end = 0; end < 2; end++)
            edge.ends[end] = read_node(&self, end);
        if (table->cells.count > 2) {
            cube_costs costs = {};
            (table->column_count ? read_named_costs : read_unnamed_costs)(&self, &costs);
            edge.costs = cs_intern_costs(listing, &costs);
        }
        *CUBE_APPEND(listing->scope, listing->edges) = edge;
        may_be_adjacency = may_be_adjacency && has_four_distinct_integers(&table->cells);
        if (listing->edges.count % 65536 == 0)
            cube_poll(listing->scope, 0);
    }
    if (!listing->edges.count)
        cube_fail(listing->scope, CUBE_REFUSED,
                  "%s: there are no edges; each line names two nodes, as in: 0 1", text.path);
    if (may_be_adjacency)
        refuse_adjacency_list(listing);
    if (!table->column_count || table->is_header_commented)
        refuse_counts(listing);
}
