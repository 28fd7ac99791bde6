/* cubesim best: the fastest choice for each point, and the ranges of size in which each wins. */
#include "commands.h"
#include "output/text_markup.h"
#include "util/string_table.h"

#include <stdlib.h>
#include <string.h>

static const char *get_cell_or_default(cube_scope *scope, const cube_row *row, const char *column,
                                       const char *fallback)
{
    for (size_t i = 0; i < row->columns->keys; i++)
        if (strcmp(row->columns->at[i].name, column) == 0)
            return row->columns->at[i].values > 1 ? "as chosen or shown"
                                                  : cli_format_cell(scope, row, column);
    return fallback;
}

static void write_assumptions(cube_scope *scope, FILE *out, const cube_row *row, cube_markup markup)
{
    const char *switching = get_cell_or_default(scope, row, "switching", "store-and-forward");
    cli_write_paragraph(
        out,
        cube_format(scope,
                    "Model: %s; ports: %s; switching: %s; sends: %s; gamma: %s; overhead: %s; setup: %s. "
                    "Buffers are unbounded, and there is no other traffic.",
                    strcmp(switching, "flow") == 0 ? "messages share each link's bandwidth fairly"
                                                   : "a message holds a link for beta + size x mu",
                    get_cell_or_default(scope, row, "ports", "all"), switching,
                    get_cell_or_default(scope, row, "send_mode", "buffered"),
                    get_cell_or_default(scope, row, "gamma", "0"),
                    get_cell_or_default(scope, row, "overhead", "0"),
                    get_cell_or_default(scope, row, "setup", "0")),
        markup);
    bool is_random = strcmp(get_cell_or_default(scope, row, "failed_links", "0"), "0") != 0 ||
                     strcmp(get_cell_or_default(scope, row, "jitter", "0"), "0") != 0;
    if (is_random && strcmp(get_cell_or_default(scope, row, "repeats", "1"), "1") == 0)
        cli_write_paragraph(
            out, "Failed links and jitter are one draw from the seed; add repeats=10 to compare means.",
            markup);
    else if (is_random)
        cli_write_paragraph(out, "Times are means over the repeats, with their 95% intervals.", markup);
    putc('\n', out);
}

static const char *format_time(cube_scope *scope, const cube_row *row)
{
    const char *time = cli_format_cell(scope, row, "time");
    double interval = cube_row_number(row, "time_ci95") / cube_row_number(row, "time");
    return interval > 0 ? cube_format(scope, "%s \xC2\xB1 %.1f%%", time, 100 * interval) : time;
}

static const char *format_winner(cube_scope *scope, const cube_row *row)
{
    if (!*cube_row_text(row, "time"))
        return cube_format(scope, "none (%s)", cube_row_text(row, "status"));
    return cube_format(scope, "%s%s", cube_row_text(row, "winner"),
                       strcmp(cube_row_text(row, "verified"), "no") == 0 ? " (unchecked)" : "");
}

static const char *format_ratio(cube_scope *scope, const cube_row *row, const char *column)
{
    return *cube_row_text(row, column) ? cube_format(scope, "%.2f", cube_row_number(row, column)) : "";
}

static void begin_list(FILE *out, const char *heading, cube_markup markup)
{
    fprintf(out, "\n%s:\n%s", heading, markup ? "\n" : "");
}

static int compare_sizes(const void *left, const void *right)
{
    return CUBE_COMPARE(cube_row_number(*(const cube_row *const *)left, "size"),
                        cube_row_number(*(const cube_row *const *)right, "size"));
}

static void write_ranges(cube_scope *scope, FILE *out, const cube_row *const *given, size_t count,
                         cube_markup markup)
{
    const cube_row **rows =
        memcpy(CUBE_NEW(scope, const cube_row *, count), given, count * sizeof(const cube_row *));
    qsort(rows, count, sizeof(const cube_row *), compare_sizes);
    begin_list(out, "Winners by size", markup);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *winner = cube_row_text(rows[first], "winner");
        while (end < count && strcmp(cube_row_text(rows[end], "winner"), winner) == 0)
            end++;
        const char *sizes = cli_format_cell(scope, rows[first], "size");
        if (end - first > 1)
            sizes = cube_format(scope, "%s to %s", sizes, cli_format_cell(scope, rows[end - 1], "size"));
        cs_write_text_as(out, CS_ROLE_LIST_ITEM,
                         cube_format(scope, "%s: %s", sizes, *winner ? winner : "none"), markup);
    }
}

