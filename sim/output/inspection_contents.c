#include "output/inspection_contents.h"
#include "util/sort.h"

constexpr int MAX_CELLS = 1 << 22;
constexpr int MAX_COPIES = 1 << 22;

/* The state of one cell during the replay. */
typedef struct history {
    uint32_t latest;     /* its last change, plus 1 */
    uint32_t read_round; /* when that content was last read: the round plus 1, or 0 if never, */
    cs_ticks read_time;  /* and the time */
} history;

typedef struct replay {
    cs_trace *trace;
    const cs_rounds *rounds;
    cs_contents contents;
    history *histories; /* by rank and cell */
    CUBE_ARRAY(uint32_t) cells;
    CUBE_ARRAY(cs_content) copied;
    cs_keyed_array receives, spare;
} replay;

const char *cs_get_omission_reason(const cs_job *job, cube_rank max_ranks)
{
    if (job->task_lanes || job->job.goal.collective == CUBE_NO_COLLECTIVE)
        return "the run is not a single collective";
    return job->job.all_ranks > max_ranks
               ? cube_format(job->job.point->scope, "there are more than %u ranks", max_ranks)
               : nullptr;
}

static const cube_goal *get_goal(const cs_job *job, cube_rank rank)
{
    uint32_t group = cs_slot_of(&job->communicators, rank) / job->communicators.size;
    return &job->group_plans[job->group_plan_count > 1 ? group : 0].job->job.goal;
}

static history *get_history(const replay *self, cube_rank rank, uint32_t cell)
{
    return &self->histories[(size_t)rank * self->contents.cells + cell];
}

static cs_change get_last_change(const replay *self, cube_rank rank, uint32_t cell)
{
    uint32_t latest = get_history(self, rank, cell)->latest;
    return latest ? self->contents.changes.at[latest - 1] : (cs_change){};
}

/* `when` gives the rank and cell too. */
static cs_content read_cell(const replay *self, cs_change when)
{
    history *cell = get_history(self, when.rank, when.cell);
    cell->read_round = CUBE_MAX(cell->read_round, when.round + 1);
    cell->read_time = cs_max_ticks(cell->read_time, when.time);
    return get_last_change(self, when.rank, when.cell).content;
}

static void append_change(replay *self, cs_change next)
{
    cs_change last = get_last_change(self, next.rank, next.cell);
    next.time = cs_max_ticks(next.time, last.time);
    next.round = CUBE_MAX(next.round, last.round);
    *CUBE_APPEND(self->trace->scope, self->contents.changes) = next;
    *get_history(self, next.rank, next.cell) = (history){(uint32_t)self->contents.changes.count};
}

/* Scratch data is live only until its last read; stale copies would clutter the output. */
static void expire_scratch(replay *self, cube_rank rank, uint32_t cell)
{
    const history *cell_history = get_history(self, rank, cell);
    if (cell < self->contents.own_cells || !cell_history->latest)
        return;
    if (cell_history->read_round)
        append_change(self, (cs_change){cell_history->read_time, cell_history->read_round - 1, rank, cell});
    else
        self->contents.changes.at[cell_history->latest - 1].content = (cs_content){};
}

static void record_write(replay *self, cs_change next)
{
    expire_scratch(self, next.rank, next.cell);
    append_change(self, next);
}

static void initialize_inputs(replay *self)
{
    const cs_job *job = self->trace->job;
    const cube_goal *goal = &job->job.goal;
    bool targeted = goal->collective == CUBE_SCATTER || goal->collective == CUBE_TRANSPOSITION ||
                    goal->collective == CUBE_REDUCE_SCATTER;
    uint32_t first = self->trace->plan->out_of_place ? self->contents.own_cells : 0;
    for (cube_rank rank = 0; rank < self->contents.ranks; rank++) {
        cube_range blocks = cube_inputs(get_goal(job, rank), cs_get_local_rank(&job->communicators, rank));
        for (uint32_t block = blocks.first; block < blocks.first + blocks.count; block++) {
            cs_content input = {
                cs_make_singleton(cs_node_of(&job->placement, rank)),
                targeted ? cs_make_singleton(cs_node_of(&job->placement,
                                                        cs_get_global_rank(&job->communicators, rank, block)))
                         : 0};
            for (; input.part < self->contents.parts; input.part++)
                record_write(
                    self, (cs_change){0, 0, rank, first + block * self->contents.parts + input.part, input});
        }
    }
}

