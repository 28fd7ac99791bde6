#include "formats/xml.h"
#include "util/scope.h"
#include "util/text.h"

#include <expat.h>

constexpr uint32_t MAX_DEPTH = 64;
constexpr size_t CHUNK_SIZE = 1 << 20;

typedef struct reader {
    cube_scope *scope;
    const char *path;
    XML_Parser parser;
    cs_xml_handler *start, *end;
    void *context;
    cs_xml_element element;
    uint32_t depth;
    cs_string text;
    const char *characters; /* from expat's last callback */
    size_t length;
    cube_error failure;
} reader;

/* A failure must not jump out through expat, so it is caught, and raised again once expat has stopped. */
static void call_guarded(reader *self, void (*body)(cube_scope *scope, void *self))
{
    if (self->failure.status == CUBE_OK && !cube_catch(self->scope, body, self, &self->failure))
        XML_StopParser(self->parser, XML_FALSE);
}

static void start_element(cube_scope *scope, void *context)
{
    reader *self = context;
    if (self->depth > MAX_DEPTH)
        cube_fail(scope, CUBE_REFUSED, "%s:%u: elements are nested more than %u deep", self->path,
                  self->element.line, MAX_DEPTH);
    self->start(self->context, &self->element);
}

static void end_element(cube_scope *, void *context)
{
    reader *self = context;
    self->end(self->context, &self->element);
}

static void add_characters(cube_scope *scope, void *context)
{
    reader *self = context;
    cs_add(scope, &self->text, self->characters, self->length);
}

static const char *strip_prefix(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

/* expat would skip such an entity, and with it part of the document. */
static void refuse_entity(reader *self, const char *name)
{
    if (self->failure.status == CUBE_OK)
        cs_set_error(&self->failure, CUBE_REFUSED,
                     "%s:%lu: the entity '%.60s' is defined in another file, which is not read; copy its "
                     "content into this one",
                     self->path, (unsigned long)XML_GetCurrentLineNumber(self->parser), name);
    XML_StopParser(self->parser, XML_FALSE);
}

static void XMLCALL on_entity_declaration(void *context, const XML_Char *name, int, const XML_Char *, int,
                                          const XML_Char *, const XML_Char *system_id, const XML_Char *,
                                          const XML_Char *)
{
    if (system_id)
        refuse_entity(context, name);
}

static void XMLCALL on_skipped_entity(void *context, const XML_Char *name, int)
{
    refuse_entity(context, name);
}

static void XMLCALL on_start(void *context, const XML_Char *name, const XML_Char **attributes)
{
    reader *self = context;
    self->element = (cs_xml_element){strip_prefix(name), attributes, "", self->depth++,
                                     (uint32_t)XML_GetCurrentLineNumber(self->parser)};
    call_guarded(self, start_element);
    self->text.count = 0;
}

static void XMLCALL on_end(void *context, const XML_Char *name)
{
    static const char *const no_attributes[] = {nullptr};
    reader *self = context;
    self->depth--;
    if (!self->end)
        return;
    self->element = (cs_xml_element){strip_prefix(name), no_attributes, cs_string_text(&self->text),
                                     self->depth, (uint32_t)XML_GetCurrentLineNumber(self->parser)};
    call_guarded(self, end_element);
    self->text.count = 0;
}

static void XMLCALL on_characters(void *context, const XML_Char *characters, int length)
{
    reader *self = context;
    self->characters = characters;
    self->length = (size_t)length;
    call_guarded(self, add_characters);
}

static void free_parser(void *parser)
{
    XML_ParserFree(parser);
}

[[noreturn]] static void refuse_malformed(const reader *self, cube_text text)
{
    if (XML_GetErrorCode(self->parser) == XML_ERROR_NO_MEMORY)
        cube_fail(self->scope, CUBE_NO_MEMORY, "out of memory");
    XML_Index offset = XML_GetCurrentByteIndex(self->parser);
    const char *word = text.bytes + (offset > 0 && (size_t)offset <= text.length ? offset : 0);
    size_t length = strcspn(word, " \r\n");
    cube_fail(self->scope, CUBE_REFUSED, "%s:%lu: malformed XML: %s, at '%.*s'", text.path,
              (unsigned long)XML_GetCurrentLineNumber(self->parser),
              XML_ErrorString(XML_GetErrorCode(self->parser)), length > 40 ? 40 : (int)length, word);
}

void cs_read_xml(cube_scope *scope, cube_text text, cs_xml_handler *start, cs_xml_handler *end, void *context)
{
    reader self = {scope, text.path, XML_ParserCreate(nullptr), start, end, context};
    if (!self.parser)
        cube_fail(scope, CUBE_NO_MEMORY, "out of memory");
    cube_defer(scope, free_parser, self.parser);
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetEntityDeclHandler(self.parser, on_entity_declaration);
    XML_SetSkippedEntityHandler(self.parser, on_skipped_entity);
    XML_SetCharacterDataHandler(self.parser, end ? on_characters : nullptr);
    for (size_t at = 0; at <= text.length; at += CHUNK_SIZE) { /* expat copies what it is given */
        bool is_last = text.length - at < CHUNK_SIZE;
        enum XML_Status status = XML_Parse(self.parser, text.bytes + at,
                                           is_last ? (int)(text.length - at) : (int)CHUNK_SIZE, is_last);
        if (self.failure.status != CUBE_OK)
            cube_fail(scope, self.failure.status, "%s", self.failure.message);
        if (status != XML_STATUS_OK)
            refuse_malformed(&self, text);
        cube_poll(scope, 0);
    }
}

const char *cs_get_xml_attribute(const cs_xml_element *element, const char *name)
{
    for (const char *const *pair = element->attributes; *pair; pair += 2)
        if (cs_is_same_name(pair[0], name))
            return pair[1];
    return nullptr;
}
