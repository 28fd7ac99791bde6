/* cubesim table: Table 1 of Mora and Teruel, measured. */
#include "commands.h"
#include "util/string_table.h"

#include <string.h>

/* The paper's rows in its order, with its entry for base 2 and for base b. */
static const struct entry {
    const char *algorithm, *technique, *binary, *general;
} entries[] = {
    {"send/routed", "simultaneous", "n(β + μ)", "N(β + μ)"},
    {"broadcast/simultaneous", "simultaneous", "n(β + μ)", "N(β + μ)"},
    {"gather/simultaneous", "simultaneous", "nβ + (k/2)μ", "Nβ + (k/b)μ"},
    {"scatter/simultaneous", "simultaneous", "nβ + (k/2)μ", "Nβ + (k/b)μ"},
    {"broadcast/recursive", "recursion", "n(β + μ)", "N(β + μ)"},
    {"gather/recursive", "recursion", "nβ + (k-1)μ", "Nβ + ((k-1)/(b-1))μ"},
    {"scatter/recursive", "recursion", "nβ + (k-1)μ", "Nβ + ((k-1)/(b-1))μ"},
    {"transposition/recursive", "recursion", "k-1", "(k-1)/(b-1) - 1"},
    {"total-exchange/partition", "partition", "nβ + (k-1)μ", "Nβ + ((k-1)/(b-1))μ"},
    {"transposition/partition", "partition", "n(β + (k/2)μ)", "N(β + (k/b)μ)"},
    {"multicast/common-dimension", "common dimension", "n(β + μ)", "N(β + μ)"},
};

static const char misprint[] = "For transposition by recursion the paper prints k-1 in base 2 and "
                               "(k-1)/(b-1) - 1 in base b, with no β or μ. The two disagree at "
                               "b = 2, and the second is 0 at N = 1. Read as start-ups, the measured count "
                               "is G: the binary entry, and one more than the general one.";

static bool is_misprinted(const cube_row *row)
{
    return strcmp(cube_row_text(row, "algorithm"), "transposition/recursive") == 0;
}

static void extend(void *, const cube_row *row, const char **cells)
{
    const char **added = cells + row->columns->count;
    bool binary = cube_row_number(row, "base") == 2 || strcmp(cube_row_text(row, "topology"), "binary") == 0;
    added[0] = added[1] = added[2] = "";
    for (size_t i = 0; i < CUBE_COUNT(entries); i++) {
        if (strcmp(entries[i].algorithm, cube_row_text(row, "algorithm")) == 0) {
            added[0] = entries[i].technique;
            added[1] = binary ? entries[i].binary : entries[i].general;
            added[2] = is_misprinted(row) && !binary && *cube_row_text(row, "agrees")
                           ? "no"
                           : cube_row_text(row, "agrees");
        }
    }
    if (is_misprinted(row) && !*cube_row_text(row, "note"))
        cells[row->columns->count - 1] = misprint;
}

static const char *format_measured_time(cube_scope *scope, const cube_row *row)
{
    if (!*cube_row_text(row, "time"))
        return cube_row_text(row, "status");
    const char *time = cli_format_cell(scope, row, "time");
    return strcmp(cube_row_text(row, "agrees"), "no") == 0
               ? cube_format(scope, "%s, not %s", time, cli_format_cell(scope, row, "predicted"))
               : time;
}

static uint32_t intern_cell(cs_string_table *strings, const cube_row *row, const char *column)
{
    return cs_intern_string(strings, cube_row_text(row, column), strlen(cube_row_text(row, column)));
}

static const char *format_heading(cube_scope *scope, const char *technique)
{
    return cube_format(scope, "By %s%s", *technique ? technique : "other means",
                       strcmp(technique, "simultaneous") == 0 ? " sends" : "");
}

/* Adds a line of empty cells, and returns its index. */
static size_t add_line(cube_scope *scope, cli_cells *cells, size_t width)
{
    cells->at = cube_grow(scope, cells->at, &cells->capacity, cells->count + width, sizeof *cells->at);
    for (size_t x = 0; x < width; x++)
        cells->at[cells->count++] = "";
    return cells->count - width;
}

