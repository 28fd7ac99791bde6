/* Reading XML element by element, through expat. */
#ifndef CS_XML_H
#define CS_XML_H

#include <cubesim/text.h>

/* An element's start or end. Its strings are valid until the handler returns. */
typedef struct cs_xml_element {
    const char *name;              /* without any namespace prefix */
    const char *const *attributes; /* at the start: a name, its value, and so on, ending with nullptr */
    const char *text;              /* at the end: the characters since the last tag */
    uint32_t depth;                /* 0 for the root */
    uint32_t line;
} cs_xml_element;

/* A handler may fail with cube_fail. */
typedef void cs_xml_handler(void *context, const cs_xml_element *element);

/* Calls `start` and, unless it is nullptr, `end` for each element. Refuses malformed XML, external entities,
 * and elements nested more than 64 deep. */
void cs_read_xml(cube_scope *scope, cube_text text, cs_xml_handler *start, cs_xml_handler *end,
                 void *context);

/* An attribute's value, or nullptr. */
const char *cs_get_xml_attribute(const cs_xml_element *element, const char *name);

#endif
