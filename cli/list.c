/* cubesim list: the topologies, algorithms and keys, from their descriptors. */
#include "commands.h"
#include "output/text_markup.h"
#include "output/text_symbols.h"
#include "util/text.h"

#include <string.h>

typedef struct lister {
    cube_scope *scope;
    const cube_registry *registry;
    cli_output *output; /* begun only once there is something to say */
    cube_markup markup;
    cli_cells cells;
} lister;

static void add_row(lister *self, const char *a, const char *b, const char *c)
{
    cli_add_cell(self->scope, &self->cells, a);
    cli_add_cell(self->scope, &self->cells, b ? b : "");
    cli_add_cell(self->scope, &self->cells, c ? c : "");
}

static void flush_table(lister *self)
{
    if (self->cells.count > 3) {
        cube_write_grid(cli_output_require(self->output), self->cells.at, self->cells.count / 3, 3,
                        self->markup);
        putc('\n', cli_output_require(self->output));
    }
    self->cells.count = 0;
}

static bool flush_table_if(lister *self, bool matches)
{
    if (!matches)
        self->cells.count = 0;
    flush_table(self);
    return matches;
}

static void add_key(lister *self, const cube_key *key)
{
    const char *help = key->help ? key->help : "";
    add_row(self, key->name, key->required ? "(needed)" : key->fallback,
            key->choices ? cube_format(self->scope, "%s [%s]", help, key->choices) : help);
}

/* A topology may name one of the library's keys without describing it. */
static const cube_key *find_described_key(const cube_key *key)
{
    for (size_t i = 0; !key->help && cube_core_key_at(i); i++)
        key = cs_is_same_name(key->name, cube_core_key_at(i)->name) ? cube_core_key_at(i) : key;
    return key;
}

static const char *join_key_names(const lister *self, const cube_key *keys)
{
    const char *names = "";
    for (; keys && keys->name; keys++)
        names = cube_format(self->scope, "%s%s%s", names, *names ? ", " : "", keys->name);
    return names;
}

static void begin_section(const lister *self, const char *title)
{
    cs_write_text_as(cli_output_require(self->output), CS_ROLE_TITLE, title, self->markup);
}

static void write_remark(const lister *self, const char *text)
{
    cli_write_paragraph(cli_output_require(self->output), text, self->markup);
    putc('\n', cli_output_require(self->output));
}

/* The last takes any key that the others do not name. */
static const struct category {
    const char *title, *keys;
} categories[] = {
    {"Keys for the network", "topology nodes endpoints max_degree max_ports"},
    {"Keys for the links' costs", "beta mu bandwidth node_bandwidth total_bandwidth flight links"},
    {"Keys for how messages travel", "switching flow_tolerance routing ports send_mode eager_limit"},
    {"Keys for the software's costs", "gamma overhead setup late copy_bandwidth"},
    {"Keys for the job", "algorithm schedule phases size total_size root distance op values"},
    {"Keys for a machine's library", "library protocols protocol"},
    {"Keys for the ranks and their groups", "ranks placement radix window layout along"},
    {"Keys for failures and noise", "failed_links failed_nodes down jitter repeats seed"},
    {"Keys for checking and labelling", "symmetry verify expect title label"},
    {"Other keys", ""},
};

static size_t get_key_category(const cube_key *key)
{
    size_t category = 0;
    while (category + 1 < CUBE_COUNT(categories) && cs_find_word(categories[category].keys, key->name) < 0)
        category++;
    return category;
}

static void list_keys(lister *self)
{
    for (size_t category = 0; category < CUBE_COUNT(categories); category++) {
        add_row(self, "key", "default", "meaning");
        for (size_t i = 0; cube_core_key_at(i); i++)
            if (get_key_category(cube_core_key_at(i)) == category)
                add_key(self, cube_core_key_at(i));
        if (self->cells.count > 3)
            begin_section(self, categories[category].title);
        flush_table(self);
    }
}

/* Those of one formula, or all if it is nullptr. */
static void list_symbols(lister *self, const char *formula)
{
    cli_cells cells = {};
    cli_add_cell(self->scope, &cells, "symbol");
    cli_add_cell(self->scope, &cells, "meaning");
    const cs_symbol *symbol = nullptr;
    for (size_t i = 0; (symbol = cs_get_symbol(i)); i++) {
        if (!formula || cs_formula_uses_symbol(formula, symbol)) {
            cli_add_cell(self->scope, &cells, symbol->name);
            cli_add_cell(self->scope, &cells, symbol->meaning);
        }
    }
    if (cells.count > 2) {
        cube_write_grid(cli_output_require(self->output), cells.at, cells.count / 2, 2, self->markup);
        putc('\n', cli_output_require(self->output));
    }
}