/* Lists the cells that an operation names, leaving out any that do not exist: the checker reports those. */
static void list_cells(replay *self, const cs_traced_op *op)
{
    self->cells.count = 0;
    for (uint32_t s = op->slices.first; s < op->slices.first + op->slices.count; s++) {
        const cube_slice *slice = &self->trace->slices.at[s];
        cube_runs runs = cube_runs_of(slice, self->contents.parts);
        for (uint64_t run = 0, first = runs.first;
             !slice->bytes && run < runs.count && first < self->contents.cells; run++, first += runs.stride)
            for (uint64_t cell = first; cell < CUBE_MIN(first + runs.length, self->contents.cells); cell++)
                *CUBE_APPEND(self->trace->scope, self->cells) = (uint32_t)cell;
    }
}

static cs_content combine_contents(replay *self, cs_content a, cs_content b)
{
    if (!a.origins || !b.origins)
        return a.origins ? a : b;
    cs_sets *sets = &self->contents.sets;
    cs_set both = cs_set_union(sets, a.origins, b.origins);
    bool repeats = cs_set_size(sets, both) < cs_set_size(sets, a.origins) + cs_set_size(sets, b.origins) &&
                   self->trace->job->job.goal.collective != CUBE_BARRIER;
    return (cs_content){both, a.target, a.part,
                        a.corrupt || b.corrupt || repeats || a.target != b.target || a.part != b.part};
}

static void write_cells(replay *self, const cs_traced_op *op, cs_change when, const cs_content *data,
                        size_t count)
{
    list_cells(self, op);
    for (size_t i = 0; i < CUBE_MIN(count, self->cells.count); i++) {
        when.cell = self->cells.at[i];
        when.content = op->kind == CUBE_RECV_COMBINE || op->kind == CUBE_COMBINE
                           ? combine_contents(self, read_cell(self, when), data[i])
                           : data[i];
        record_write(self, when);
    }
}

static void begin_step(replay *self, const cs_traced_step *step)
{
    cs_contents *contents = &self->contents;
    for (uint32_t i = step->ops.first; i < step->ops.first + step->ops.count; i++) {
        if (self->trace->ops.at[i].kind != CUBE_SEND)
            continue;
        list_cells(self, &self->trace->ops.at[i]);
        contents->payloads[i] = (cube_range){(uint32_t)contents->carried.count, (uint32_t)self->cells.count};
        for (size_t c = 0; c < self->cells.count; c++)
            *CUBE_APPEND(self->trace->scope, contents->carried) = read_cell(
                self, (cs_change){step->start, self->rounds->of_op[i], step->rank, self->cells.at[c]});
    }
}

/* The data of a receive counts as held once it has arrived, though its step may go on. */
static void apply_receives(replay *self, uint32_t id)
{
    const cs_trace *trace = self->trace;
    const cs_traced_step *step = &trace->steps.at[id];
    self->receives.count = 0;
    for (uint32_t i = step->ops.first; i < step->ops.first + step->ops.count; i++) {
        const cs_traced_op *op = &trace->ops.at[i];
        if (op->kind != CUBE_SEND && op->partner != CUBE_NONE)
            *CUBE_APPEND(trace->scope, self->receives) =
                (cs_keyed){CUBE_MAX(self->rounds->of_op[op->partner], self->rounds->before[id]), i};
    }
    cs_sort(trace->scope, &self->receives, &self->spare);
    for (size_t i = 0; i < self->receives.count; i++) {
        const cs_traced_op *op = &trace->ops.at[self->receives.at[i].value];
        cube_range payloads = self->contents.payloads[op->partner];
        cs_change when = {cs_max_ticks(step->start, cs_get_arrival_time(trace, &trace->ops.at[op->partner])),
                          (uint32_t)self->receives.at[i].key, step->rank};
        write_cells(self, op, when, self->contents.carried.at + payloads.first, payloads.count);
    }
}

