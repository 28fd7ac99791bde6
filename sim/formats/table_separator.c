#include "formats/table_separator.h"
#include "util/fields.h"

#include <string.h>

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

/* Whether `separator` occurs outside quotes, and before any comment or dictionary. */
static bool contains_separator(const char *line, char separator)
{
    bool is_quoted = false;
    for (const char *c = line; !is_line_end(*c); c++) {
        is_quoted ^= *c == '"';
        if (!is_quoted &&
            (*c == separator || *c == '{' ||
             (*c == '#' && cs_starts_comment(c) && !cs_starts_number(c + 1) && c[1] != separator)))
            return *c == separator;
    }
    return false;
}

/* In a line that starts with two numbers and only blanks between, such as "4 1,5", a comma is part of a cell.
 */
static char detect_separator(const char *line)
{
    if (is_line_end(line[strcspn(line, ",;\r\n")]))
        return ' ';
    if (contains_separator(line, ';'))
        return ';';
    line += strspn(line, " \t");
    const char *gap = line + strcspn(line, " \t\r\n");
    bool is_blank_separated =
        cs_starts_number(line) && gap[-1] != ',' && cs_starts_number(gap + strspn(gap, " \t"));
    return !is_blank_separated && contains_separator(line, ',') ? ',' : ' ';
}

char cs_detect_header_separator(const char *line)
{
    const char *closing_quote = *line == '"' ? strchr(line + 1, '"') : nullptr;
    if (closing_quote &&
        closing_quote > line + strcspn(line, "\r\n")) /* the first heading has a line break */
        line = closing_quote + 1;
    char separator = detect_separator(line);
    size_t length = strcspn(line, "\r\n");
    bool has_single_tabs = length && memchr(line + 1, '\t', length - 1) && !memmem(line, length, "\t\t", 2);
    return separator == ' ' && has_single_tabs ? '\t' : separator;
}

/* Tabs separate cells only if they are as many as the header's, or if a quoted cell continues on the next
 * line. Otherwise they only align the columns. */
static bool is_tab_separated(const char *line, size_t column_count)
{
    size_t cell_count = 1;
    bool is_quoted = false;
    for (const char *c = line; !is_line_end(*(c += strcspn(c, "\t\"\r\n"))); c++) {
        is_quoted ^= *c == '"';
        cell_count += *c == '\t' && !is_quoted;
    }
    return cell_count == column_count || is_quoted;
}

char cs_detect_row_separator(const char *line, char header_separator, size_t column_count)
{
    if (header_separator == '\t')
        return is_tab_separated(line, column_count) ? '\t' : ' ';
    if (header_separator != ' ' &&
        !is_line_end(line[strcspn(line, header_separator == ',' ? ",\"\r\n" : ";\"\r\n")]))
        return header_separator;
    return detect_separator(line);
}
