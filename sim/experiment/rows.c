#include "experiment/rows.h"
#include "config/key_usage.h"
#include "plugin/collective.h"
#include "util/number.h"
#include "util/text.h"

#include <math.h>

static bool has_result_column(const cube_sweep *sweep, cs_result_column figure)
{
    if (cs_find_key(sweep->list.registry, cs_result_columns[figure].name) >= 0)
        return false;
    switch (figure) {
    case CS_ALGBW:
    case CS_BUSBW:
        return sweep->has_rates;
    case CS_LATENCY:
    case CS_LATENCY_P99:
    case CS_THROUGHPUT:
        return sweep->has_patterns;
    case CS_SWITCHES:
    case CS_CABLES:
    case CS_SWITCH_PORTS:
        return sweep->has_switches || sweep->shown.limits_cabling;
    case CS_MEAN_FINISH_TIME:
        return sweep->has_mean_finish_time;
    case CS_APPROXIMATE:
        return sweep->shown.has_flows;
    case CS_SIMULATED_RANKS:
        return sweep->has_reducible_platform && sweep->has_reducible_tasks;
    case CS_CHOSEN:
        return sweep->shown.has_library;
    case CS_RESULT:
        return sweep->has_workloads || sweep->shown.has_values;
    case CS_SPEEDUP:
    case CS_EFFICIENCY:
        return sweep->has_workloads;
    case CS_TIME_SD:
    case CS_TIME_CI95:
    case CS_TIME_MAX:
        return sweep->shown.has_repeats;
    default:
        return figure < CS_WINNER || sweep->list.chooses;
    }
}

void cs_list_columns(cube_sweep *sweep)
{
    cube_column *columns =
        CUBE_NEW(&sweep->scope, cube_column, sweep->list.registry->key_count + CS_RESULT_COLUMN_COUNT);
    size_t count = sweep->columns.keys =
        cs_list_key_columns(&sweep->list, &sweep->shown, columns, sweep->sources);
    for (cs_result_column figure = 0; figure < CS_RESULT_COLUMN_COUNT; figure++) {
        if (has_result_column(sweep, figure)) {
            sweep->sources[count] = figure;
            columns[count++] = cs_result_columns[figure];
        }
    }
    sweep->columns.at = columns;
    sweep->columns.count = count;
}

bool cs_is_omitted(const cs_result *result, const cube_point *point)
{
    if (result->error.status != CUBE_SKIPPED)
        return false;
    cs_wildcards wildcards = cs_get_wildcards(point);
    if (result->rejection.kind == CS_EXCEEDS_PORT_LIMITS)
        return wildcards.shape_or_base;
    /* A shape that does not fit its topology makes no graph. */
    return result->rejection.kind ? wildcards.algorithm
                                  : wildcards.shape && !result->scenario->platform.graph;
}

void cs_record_interruption(cube_scope *scope, cs_sweep_task *task, const cs_result *result)
{
    if (result->error.status == CUBE_STOPPED)
        cs_rethrow(scope, &result->error);
    task->short_of_memory |= result->error.status == CUBE_NO_MEMORY;
}

const char *cs_get_status_name(cube_status status)
{
    static const char *const names[] = {"ok", "skipped", "deadlock", "wrong-data"};
    return status < CUBE_ERROR ? names[status] : "error";
}

/* The result columns of one row. */
typedef struct result_cells {
    const char *texts[CS_RESULT_COLUMN_COUNT];
    char (*buffers)[CS_NUMBER_SIZE];
} result_cells;

static void set_real(result_cells *self, cs_result_column figure, double value, int digits)
{
    self->texts[figure] = isfinite(value) ? cs_real_text(value, digits, self->buffers[figure]) : "";
}

static void set_integer(result_cells *self, cs_result_column figure, cube_wide value)
{
    self->texts[figure] = cs_integer_text(value, self->buffers[figure]);
}

bool cs_has_rates(const cs_job *job)
{
    cube_collective collective = job->job.goal.collective;
    return collective != CUBE_NO_COLLECTIVE && collective != CUBE_BARRIER && job->job.seconds &&
           job->task->is_size_in_bytes;
}

/* As nccl-tests defines them: the whole buffer over the time, and that scaled to what a rank's link must
 * carry. */
static void set_rates(result_cells *self, const cube_job *job, double time)
{
    const cube_goal *goal = &job->goal;
    double rate = (double)job->size * cube_block_count(goal) / time;
    double remote_share = (double)(goal->ranks - 1) / goal->ranks;
    double factor = goal->collective == CUBE_ALLREDUCE              ? 2 * remote_share
                    : cs_get_collective(goal->collective)->per_rank ? remote_share
                                                                    : 1;
    set_real(self, CS_ALGBW, rate, 15);
    set_real(self, CS_BUSBW, rate * factor, 15);
}

