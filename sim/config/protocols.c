#include "config/protocols.h"
#include "config/column_text.h"
#include "engine/protocols.h"
#include "util/number.h"
#include "util/text.h"

/* A factor above 0; 1 if the object has no such member. */
static cube_number read_factor(cs_object_list_reader *self, const cs_setting *object, const char *key)
{
    const cs_setting *member = cs_find_member(object, key);
    if (!member)
        return cs_fraction(1, 1);
    cs_site site = {self->scope, member->location, key};
    cube_number factor = cs_parse_number(&site, cs_get_scalar_text(self->scope, member), CUBE_PLAIN);
    if (factor.value < 1e-6 || factor.value > 1e6)
        cs_refuse_value(&site, member->text, "this is a factor on the run's costs, from 1e-6 to 1e6");
    cs_add_format(self->scope, &self->text, " %s=%s", key,
                  cs_multiple_text(1, factor, (char[CS_NUMBER_SIZE]){0}));
    return factor;
}

void cs_read_protocols(cs_object_list_reader *objects)
{
    cube_scope *scope = objects->scope;
    if (objects->value.count > CS_MAX_PROTOCOLS)
        cube_fail(scope, CUBE_REFUSED, "%s: more than the limit of %u protocols", objects->value.location,
                  CS_MAX_PROTOCOLS);
    cs_protocol *protocols = CUBE_NEW(scope, cs_protocol, objects->value.count);
    for (size_t i = 0; i < objects->value.count; i++) {
        const cs_setting *object = &objects->items[i];
        cs_protocol *protocol = &protocols[i];
        cs_allow_members(scope, object, "name setup latency efficiency");
        const cs_setting *name = cs_find_member(object, "name");
        if (!name)
            cube_fail(scope, CUBE_REFUSED, "%s: each item of protocols needs a \"name\"", object->location);
        cs_site site = {scope, name->location, "name"};
        protocol->name = cs_parse_utf8(&site, cs_get_scalar_text(scope, name));
        if (cs_find_name(protocols, i, sizeof *protocols, protocol->name) < i)
            cs_refuse_value(&site, name->text, "two protocols have this name");
        cs_add_format(scope, &objects->text, "%s%s", i ? "; " : "",
                      cs_quote_column_name(scope, protocol->name));
        protocol->has_setup = cs_read_time(objects, object, "setup", CUBE_SECONDS, &protocol->setup);
        protocol->latency = read_factor(objects, object, "latency");
        protocol->efficiency = read_factor(objects, object, "efficiency");
        if (objects->value.count == 1 &&
            object->count == 1) /* a lone word would read as a typo for `protocol` */
            cs_add_text(scope, &objects->text, " latency=1");
    }
    objects->value.protocols = protocols;
}

cs_value cs_remove_protocol_setups(cube_scope *scope, const cs_value *protocols)
{
    cs_string text = {};
    for (const cs_protocol *protocol = protocols->protocols;
         protocol < protocols->protocols + protocols->count; protocol++)
        cs_add_format(scope, &text, "%s%s latency=%s efficiency=%s", text.count ? "; " : "",
                      cs_quote_column_name(scope, protocol->name),
                      cs_multiple_text(1, protocol->latency, (char[CS_NUMBER_SIZE]){}),
                      cs_multiple_text(1, protocol->efficiency, (char[CS_NUMBER_SIZE]){}));
    cs_value value = *protocols;
    value.text = text.count ? text.at : protocols->text;
    return value;
}
