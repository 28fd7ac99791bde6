/* CSV by RFC 4180. */
#include "output/csv.h"
#include "output/report_columns.h"
#include "util/fields.h"

#include <string.h>

/* A spreadsheet would run such text as a formula; a leading apostrophe keeps it text. Text that already has
 * apostrophes there gets one more, so that reading can remove one. */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
}

/* A negative number is no formula, but a list that begins with one, such as the result "-1 -3", is. */
static bool needs_escape(const cube_column *column, const char *text)
{
    cube_number number;
    return looks_like_formula(text) && (column->kind == CUBE_COLUMN_TEXT || *text != '-' ||
                                        cube_parse_number(text + 1, CUBE_PLAIN, &number) != nullptr);
}

static void add_cell(cube_report *report, size_t column, const char *text)
{
    cube_scope *scope = &report->scope;
    cs_string *line = &report->line;
    const cube_column *definition = &report->columns->at[column];
    bool is_quoted = !cs_is_numeric(definition) && strpbrk(text, ",\"\r\n");
    bool is_escaped = needs_escape(definition, text);
    if (is_quoted)
        cs_add_text(scope, line, "\"");
    if (is_escaped)
        cs_add_text(scope, line, "'");
    for (const char *quote; is_quoted && (quote = strchr(text, '"')); text = quote + 1) {
        cs_add(scope, line, text, (size_t)(quote - text));
        cs_add_text(scope, line, "\"\"");
    }
    cs_add_text(scope, line, text);
    if (is_quoted)
        cs_add_text(scope, line, "\"");
    cs_add_text(scope, line, column + 1 < report->columns->count ? "," : "\r\n");
}

static const char *format_header(cube_report *report)
{
    report->line.count = 0;
    for (size_t i = 0; i < report->columns->count; i++)
        add_cell(report, i, report->columns->at[i].name);
    return report->line.at;
}

static void write_header(cube_report *report, const cube_row *, FILE *out)
{
    fputs(format_header(report), out);
}

static void write_row(cube_report *report, const cube_row *row, FILE *out)
{
    report->line.count = 0;
    for (size_t i = 0; i < report->columns->count; i++)
        add_cell(report, i, row->cells[i]);
    fwrite(report->line.at, 1, report->line.count, out);
}

/* Returns its length in bytes, or 0 if the file ends inside it. */
static size_t read_header(cube_report *report, FILE *in)
{
    for (const char *expected = format_header(report); *expected; expected++) {
        int c = getc(in);
        if (c == EOF)
            return 0;
        if (c != *expected)
            cube_fail(&report->scope, CUBE_REFUSED,
                      "it came from another sweep, or was edited: its header is not this sweep's");
    }
    return report->line.count;
}

/* Reads one record into the report's line. False if the file ends inside it. */
static bool read_record(cube_report *report, FILE *in)
{
    report->line.count = 0;
    bool is_quoted = false;
    for (int c = 0; is_quoted || c != '\n'; is_quoted ^= c == '"') {
        c = getc_unlocked(in);
        if (c == EOF)
            return false;
        *cs_string_extend(&report->scope, &report->line, 1) = (char)c;
    }
    return true;
}

static size_t read_row(cube_report *report, FILE *in, bool is_first, const char **cells)
{
    size_t header_length = is_first ? read_header(report, in) : 0;
    if (!read_record(report, in))
        return 0;
    if (!report->state)
        report->state = cs_create_tokenizer(&report->scope, true);
    char *text = report->line.at;
    cs_record record = {(char **)cells, report->columns->count};
    cs_record_status status = cs_split_record(report->state, &text, &record);
    if (status == CS_RECORD_NO_MEMORY)
        cs_out_of_memory(&report->scope);
    if (record.cell_count != record.capacity)
        cube_fail(&report->scope, CUBE_REFUSED, "it is damaged: a row has %zu cells, not %zu",
                  record.cell_count, record.capacity);
    if (status != CS_RECORD_OK || text != report->line.at + report->line.count)
        cube_fail(&report->scope, CUBE_REFUSED,
                  "it is damaged: a row has a stray quote or control character");
    for (size_t i = 0; i < record.cell_count; i++)
        cells[i] += *cells[i] == '\'' && looks_like_formula(cells[i]);
    return header_length + report->line.count;
}

const cs_report_format cs_csv_format = {.header = write_header, .row = write_row, .read = read_row};