static void set_measurements(result_cells *self, const cs_result *result)
{
    const cs_outcome *first = &result->first;
    const cs_job *job = result->program->job;
    bool is_mean = result->scenario->repeat_count > 1;
    int digits = first->clock.exact ? 15 : 11; /* a rounding clock's last digits are noise */
    if (first->clock.exact && !is_mean)
        self->texts[CS_TIME] =
            cs_multiple_text((uint64_t)first->time, first->clock.tick, self->buffers[CS_TIME]);
    else
        set_real(self, CS_TIME, result->time, is_mean ? 15 : digits);
    if (result->form.formula) {
        self->texts[CS_FORMULA] = result->form.formula;
        self->texts[CS_AGREES] = result->agrees ? "yes" : "no";
        set_real(self, CS_PREDICTED, result->form.time, 15);
    }
    self->texts[CS_VERIFIED] = result->verified ? "yes" : "no";
    self->texts[CS_APPROXIMATE] = result->approximate ? "yes" : "no";
    self->texts[CS_RESULT] = result->answer;
    self->texts[CS_NOTE] = result->remark;
    set_integer(self, CS_MESSAGES, first->messages);
    set_integer(self, CS_HOPS, first->hops);
    set_integer(self, CS_VOLUME, first->volume);
    if (first->period)
        set_integer(self, CS_SIMULATED_RANKS, first->period);
    set_real(self, CS_LOWER_BOUND, result->bound, 15);
    set_real(self, CS_SPEEDUP, result->speedup, 15);
    set_real(self, CS_EFFICIENCY, result->speedup / job->job.all_ranks, 15);
    set_real(self, CS_TIME_SD, result->time_sd, 15);
    set_real(self, CS_TIME_CI95, result->time_ci95, 15);
    if (is_mean)
        set_real(self, CS_TIME_MAX, result->time_max, 15);
    else
        self->texts[CS_TIME_MAX] = self->texts[CS_TIME];
    if (cs_has_rates(job))
        set_rates(self, &job->job, result->time);
    if (job->task && job->choice.algorithm->entry->algorithm->traits & CUBE_MEASURES_LATENCY) {
        set_real(self, CS_LATENCY, result->latency, digits);
        set_real(self, CS_LATENCY_P99, result->latency_p99, digits);
        set_real(self, CS_THROUGHPUT, result->throughput, digits);
    }
}

/* "allreduce/rail-rings LL", or such a choice after the name of each of several tasks. */
static const char *format_choices(cube_scope *scope, const cs_program *program)
{
    const cs_task_graph *graph = &program->scenario->tasks;
    cs_string text = {};
    for (const cs_task *task = graph->tasks; task < graph->tasks + graph->count; task++) {
        if (task->kind != CS_COMMUNICATION_TASK)
            continue;
        const cs_choice *choice = &program->choices[task->first_equal_task];
        if (graph->count > 1)
            cs_add_format(scope, &text, "%s%s: ", text.count ? "; " : "", task->name);
        cs_add_format(scope, &text, "%s%s%s", choice->algorithm->entry->name, choice->protocol ? " " : "",
                      choice->protocol ? choice->protocol->name : "");
    }
    return text.at;
}

const char **cs_format_row(const cube_sweep *sweep, const cube_point *point, const cs_result *result)
{
    cube_scope *scope = point->scope;
    result_cells self = {.buffers = cube_alloc(scope, CS_WINNER, sizeof *self.buffers)};
    const cube_graph *graph = result->scenario->platform.graph;
    if (graph) {
        set_integer(&self, CS_DEGREE, graph->degree);
        if (graph->diameter != CUBE_NONE)
            set_integer(&self, CS_DIAMETER, graph->diameter);
        set_integer(&self, CS_SWITCHES, graph->switches);
        set_integer(&self, CS_CABLES, graph->edges);
        set_integer(&self, CS_SWITCH_PORTS, graph->switch_ports);
    }
    self.texts[CS_STATUS] = cs_get_status_name(result->error.status);
    self.texts[CS_UNIT] = result->scenario->key_with_unit ? "s" : "";
    self.texts[CS_VERSION] = sweep->version;
    if (result->error.status != CUBE_OK) {
        char *note = cube_format(scope, "%s", result->error.message);
        cs_sanitize_utf8(note); /* a long message may have been cut inside a character */
        self.texts[CS_NOTE] = note;
    } else if (!isnan(result->time)) {
        set_measurements(&self, result);
        if (sweep->has_mean_finish_time)
            set_real(&self, CS_MEAN_FINISH_TIME, result->mean_finish_time, 15);
        if (sweep->shown.has_library)
            self.texts[CS_CHOSEN] = format_choices(scope, result->program);
    }
    const char **cells = CUBE_NEW(scope, const char *, sweep->columns.count);
    for (size_t i = 0; i < sweep->columns.count; i++) {
        size_t source = sweep->sources[i];
        const char *cell =
            i < sweep->columns.keys ? cs_get_key_cell(point, graph, source) : self.texts[source];
        cells[i] = cell ? cell : "";
    }
    return cells;
}

void cs_set_result_cell(const cube_sweep *sweep, const char **cells, cs_result_column figure,
                        const char *text)
{
    for (size_t i = sweep->columns.keys; i < sweep->columns.count; i++)
        if (sweep->sources[i] == figure)
            cells[i] = text;
}
