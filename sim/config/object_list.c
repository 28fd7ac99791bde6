#include "config/object_list.h"
#include "util/number.h"

bool cs_read_time(cs_object_list_reader *objects, const cs_setting *object, const char *key,
                  cube_measure measure, cube_number *out)
{
    const cs_setting *member = cs_find_member(object, key);
    if (!member)
        return false;
    char digits[CS_NUMBER_SIZE];
    *out = cs_parse_number(&(cs_site){objects->scope, member->location, key},
                           cs_get_scalar_text(objects->scope, member), measure);
    cs_add_format(objects->scope, &objects->text, " %s=%s", key, cs_multiple_text(1, *out, digits));
    *out = measure == CUBE_BYTES_PER_SECOND ? cs_reciprocal(*out) : *out;
    *CUBE_APPEND(objects->scope, objects->times) = *out;
    return true;
}