/* A column for each base, and a line for each algorithm under its technique. */
static void write_group(cube_scope *scope, FILE *out, const cube_row *const *rows, size_t count,
                        cube_markup markup)
{
    enum { NAME, FORM, FIRST_BASE };
    cs_string_table *bases = cs_create_string_table(scope);
    for (size_t i = 0; i < count; i++)
        intern_cell(bases, rows[i], "base");
    size_t width = (size_t)cs_count_strings(bases) + FIRST_BASE;
    cli_cells cells = {};
    add_line(scope, &cells, width);
    add_line(scope, &cells, width);
    cells.at[FORM] = "closed form";
    cells.at[width + NAME] = "nodes k, dimension N";

    cs_string_table *names = cs_create_string_table(scope);
    size_t *line_of = CUBE_NEW(scope, size_t, count);
    const char *technique = nullptr;
    for (size_t i = 0; i < count; i++) {
        const cube_row *row = rows[i];
        size_t *line = &line_of[intern_cell(names, row, "algorithm")];
        if (!*line && (!technique || strcmp(technique, cube_row_text(row, "technique")) != 0)) {
            technique = cube_row_text(row, "technique");
            size_t heading = add_line(scope, &cells, width);
            cells.at[heading] = format_heading(scope, technique);
        }
        if (!*line) {
            const char *name = cube_row_text(row, "algorithm");
            *line = add_line(scope, &cells, width);
            cells.at[*line + NAME] = cube_format(
                scope, "  %.*s%s", (int)strcspn(name, *cube_row_text(row, "technique") ? "/" : ""), name,
                is_misprinted(row) ? " (1)" : "");
        }
        size_t x = FIRST_BASE + intern_cell(bases, row, "base");
        const char *base = cube_row_text(row, "base");
        cells.at[x] = *base ? cube_format(scope, "b=%s", base) : "time";
        if (*cube_row_text(row, "diameter"))
            cells.at[width + x] =
                cube_format(scope, "%s, %s", cube_row_text(row, "nodes"), cube_row_text(row, "diameter"));
        if (*cube_row_text(row, "formula"))
            cells.at[*line + FORM] = cube_row_text(row, "formula");
        cells.at[*line + x] = format_measured_time(scope, row);
    }
    cube_write_grid(out, cells.at, cells.count / width, width, markup);
}

static void write_footnotes(cube_scope *scope, FILE *out, const cube_row *rows, size_t count,
                            cube_markup markup)
{
    size_t predicted = 0;
    size_t agreeing = 0;
    size_t checked = 0;
    bool has_misprint = false;
    const char *first_failure = nullptr;
    for (const cube_row *row = rows; row < rows + count; row++) {
        predicted += *cube_row_text(row, "formula") != '\0';
        agreeing += strcmp(cube_row_text(row, "agrees"), "yes") == 0;
        checked += strcmp(cube_row_text(row, "verified"), "yes") == 0;
        has_misprint |= is_misprinted(row);
        first_failure = !first_failure && !*cube_row_text(row, "time")
                            ? cube_format(scope, "First %s: %s.", cube_row_text(row, "status"),
                                          cube_row_text(row, "note"))
                            : first_failure;
    }
    cli_write_paragraph(
        out,
        cube_format(scope,
                    "Times are measured by simulation. Of the %zu, %zu have a closed form under this model, "
                    "%zu equal it, and %zu had their data checked. "
                    "G = (k-1)/(b-1), m is the size, and H the hops to the farthest destination, here N. "
                    "Total exchange is MPI's allgather, and transposition its alltoall. %s",
                    count, predicted, agreeing, checked, first_failure ? first_failure : ""),
        markup);
    if (has_misprint) {
        putc('\n', out);
        cli_write_paragraph(out, cube_format(scope, "(1) %s", misprint), markup);
    }
}

static void write_tables(cube_scope *scope, FILE *out, const cube_row *rows, size_t count, cube_markup markup)
{
    cube_write_heading(scope, out, rows, markup);
    cli_write_groups(scope, out, rows, count,
                     cli_get_key_column(rows, "nodes")->given ? " base algorithm " : " base algorithm nodes ",
                     write_group, markup);
    putc('\n', out);
    write_footnotes(scope, out, rows, count, markup);
}

void cli_run_table(const cli_options *options)
{
    static const cube_column columns[] = {{"technique", .kind = CUBE_COLUMN_WORD},
                                          {"printed", .kind = CUBE_COLUMN_WORD},
                                          {"matches_paper", .kind = CUBE_COLUMN_WORD}};
    const char *algorithms = "algorithm=";
    for (size_t i = 0; i < CUBE_COUNT(entries); i++)
        algorithms = cube_format(options->scope, "%s%s%s", algorithms, i ? "," : "", entries[i].algorithm);
    const char *defaults[] = {"nodes=256", "base=*", algorithms, nullptr};
    cube_sweep *sweep = cli_load_sweep(
        options, (cube_request){.configs = cli_get_configs(options, 1, options->operands.count),
                                .defaults = defaults});
    cli_run_locally(options, sweep, (cli_view){columns, CUBE_COUNT(columns), extend, write_tables, nullptr});
}
