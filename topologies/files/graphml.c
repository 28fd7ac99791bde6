/* An edge's attributes give its costs if they are named as an edge list's columns are. */
#include "graphml.h"
#include "directed_edges.h"
#include "formats/table.h"
#include "formats/xml.h"
#include "util/fields.h"
#include "util/string_table.h"
#include "util/text.h"

#include <string.h>

/* A <key>, which declares an attribute. */
typedef struct attribute {
    cs_cost cost;
    bool names_node;
    cs_cost similar_cost; /* one that an unknown name suggests, as link_bandwidth does */
    const char *name;
    const char *unit;
    const char *text; /* its <default>, or nullptr */
} attribute;

typedef struct reader {
    cs_listing *listing;
    cs_string_table *ids; /* of the attributes */
    CUBE_ARRAY(attribute) attributes;
    attribute defaults[CS_NO_COST];
    uint32_t open_key;       /* the attribute of the last <key>, or CUBE_NONE */
    uint32_t open_attribute; /* the attribute whose <default> or <data> is being read, or CUBE_NONE */
    enum { ELSEWHERE, IN_NODE, IN_EDGE } context_element;
    bool has_key_for[CS_NO_COST + 1];
    bool has_graph;
    bool is_directed_by_default;
    uint32_t value_depth; /* of the open <data>, <default> or <desc>, whose content is not GraphML; or 0 */
    cs_listed_edge *edge; /* the edge being read */
    cube_costs costs;     /* and its costs */
    CUBE_ARRAY(cs_listed_edge) directed_edges;
    cs_string_table
        *given_names; /* igraph numbers its nodes n0, n1 ... and keeps their names in an attribute */
    bool numbered_by_igraph;
    CUBE_ARRAY(bool) is_declared;
} reader;

[[noreturn]] static void refuse_element(const reader *self, const cs_xml_element *at, const char *word,
                                        const char *problem)
{
    cube_fail(self->listing->scope, CUBE_REFUSED, "%s:%u: '%.60s': %s", self->listing->path, at->line, word,
              problem);
}

static const char *get_required_attribute(const reader *self, const cs_xml_element *element, const char *name)
{
    const char *value = cs_get_xml_attribute(element, name);
    if (!value || !*value)
        refuse_element(self, element, element->name,
                       cube_format(self->listing->scope, "this element needs the attribute '%s'", name));
    return value;
}

static bool is_element(const cs_xml_element *element, uint32_t depth, const char *name)
{
    return element->depth == depth && strcmp(element->name, name) == 0;
}

static void read_key(reader *self, const cs_xml_element *element)
{
    const char *id = get_required_attribute(self, element, "id");
    const char *name = cs_get_xml_attribute(element, "attr.name");
    const char *owner = cs_get_xml_attribute(element, "for");
    cs_heading heading = cs_parse_heading(self->listing->scope, name ? name : "");
    bool for_edges = !owner || cs_find_word("edge all", owner) >= 0;
    self->open_key = cs_intern_string(self->ids, id, strlen(id));
    if (self->open_key < self->attributes.count)
        refuse_element(self, element, id, "two keys have this id");
    cs_cost cost = for_edges ? cs_find_cost(heading.name) : CS_NO_COST;
    self->has_key_for[cost == CS_COST_MU ? CS_COST_BANDWIDTH : cost] = true;
    *CUBE_APPEND(self->listing->scope, self->attributes) =
        (attribute){.cost = cost,
                    .names_node = strcmp(heading.name, "name") == 0,
                    .similar_cost = strcasestr(heading.name, "bandwi")   ? CS_COST_BANDWIDTH
                                    : strcasestr(heading.name, "latenc") ? CS_COST_FLIGHT
                                                                         : CS_NO_COST,
                    .name = cube_format(self->listing->scope, "%s", heading.text),
                    .unit = heading.unit};
}

