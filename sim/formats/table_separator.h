/* Detecting what separates the cells of a table's line. Each function returns ',', ';', '\t', or a space for
 * any blanks. The text may continue after `line`. */
#ifndef CS_TABLE_SEPARATOR_H
#define CS_TABLE_SEPARATOR_H

#include "util/fields.h"

char cs_detect_header_separator(const char *line);
char cs_detect_row_separator(const char *line, char header_separator, size_t column_count);

/* Whether a line, after its indentation, starts with #, % or //, or is a Markdown code fence. */
static inline bool cs_is_comment_line(const char *line)
{
    return *line == '%' || ((line[0] == '/' || line[0] == '`') && line[1] == line[0]) ||
           (*line == '#' && cs_starts_comment(line));
}

#endif