static void write_remarks(cube_scope *scope, FILE *out, const cube_row *const *rows, size_t count,
                          cube_markup markup)
{
    constexpr uint32_t MAX_SHOWN = 12;
    static const char pruned_reason[] = "(proven slower)"; /* the usual reason, which is not listed */
    cs_string_table *remarks = cs_create_string_table(scope);
    for (size_t i = 0; i < count; i++) {
        /* Each ends in a reason in brackets; a name may have semicolons of its own. */
        for (const char *at = cube_row_text(rows[i], "left_out"), *end; *at; at = end + strspn(end, "; ")) {
            end = strstr(at, "); ") ? strstr(at, "); ") + 1 : at + strlen(at);
            size_t length = (size_t)(end - at);
            if (length < strlen(pruned_reason) ||
                strncmp(end - strlen(pruned_reason), pruned_reason, strlen(pruned_reason)) != 0)
                cs_intern_string(remarks, at, length);
        }
    }
    if (cs_count_strings(remarks))
        begin_list(out, "Left out at some points", markup);
    for (uint32_t i = 0; i < cs_count_strings(remarks) && i <= MAX_SHOWN; i++)
        cs_write_text_as(out, CS_ROLE_LIST_ITEM,
                         i < MAX_SHOWN ? cs_get_string(remarks, i) : "and more, which the CSV lists", markup);
}

static void write_group(cube_scope *scope, FILE *out, const cube_row *const *rows, size_t count,
                        cube_markup markup)
{
    static const char *const header[] = {"size", "fastest", "time", "x bound", "runner-up", "margin"};
    /* Phases have no bound, and may have no size. */
    bool shown[] = {false, true, true, false, true, true};
    for (size_t r = 0; r < count; r++) {
        shown[0] |= *cube_row_text(rows[r], "size") != '\0';
        shown[3] |= *cube_row_text(rows[r], "bound_ratio") != '\0';
    }
    cli_cells cells = {};
    for (size_t i = 0; i < CUBE_COUNT(header); i++)
        if (shown[i])
            cli_add_cell(scope, &cells, header[i]);
    size_t columns = cells.count;
    for (size_t r = 0; r < count; r++) {
        const char *line[] = {cli_format_cell(scope, rows[r], "size"),
                              format_winner(scope, rows[r]),
                              format_time(scope, rows[r]),
                              format_ratio(scope, rows[r], "bound_ratio"),
                              cube_row_text(rows[r], "runner_up"),
                              format_ratio(scope, rows[r], "margin")};
        for (size_t i = 0; i < CUBE_COUNT(line); i++)
            if (shown[i])
                cli_add_cell(scope, &cells, line[i]);
    }
    cube_write_grid(out, cells.at, count + 1, columns, markup);
    if (count > 1)
        write_ranges(scope, out, rows, count, markup);
    write_remarks(scope, out, rows, count, markup);
    if (*cube_row_text(rows[0], "note")) {
        putc('\n', out);
        cli_write_paragraph(out, cube_format(scope, "Note: %s.", cube_row_text(rows[0], "note")), markup);
    }
}

static void write_choices(cube_scope *scope, FILE *out, const cube_row *rows, size_t count,
                          cube_markup markup)
{
    write_assumptions(scope, out, rows, markup);
    cube_write_heading(scope, out, rows, markup);
    bool by_nodes = cli_get_key_column(rows, "nodes")->given || cli_get_key_column(rows, "topology")->chosen;
    const char *except = by_nodes ? " size label " : " size label nodes ";
    for (size_t i = 0; i < rows->columns->keys; i++)
        except = rows->columns->at[i].chosen ? cube_format(scope, "%s%s ", except, rows->columns->at[i].name)
                                             : except;
    cli_write_groups(scope, out, rows, count, except, write_group, markup);
}

void cli_run_best(const cli_options *options)
{
    cube_sweep *sweep = cli_load_sweep(
        options, (cube_request){.configs = cli_get_configs(options, 1, options->operands.count),
                                .over = options->over ? options->over : "algorithm"});
    cli_run_locally(options, sweep, (cli_view){.write = write_choices});
}