static uint32_t read_vertex(reader *self, const cs_xml_element *element, const char *attribute_name)
{
    uint32_t vertex = cs_intern_name(self->listing, get_required_attribute(self, element, attribute_name));
    if (vertex == self->is_declared.count)
        *CUBE_APPEND(self->listing->scope, self->is_declared) = false;
    return vertex;
}

static void read_node(reader *self, const cs_xml_element *element)
{
    uint32_t vertex = read_vertex(self, element, "id");
    const char *id = cs_get_xml_attribute(element, "id");
    if (self->is_declared.at[vertex])
        refuse_element(self, element, id, "two nodes have this id");
    self->is_declared.at[vertex] = true;
    self->numbered_by_igraph &=
        *id == 'n' && cs_starts_number(id + 1) && vertex == cs_count_strings(self->given_names);
    self->context_element = IN_NODE;
}

static bool is_directed(const reader *self, const cs_xml_element *edge)
{
    const char *value = cs_get_xml_attribute(edge, "directed");
    if (value && cs_find_word("true false 1 0", value) < 0)
        refuse_element(self, edge, value, "the attribute 'directed' must be true or false");
    return value ? cs_find_word("true 1", value) >= 0 : self->is_directed_by_default;
}

static void read_graph(reader *self, const cs_xml_element *element)
{
    if (self->has_graph || element->depth != 1)
        refuse_element(self, element, element->name,
                       "a file can hold only one graph, with no others inside its nodes");
    const char *edge_default = cs_get_xml_attribute(element, "edgedefault");
    self->has_graph = true;
    self->is_directed_by_default = edge_default && cs_is_same_name(edge_default, "directed");
}

/* The cost that the open <data> or <default> gives an edge. */
static cs_cost get_open_cost(const reader *self)
{
    return self->open_attribute == CUBE_NONE || self->context_element == IN_NODE
               ? CS_NO_COST
               : self->attributes.at[self->open_attribute].cost;
}

static void open_value(reader *self, const cs_xml_element *element)
{
    self->value_depth = element->depth;
    if (is_element(element, 3, "data")) {
        const char *id = get_required_attribute(self, element, "key");
        self->open_attribute = cs_intern_string(self->ids, id, strlen(id));
        if (self->open_attribute >= self->attributes.count)
            refuse_element(self, element, id, "no <key> declares this attribute");
    } else {
        self->open_attribute = is_element(element, 2, "default") ? self->open_key : CUBE_NONE;
    }
}

static void read_edge(reader *self, const cs_xml_element *element)
{
    cs_listed_edge edge = {.line = element->line};
    edge.ends[0] = read_vertex(self, element, "source");
    edge.ends[1] = read_vertex(self, element, "target");
    cube_scope *scope = self->listing->scope;
    self->edge = is_directed(self, element) ? CUBE_APPEND(scope, self->directed_edges)
                                            : CUBE_APPEND(scope, self->listing->edges);
    *self->edge = edge;
    self->costs = (cube_costs){};
    self->context_element = IN_EDGE;
}

static void start_element(void *context, const cs_xml_element *element)
{
    reader *self = context;
    if (element->depth == 0 && !is_element(element, 0, "graphml"))
        refuse_element(self, element, element->name, "this XML is not GraphML, which starts with <graphml>");
    if (self->value_depth) {
        if (get_open_cost(self) != CS_NO_COST)
            refuse_element(self, element, element->name, "a cost must be plain text, without elements");
    } else if (cs_find_word("data default desc", element->name) >= 0) {
        open_value(self, element);
    } else if (cs_find_word("locator include", element->name) >= 0) {
        refuse_element(self, element, element->name,
                       "this refers to another file, which is not read; copy its content into this one");
    } else if (is_element(element, 1, "key")) {
        read_key(self, element);
    } else if (strcmp(element->name, "graph") == 0) {
        read_graph(self, element);
    } else if (is_element(element, 2, "hyperedge")) {
        refuse_element(self, element, element->name, "a link joins two nodes; write a hyperedge as a switch");
    } else if (is_element(element, 2, "node")) {
        read_node(self, element);
    } else if (is_element(element, 2, "edge")) {
        read_edge(self, element);
    }
}

