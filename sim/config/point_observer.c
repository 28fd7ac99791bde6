#include "config/point_observer.h"
#include "util/string_table.h"
#include "util/text.h"

/* "key=value ..." for the keys that the user gave the points `first` .. `end` - 1. */
static const char *format_keys(cube_scope *scope, const cs_point_list *list, size_t first, size_t end)
{
    size_t key_count = list->registry->key_count;
    cs_string_table **values =
        CUBE_NEW(scope, cs_string_table *, key_count); /* the distinct ones of each key */
    cube_scope *point_scope = cs_scope_child(scope);
    for (size_t i = first; i < end; i++) {
        const cube_point *point = cs_point_at(list, list->points.at[i], point_scope);
        for (size_t key = 0; key < key_count; key++) {
            const cs_value *value = point->values[key];
            if (value && value->location) {
                values[key] = values[key] ? values[key] : cs_create_string_table(scope);
                cs_intern_string(values[key], value->text, strlen(value->text));
            }
        }
        cs_scope_clear(point_scope);
    }
    cs_string text = {};
    for (size_t key = 0; key < key_count; key++) {
        if (!values[key])
            continue;
        cs_add_format(scope, &text, "%s%s", text.count ? " " : "", list->registry->keys[key]->name);
        for (uint32_t i = 0; i < cs_count_strings(values[key]); i++)
            cs_add_format(scope, &text, "%c%.200s", i ? ',' : '=', cs_get_string(values[key], i));
    }
    return cs_string_text(&text);
}

void cs_notify_task_started(cube_scope *scope, const cs_point_list *list, size_t task)
{
    const cube_registry *registry = list->registry;
    if (!registry->observer)
        return;
    size_t first = list->chooses ? list->groups.at[task] : task;
    size_t end = list->chooses ? list->groups.at[task + 1] : task + 1;
    registry->observer(registry->observer_context, task, format_keys(scope, list, first, end));
}

void cs_notify_probe_started(cube_scope *scope, const cs_point_list *list, size_t point_index)
{
    const cube_registry *registry = list->registry;
    if (registry->observer)
        registry->observer(registry->observer_context, 0,
                           format_keys(scope, list, point_index, point_index + 1));
}

void cs_notify_points_finished(const cube_registry *registry)
{
    if (registry->observer)
        registry->observer(registry->observer_context, 0, nullptr);
}
