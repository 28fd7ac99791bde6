/* Names inside the text of a list. One that contains a delimiter stands in double quotes, and a double quote
 * inside it is doubled. */
#ifndef CS_QUOTING_H
#define CS_QUOTING_H

#include <cubesim/scope.h>

/* `name` itself, or a quoted copy if it is empty or contains one of `delimiters` or a double quote. */
const char *cs_quote_name(cube_scope *scope, const char *name, const char *delimiters);

/* Reads a quoted name at `*cursor`, or else the text up to one of `delimiters`, without the blanks around it.
 * Advances `*cursor` past it. Returns nullptr if the quote is not closed. */
const char *cs_read_name(cube_scope *scope, const char **cursor, const char *delimiters);

#endif
