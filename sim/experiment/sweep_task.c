#include "experiment/sweep_task.h"
#include "config/key_usage.h"
#include "config/point_observer.h"
#include "experiment/best.h"

#include <string.h>

void cs_run_sweep_task(cube_scope *scope, cs_sweep_task *task)
{
    const cs_point_list *list = &task->sweep->list;
    task->cells = nullptr;
    task->short_of_memory = false;
    cs_notify_task_started(scope, list, task->index);
    if (list->chooses) {
        cs_choose_best(scope, task);
        return;
    }
    cs_address address = list->points.at[task->index];
    cube_point *point = cs_point_at(list, address, scope);
    cs_result result;
    bool is_prepared = cs_prepare_point(&result, point);
    if (cs_is_omitted(&result, point) ||
        cs_repeats_earlier_point(list, address, result.scenario->platform.graph))
        return;
    if (is_prepared && !task->keys_only)
        cs_run_point(&result, 0);
    cs_record_interruption(scope, task, &result);
    task->cells = cs_format_row(task->sweep, point, &result);
}

size_t cube_sweep_tasks(const cube_sweep *sweep)
{
    return sweep->list.chooses ? sweep->list.groups.count - 1 : sweep->list.points.count;
}

typedef struct recognition {
    cs_sweep_task task;
    const cube_row *row;
} recognition;

static void recognise_row(cube_scope *scope, void *context)
{
    recognition *self = context;
    const cube_sweep *sweep = self->task.sweep;
    cube_scope *work = cs_scope_child(scope);
    for (; !self->task.cells; self->task.index++) {
        if (self->task.index >= cube_sweep_tasks(sweep))
            cube_fail(scope, CUBE_REFUSED, "it came from another sweep: it has more rows than this one");
        cs_scope_clear(work);
        cs_run_sweep_task(work, &self->task);
    }
    for (size_t i = 0; i < sweep->columns.count; i++) {
        const cube_column *column = &sweep->columns.at[i];
        const char *saved = cube_row_text(self->row, column->name);
        const char *expected = self->task.cells[i];
        bool is_predictable =
            i < sweep->columns.keys
                ? cs_is_cell_predictable(&sweep->list, column, sweep->sources[i], saved, expected)
                : sweep->sources[i] == CS_UNIT;
        if (is_predictable && strcmp(saved, expected) != 0)
            cube_fail(scope, CUBE_REFUSED,
                      "it came from another sweep: it has %s=%.80s where this one has %.80s", column->name,
                      saved, expected);
    }
    const char *version = cube_row_text(self->row, "version");
    if (strcmp(version, sweep->version) != 0)
        cube_fail(scope, CUBE_REFUSED,
                  "it came from another version of cubesim, a plug-in or an input file, or had other %s: "
                  "%.40s, not %s",
                  sweep->list.chooses ? "candidates or keys" : "segments", version, sweep->version);
}

bool cube_sweep_recognise(cube_sweep *sweep, const cube_row *row, size_t *task, cube_error *error)
{
    recognition self = {{.sweep = sweep, .index = *task, .keys_only = true}, row};
    bool is_recognised = cube_try(recognise_row, &self, error);
    cs_notify_points_finished(sweep->list.registry);
    *task = self.task.index;
    return is_recognised;
}