static void read_cost(reader *self, const cs_xml_element *at, const attribute *declaration, const char *text)
{
    cube_scope *scope = self->listing->scope;
    char *value = cs_copy_trimmed(scope, text, strlen(text));
    const char *problem = cs_read_cost(scope, declaration->cost, value, declaration->unit, &self->costs);
    if (problem)
        refuse_element(self, at, value,
                       cube_format(scope,
                                   "%s; an attribute's name can give the unit, as in \"bandwidth (Gb/s)\"",
                                   problem));
    cube_release(scope, value);
}

static void end_edge(reader *self, const cs_xml_element *element)
{
    for (cs_cost cost = CS_COST_BETA; cost < CS_NO_COST; cost++) {
        const cube_costs *costs = &self->costs;
        bool is_given = cost == CS_COST_BETA     ? costs->has_beta
                        : cost == CS_COST_FLIGHT ? costs->has_flight
                                                 : costs->has_mu;
        if (!is_given && self->defaults[cost].text)
            read_cost(self, element, &self->defaults[cost], self->defaults[cost].text);
    }
    self->edge->costs = cs_intern_costs(self->listing, &self->costs);
}

/* An empty value counts as absent. */
static void read_value(reader *self, const cs_xml_element *element)
{
    const char *value = element->text + strspn(element->text, " \t\r\n");
    if (self->open_attribute == CUBE_NONE || !*value)
        return;
    const attribute *declaration = &self->attributes.at[self->open_attribute];
    if (declaration->cost != CS_NO_COST && is_element(element, 2, "default")) {
        self->defaults[declaration->cost] = *declaration;
        self->defaults[declaration->cost].text = cube_format(self->listing->scope, "%s", element->text);
    } else if (declaration->cost != CS_NO_COST && self->context_element == IN_EDGE) {
        read_cost(self, element, declaration, element->text);
    } else if (declaration->similar_cost != CS_NO_COST && !self->has_key_for[declaration->similar_cost] &&
               self->context_element == IN_EDGE && cs_starts_number(value)) {
        refuse_element(self, element, declaration->name,
                       "this attribute looks like a cost, but is not named bandwidth or latency; rename it, "
                       "as in \"bandwidth (Gb/s)\"");
    } else if (declaration->names_node && self->context_element == IN_NODE) {
        cs_intern_string(self->given_names, element->text, strlen(element->text));
    }
}

static void end_element(void *context, const cs_xml_element *element)
{
    reader *self = context;
    if (self->value_depth) {
        if (element->depth == self->value_depth) {
            read_value(self, element);
            self->value_depth = 0;
        }
    } else if (element->depth == 2) {
        if (self->context_element == IN_EDGE)
            end_edge(self, element);
        self->context_element = ELSEWHERE;
    }
}

void cs_read_graphml(cs_listing *listing, cube_text text)
{
    cube_scope *scope = listing->scope;
    reader self = {.listing = listing,
                   .ids = cs_create_string_table(scope),
                   .open_key = CUBE_NONE,
                   .given_names = cs_create_string_table(scope),
                   .numbered_by_igraph = true};
    cs_read_xml(scope, text, start_element, end_element, &self);
    listing->has_parallel_cables = true;
    cs_add_directed_edges(listing, self.directed_edges.at, self.directed_edges.count);
    cube_release(scope, self.directed_edges.at);
    if (!listing->edges.count)
        cube_fail(scope, CUBE_REFUSED, "%s: there are no edges", text.path);
    for (const cs_listed_edge *edge = listing->edges.at; edge < listing->edges.at + listing->edges.count;
         edge++)
        for (size_t i = 0; i < 2; i++)
            if (!self.is_declared.at[edge->ends[i]])
                refuse_element(&self, &(cs_xml_element){.line = edge->line},
                               cs_get_string(listing->names, edge->ends[i]), "no <node> has this id");
    if (self.numbered_by_igraph && cs_count_strings(self.given_names) == cs_count_strings(listing->names))
        listing->names = self.given_names;
}
