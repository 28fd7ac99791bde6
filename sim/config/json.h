/* JSON, with comments and trailing commas. */
#ifndef CS_JSON_H
#define CS_JSON_H

#include "config/setting.h"

/* Reads a config file, which must hold an object. */
cs_setting cs_read_config(cube_scope *scope, const char *path);

/* Parses the text of an argument that is a JSON list or object. */
cs_setting cs_parse_json_argument(cube_scope *scope, const cs_setting *argument);

#endif