static void end_step(replay *self, uint32_t id)
{
    const cs_trace *trace = self->trace;
    const cs_traced_step *step = &trace->steps.at[id];
    apply_receives(self, id);
    for (const cs_traced_op *op = trace->ops.at + step->ops.first, *end = op + step->ops.count; op != end;
         op++) {
        if (op->kind == CUBE_READ) {
            list_cells(self, op);
            self->copied.count = 0;
            for (size_t c = 0; c < self->cells.count; c++)
                *CUBE_APPEND(trace->scope, self->copied) = read_cell(
                    self, (cs_change){step->end, self->rounds->after[id], step->rank, self->cells.at[c]});
        } else if (op->kind == CUBE_COPY || op->kind == CUBE_COMBINE) {
            write_cells(self, op, (cs_change){step->end, self->rounds->after[id], step->rank},
                        self->copied.at, self->copied.count);
        }
    }
}

static cs_change find_completion(const replay *self, cube_rank rank)
{
    const cs_job *job = self->trace->job;
    cube_range blocks = cube_outputs(get_goal(job, rank), cs_get_local_rank(&job->communicators, rank));
    cs_change last = {.round = blocks.count && self->trace->outcome.error.status == CUBE_OK ? 0 : CUBE_NONE};
    for (uint32_t cell = blocks.first * self->contents.parts;
         cell < (blocks.first + blocks.count) * self->contents.parts; cell++) {
        last.time = cs_max_ticks(last.time, get_last_change(self, rank, cell).time);
        last.round = CUBE_MAX(last.round, get_last_change(self, rank, cell).round);
    }
    return last;
}

cs_contents cs_find_contents(cs_trace *trace, const cs_rounds *rounds)
{
    cube_scope *scope = trace->scope;
    const cube_plan *plan = trace->plan;
    uint32_t blocks = cube_block_count(&trace->job->job.goal);
    if (((double)blocks + plan->scratch) * plan->parts * plan->ranks > (double)MAX_CELLS)
        return (cs_contents){"the data is cut into too many parts"};
    for (uint32_t group = 0; group < trace->job->group_plan_count; group++)
        if (trace->job->group_plans[group].plan.parts != plan->parts)
            return (cs_contents){"the groups cut their data in different ways"};
    replay self = {trace,
                   rounds,
                   {.sets = cs_sets_new(scope, CUBE_MAX(trace->job->job.graph->nodes, plan->parts)),
                    .ranks = plan->ranks,
                    .parts = plan->parts,
                    .cells = (blocks + plan->scratch) * plan->parts,
                    .own_cells = blocks * plan->parts,
                    .payloads = CUBE_NEW(scope, cube_range, trace->ops.count),
                    .completion = CUBE_NEW(scope, cs_change, plan->ranks)}};
    self.histories = CUBE_NEW(scope, history, (size_t)plan->ranks * self.contents.cells);
    self.contents.changes.at =
        cube_grow(scope, nullptr, &self.contents.changes.capacity, 1, sizeof(cs_change));
    self.contents.carried.at =
        cube_grow(scope, nullptr, &self.contents.carried.capacity, 1, sizeof(cs_content));
    initialize_inputs(&self);
    uint32_t started_count = 0;
    for (size_t i = 0; i < trace->events.count; i++) {
        if (trace->events.at[i] == started_count)
            begin_step(&self, &trace->steps.at[started_count++]);
        else
            end_step(&self, trace->events.at[i]);
        if (self.contents.changes.count + self.contents.carried.count > MAX_COPIES)
            return (cs_contents){"too many blocks or parts are moved"};
    }
    for (cube_rank rank = 0; rank < plan->ranks; rank++) {
        self.contents.completion[rank] = find_completion(&self, rank);
        for (uint32_t cell = 0; trace->outcome.error.status == CUBE_OK && cell < self.contents.cells; cell++)
            expire_scratch(&self, rank, cell);
    }
    return self.contents;
}
