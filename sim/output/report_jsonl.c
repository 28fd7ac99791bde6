/* JSON Lines: an object for each row. A number that is absent is null. */
#include "output/report_jsonl.h"
#include "output/report_columns.h"
#include "output/text_json.h"

#include <json_object.h>
#include <json_tokener.h>
#include <string.h>

static void write_row(cube_report *report, const cube_row *row, FILE *out)
{
    cube_scope *scope = &report->scope;
    cs_string *line = &report->line;
    line->count = 0;
    for (size_t i = 0; i < report->columns->count; i++) {
        const cube_column *column = &report->columns->at[i];
        cs_add_text(scope, line, i ? ",\"" : "{\"");
        cs_add_text(scope, line, column->name);
        cs_add_text(scope, line, "\":");
        if (cs_is_numeric(column) && *row->cells[i] != '@') /* a rank may be shown by its name */
            cs_add_text(scope, line, *row->cells[i] ? row->cells[i] : "null");
        else
            cs_add_json_string(scope, line, row->cells[i]);
    }
    cs_add_text(scope, line, "}\n");
    fwrite(line->at, 1, line->count, out);
}

static void free_last_row(void *report)
{
    json_object_put(((cube_report *)report)->state);
}

/* Distinguishes a truncated first row from an unrelated file. */
static bool has_row_prefix(cube_report *report)
{
    const char *start = cube_format(&report->scope, "{\"%s\":", report->columns->at->name);
    return strncmp(report->line.at, start, CUBE_MIN(report->line.count, strlen(start))) == 0;
}

static size_t read_row(cube_report *report, FILE *in, bool first, const char **cells)
{
    cube_scope *scope = &report->scope;
    cs_string *line = &report->line;
    if (first)
        cube_defer(scope, free_last_row, report);
    line->count = 0;
    int c = 0;
    while (c != '\n' && (c = getc_unlocked(in)) != EOF)
        cs_add(scope, line, &(char){(char)c}, 1);
    if (c == EOF && (!line->count || !first))
        return 0;
    free_last_row(report);
    json_object *object = report->state = json_tokener_parse(line->at);
    if (c == EOF && !object && has_row_prefix(report))
        return 0;
    bool has_columns = json_object_is_type(object, json_type_object) &&
                       (size_t)json_object_object_length(object) == report->columns->count;
    for (size_t i = 0; has_columns && i < report->columns->count; i++) {
        json_object *cell = nullptr;
        has_columns = json_object_object_get_ex(object, report->columns->at[i].name, &cell);
        cells[i] = cell ? json_object_get_string(cell) : "";
    }
    if (!has_columns)
        cube_fail(scope, CUBE_REFUSED,
                  "it came from another sweep, or was edited: a line lacks this sweep's columns");
    return c == EOF ? 0 : line->count;
}

const cs_report_format cs_jsonl_format = {.row = write_row, .read = read_row};
