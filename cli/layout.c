/* What the commands' own layouts share. */
#include "commands.h"
#include "output/text_markup.h"
#include "util/string_table.h"

#include <string.h>

static const char *format_varying_keys(cube_scope *scope, const cube_row *row, const char *except,
                                       bool sizes_differ)
{
    const char *text = "";
    for (size_t i = 0; i < row->columns->keys; i++) {
        const cube_column *key = &row->columns->at[i];
        bool varies = strcmp(key->name, "nodes") == 0 ? sizes_differ : key->values > 1;
        if (varies && *row->cells[i] && !strstr(except, cube_format(scope, " %s ", key->name)))
            text = cube_format(scope, "%s%s%s=%s", text, *text ? ", " : "", key->name,
                               cli_format_cell(scope, row, key->name));
    }
    return text;
}

void cli_write_groups(cube_scope *scope, FILE *out, const cube_row *rows, size_t count, const char *except,
                      cli_group_writer *write, cube_markup markup)
{
    cs_string_table *names = cs_create_string_table(scope);
    struct group {
        CUBE_ARRAY(const cube_row *) rows;
    } *groups = CUBE_NEW(scope, struct group, count);
    bool sizes_differ = false; /* though no key may say so */
    for (size_t i = 1; i < count; i++)
        sizes_differ |= strcmp(cube_row_text(&rows[i], "nodes"), cube_row_text(rows, "nodes")) != 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = format_varying_keys(scope, &rows[i], except, sizes_differ);
        struct group *group = &groups[cs_intern_string(names, name, strlen(name))];
        *CUBE_APPEND(scope, group->rows) = &rows[i];
    }
    for (uint32_t g = 0; g < cs_count_strings(names); g++) {
        fputs(g ? "\n" : "", out);
        if (*cs_get_string(names, g))
            cs_write_text_as(out, CS_ROLE_SUBTITLE, cs_get_string(names, g), markup);
        write(scope, out, groups[g].rows.at, groups[g].rows.count, markup);
    }
}

void cli_write_paragraph(FILE *out, const char *text, cube_markup markup)
{
    char word[256];
    for (size_t line = 0, length; *text; text += length + (text[length] == ' ')) {
        length = strcspn(text, " ");
        length = length < sizeof word ? length : sizeof word - 1;
        bool wraps = line && line + 1 + length > 80;
        fputs(wraps ? "\n" : line ? " " : "", out);
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        cube_write_text(out, word, markup);
        line = (wraps || !line ? 0 : line + 1) + length;
    }
    putc('\n', out);
}

const cube_row *cli_make_rows(cube_scope *scope, const cube_columns *columns, const char *const *cells,
                              size_t count)
{
    cube_row *rows = CUBE_NEW(scope, cube_row, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = (cube_row){columns, cells + i * columns->count};
    return rows;
}

static void free_report(void *report)
{
    cube_report_free(report);
}

void cli_write_rows(cube_scope *scope, FILE *out, const cube_row *rows, size_t count,
                    const cube_report_options *format)
{
    cube_error error;
    cube_report *report = cube_report_new(rows->columns, format, &error);
    cube_defer(scope, free_report, report);
    bool written = report != nullptr;
    for (size_t i = 0; written && i < count; i++)
        written = cube_report_row(report, &rows[i], out, &error);
    if (!written || !cube_report_end(report, out, &error))
        cli_raise_error(scope, &error);
}
