/* What the readers of `links`, `late`, `protocols` and `phases` share. Each value is a list of objects. */
#ifndef CS_OBJECT_LIST_H
#define CS_OBJECT_LIST_H

#include "config/axis.h"
#include "config/setting.h"
#include "plugin/registry.h"
#include "util/text.h"

/* One such value, while it is being read. */
typedef struct cs_object_list_reader {
    cube_scope *scope;
    const cube_registry *registry;
    /* Reads a member as the key of its name would be read at the top of a config. */
    cs_axis *(*read_axis)(cube_scope *scope, const cube_registry *registry, const cs_setting *setting);
    const cs_setting *items; /* each is an object */
    cs_value value; /* the caller sets `count` and `location` beforehand, and `text` and `times` afterwards */
    cs_string text; /* in the syntax of config/column_text.h */
    CUBE_ARRAY(cube_number) times;
} cs_object_list_reader;

/* Reads a member, if the object has it, as a time. A bandwidth becomes the time for a byte. */
bool cs_read_time(cs_object_list_reader *objects, const cs_setting *object, const char *key,
                  cube_measure measure, cube_number *out);

#endif