static void list_all(lister *self)
{
    bool wide = self->markup != CUBE_NO_MARKUP;
    begin_section(self, "Topologies");
    add_row(self, "topology", "keys", "graph");
    const cube_topology *topology = nullptr;
    for (size_t i = 0; (topology = cube_topology_at(self->registry, i)); i++)
        add_row(self, topology->name, join_key_names(self, topology->keys), topology->summary);
    flush_table(self);
    begin_section(self, "Algorithms");
    write_remark(
        self,
        "Total exchange is MPI's allgather, and transposition is MPI's alltoall; both names are accepted.");
    add_row(self, "algorithm", "idea", wide ? "closed form" : "");
    const cube_algorithm *algorithm = nullptr;
    for (size_t i = 0; (algorithm = cube_algorithm_at(self->registry, i)); i++)
        add_row(self, algorithm->name, algorithm->summary, wide ? algorithm->formula : "");
    flush_table(self);
    begin_section(self, "Symbols");
    list_symbols(self, nullptr);
    list_keys(self);
    cli_write_paragraph(
        cli_output_require(self->output),
        "cubesim list NAME shows a topology's or an algorithm's own keys, and its closed form.",
        self->markup);
    if (!wide) /* a document should not depend on where its writer installed the program */
        fprintf(cli_output_require(self->output),
                "Example configs are in the source's configs/, and are installed in\n%s\n",
                cli_config_directory);
}

static void write_title(const lister *self, const char *name, const char *summary, const char *formula)
{
    cli_write_paragraph(cli_output_require(self->output),
                        cube_format(self->scope, "%s: %s%s%s", name, summary,
                                    formula ? ". Closed form: " : "", formula ? formula : ""),
                        self->markup);
    putc('\n', cli_output_require(self->output));
}

/* Describes whatever has the name; or, `by_key`, whatever has a key of that name. Returns how many do. */
static size_t describe_plugins(lister *self, const char *name, bool by_key)
{
    size_t found = 0;
    const cube_topology *topology = nullptr;
    for (size_t i = 0; (topology = cube_topology_at(self->registry, i)); i++) {
        bool matches = cs_is_same_name(name, topology->name);
        add_row(self, "key", "default", "meaning");
        for (const cube_key *key = topology->keys; key && key->name; key++) {
            matches |= by_key && cs_is_same_name(name, key->name);
            add_key(self, find_described_key(key));
        }
        if (matches)
            write_title(self, topology->name, topology->summary, nullptr);
        found += flush_table_if(self, matches);
    }
    const cube_algorithm *algorithm = nullptr;
    for (size_t i = 0; (algorithm = cube_algorithm_at(self->registry, i)); i++) {
        bool matches = cube_algorithm_matches(algorithm, name);
        const cube_key *key = nullptr;
        add_row(self, "key", "default", "meaning");
        for (size_t k = 0; (key = cube_algorithm_key_at(self->registry, algorithm, k)); k++) {
            matches |= by_key && cs_is_same_name(name, key->name);
            add_key(self, key);
        }
        if (matches)
            write_title(self, algorithm->name, algorithm->summary, algorithm->formula);
        if (matches && algorithm->formula && !by_key && strchr(name, '/') && !strchr(name, '*'))
            list_symbols(self, algorithm->formula);
        found += flush_table_if(self, matches);
    }
    return found;
}

static bool describe_core_key(lister *self, const char *name)
{
    add_row(self, "key", "default", "meaning");
    for (size_t i = 0; cube_core_key_at(i); i++)
        if (cs_is_same_name(name, cube_core_key_at(i)->name))
            add_key(self, cube_core_key_at(i));
    bool found = self->cells.count > 3;
    flush_table(self);
    return found;
}

void cli_run_list(const cli_options *options)
{
    const char *name = cli_get_last_operand(options, 1);
    cube_report_format format = options->report.format;
    if (options->settings.count || (options->has_format && format != CUBE_TABLE && format != CUBE_MARKDOWN))
        cube_fail(options->scope, CUBE_REFUSED,
                  "list takes one name at most, and the formats table and markdown");
    lister self = {options->scope,
                   cli_load_registry(options),
                   cli_output_open(options, nullptr),
                   cs_get_markup(format),
                   {0}};
    if (!name)
        list_all(&self);
    else if (!describe_plugins(&self, name, false) && !describe_core_key(&self, name) &&
             !describe_plugins(&self, name, true))
        cube_fail(options->scope, CUBE_REFUSED,
                  "no topology, algorithm or key is called '%.80s'; `cubesim list` shows them all", name);
    cli_output_close(self.output);
}
