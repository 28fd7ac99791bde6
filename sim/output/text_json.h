/* JSON string escaping. */
#ifndef CS_TEXT_JSON_H
#define CS_TEXT_JSON_H

#include "util/text.h"

/* Adds text as a JSON string, with its quotes. */
void cs_add_json_string(cube_scope *scope, cs_string *line, const char *text);

#endif
