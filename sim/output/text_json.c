#include "output/text_json.h"
#include "util/scope.h"

#include <json_object.h>
#include <string.h>

void cs_add_json_string(cube_scope *scope, cs_string *line, const char *text)
{
    /* Reserve the worst-case capacity first, so that no allocation can fail while the json-c object is alive.
     */
    line->at = cube_grow(scope, line->at, &line->capacity, line->count + 6 * strlen(text) + 3, 1);
    json_object *string = json_object_new_string(text);
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : nullptr;
    if (quoted)
        cs_add_text(scope, line, quoted);
    json_object_put(string);
    if (!quoted)
        cs_out_of_memory(scope);
}
