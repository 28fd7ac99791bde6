/* cubesim-mpi execute. Rank 0 simulates each point first, so that real ranks never run a plan that deadlocks
 * or is known to be wrong. */
#include "executor.h"
#include "rendezvous.h"
#include "util/string_table.h"
#include "world.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct execution {
    const char **cells; /* the simulated row, on rank 0 */
    cube_rank rank;
    char skip_reason[200]; /* why it was not executed */
    bool executed, matches;
    char times[2][32]; /* the plan's and the library's */
} execution;

/* Where clocks agree, all ranks start at one instant; a barrier alone would let some leave it early. */
static double synchronize_start()
{
    int *global = nullptr;
    int known = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, &global, &known);
    double before = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD);
    if (!known || !*global)
        return MPI_Wtime();
    double own[2] = {MPI_Wtime(), MPI_Wtime() - before};
    double latest[2];
    MPI_Allreduce(own, latest, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    double wait = latest[0] + 4 * latest[1] + 1e-3 - MPI_Wtime();
    if (wait > 0)
        cli_sleep(wait);
    return MPI_Wtime();
}

static void format_max_time(double started, char text[32])
{
    double own = MPI_Wtime() - started;
    double slowest = 0;
    MPI_Allreduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    snprintf(text, 32, "%.9g", slowest);
}

static cli_rank make_rank(cube_group group)
{
    const cube_job *job = group.job;
    cli_rank self = {job,     group.plan, group.position, MPI_COMM_NULL, MPI_UNSIGNED_CHAR,
                     MPI_SUM, 1,          job->size,      nullptr};
    if (cube_given(job->point, "values")) {
        const char *op = cube_given(job->point, "op") ? cube_string(job->point, "op") : "sum";
        self.type = MPI_INT64_T;
        self.op = strcmp(op, "max") == 0       ? MPI_MAX
                  : strcmp(op, "min") == 0     ? MPI_MIN
                  : strcmp(op, "product") == 0 ? MPI_PROD
                                               : MPI_SUM;
        self.packet_bytes = sizeof(int64_t);
        self.block_bytes *= sizeof(int64_t);
    }
    return self;
}

/* MPI_SUM on bytes wraps around in some libraries and stops at 255 in others, as in Open MPI's vector code.
 */
// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void add_bytes(void *from, void *into, int *count, MPI_Datatype *)
{
    for (int i = 0; i < *count; i++)
        ((unsigned char *)into)[i] += ((const unsigned char *)from)[i];
}

static int get_max_tag()
{
    int *max_tag = nullptr;
    int known = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &max_tag, &known);
    return known ? *max_tag : 32767;
}

/* Why the run cannot be executed, or nullptr. Every rank finds the same. */
static const char *get_skip_reason(const cube_job *job, const cube_plan *plan, const cs_string_table *tags)
{
    if (job->goal.collective == CUBE_NO_COLLECTIVE)
        return "MPI has no collective to compare it with";
    if (job->size > INT_MAX / (cube_block_count(&job->goal) + plan->scratch))
        return "a rank would hold more packets than MPI can count";
    if (tags && cs_count_strings(tags) > (uint32_t)get_max_tag() + 1)
        return "it uses more tags than this MPI library has";
    return nullptr;
}

/* Runs and times the plan, and then the library's collective. True if this rank's outputs are the same. */
static bool run_plan_and_reference(execution *self, const cli_rank *rank, const unsigned char *input,
                                   unsigned char *expected)
{
    const cube_plan *plan = rank->plan;
    const cube_goal *goal = &rank->job->goal;
    size_t bytes = cube_block_count(goal) * rank->block_bytes;
    memset(rank->memory, 0, bytes + plan->scratch * rank->block_bytes);
    memcpy(rank->memory + (plan->out_of_place ? bytes : 0), input, bytes);
    if (plan->start)
        plan->start(plan);
    double started = synchronize_start();
    cli_run_lanes(rank);
    format_max_time(started, self->times[0]);
    started = synchronize_start();
    cli_run_reference(rank, input, expected);
    format_max_time(started, self->times[1]);
    cube_range outputs = cube_outputs(goal, rank->rank);
    size_t first = outputs.first * rank->block_bytes;
    return memcmp(rank->memory + first, expected + first, outputs.count * rank->block_bytes) == 0;
}

static void execute_plan(void *context, const cube_job *job, const cube_plan *plan)
{
    execution *self = context;
    size_t blocks = cube_block_count(&job->goal);
    cs_string_table *tags = job->goal.collective == CUBE_NO_COLLECTIVE ? nullptr : cli_number_tags(job, plan);
    const char *skip_reason = get_skip_reason(job, plan, tags);
    if (skip_reason) {
        snprintf(self->skip_reason, sizeof self->skip_reason, "not executed: %s", skip_reason);
        return;
    }
    cube_group group = cube_group_of(job, self->rank);
    cli_rank rank = make_rank(group);
    rank.tags = tags;
    rank.can_wait_for_sends = cli_can_wait_for_sends(job, plan);
    rank.memory = cube_alloc(job->scope, blocks + plan->scratch, rank.block_bytes);
    unsigned char *input = cube_alloc(job->scope, blocks, rank.block_bytes);
    unsigned char *expected = cube_alloc(job->scope, blocks, rank.block_bytes);
    MPI_Comm_split(MPI_COMM_WORLD, (int)group.number, (int)group.position, &rank.group);
    cli_fill_input(&rank, self->rank, input);

    /* The first pass is compared, and opens the connections. The second is timed, with MPI's own operation,
     * as libraries keep their fastest algorithms for those. */
    cli_rank compared = rank;
    MPI_Op wrapping_sum;
    MPI_Op_create(add_bytes, 1, &wrapping_sum);
    compared.op = rank.packet_bytes == 1 ? wrapping_sum : rank.op;
    int same = run_plan_and_reference(self, &compared, input, expected);
    run_plan_and_reference(self, &rank, input, expected);
    MPI_Op_free(&wrapping_sum);
    MPI_Comm_free(&rank.group);
    int all_same = 0;
    MPI_Allreduce(&same, &all_same, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    self->executed = true;
    self->matches = all_same;
}

static void add_execution_cells(void *context, const cube_row *row, const char **cells)
{
    const execution *self = context;
    const char **added = cells + row->columns->count;
    added[0] = self->times[0];
    added[1] = self->times[1];
    added[2] = !self->executed ? "" : self->matches ? "yes" : "no";
    bool differs = self->executed && !self->matches;
    for (size_t i = 0; (differs || *self->skip_reason) && i < row->columns->count; i++) {
        if (strcmp(row->columns->at[i].name, "status") == 0)
            cells[i] = differs ? "wrong-data" : "skipped";
        if (strcmp(row->columns->at[i].name, "time") == 0)
            cells[i] = "";
        if (strcmp(row->columns->at[i].name, "note") == 0)
            cells[i] = differs ? "on real ranks, the outcome differs from that of MPI's own collective"
                               : self->skip_reason;
    }
}

cli_view cli_create_execution_view(cube_scope *scope)
{
    static const cube_column columns[] = {{"wall_time", .kind = CUBE_COLUMN_NUMBER},
                                          {"library_time", .kind = CUBE_COLUMN_NUMBER},
                                          {"matches_mpi", .kind = CUBE_COLUMN_WORD}};
    return (cli_view){columns, CUBE_COUNT(columns), add_execution_cells, nullptr,
                      CUBE_NEW(scope, execution, 1)};
}

static bool keep_row(void *context, const cube_row *row)
{
    return (((execution *)context)->cells = cube_row_copy(row)) != nullptr;
}

/* On rank 0. True if the task can be executed. */
static bool simulate_task(const cli_world *world, size_t task, execution *self, cube_error *run_status)
{
    if (!cube_sweep_run(world->sweep, &(cube_runner){keep_row, nullptr, self, 1, task, 1}, run_status) ||
        !self->cells)
        return false;
    cube_row row = {cube_sweep_columns(world->sweep), self->cells};
    bool ok = strcmp(cube_row_text(&row, "status"), "ok") == 0;
    const char *column = *cube_row_text(&row, "ranks") ? "ranks" : "nodes";
    if (ok && cube_row_number(&row, column) != world->size)
        snprintf(self->skip_reason, sizeof self->skip_reason,
                 "not executed: it has %s %s, but MPI has %d ranks; use mpiexec -n %s",
                 cube_row_text(&row, column), column, world->size, cube_row_text(&row, column));
    return ok && !*self->skip_reason;
}

cube_error cli_execute(cli_world *world)
{
    enum { PASS, EXECUTE, STOP };
    execution *self = world->view.context;
    cube_error run_status = {.status = CUBE_OK};
    cube_error skip_reason = {.status = CUBE_OK};
    bool any = world->options.resume;
    for (size_t task = 0; task < cube_sweep_tasks(world->sweep); task++) {
        *self = (execution){.rank = (cube_rank)world->rank};
        int command = PASS;
        if (world->rank == 0 && task >= world->delivery->first_task)
            command = run_status.status != CUBE_OK                    ? STOP
                      : simulate_task(world, task, self, &run_status) ? EXECUTE
                                                                      : PASS;
        MPI_Bcast(&command, 1, MPI_INT, 0, MPI_COMM_WORLD);
        if (command == STOP)
            break;
        cube_error error;
        if (command == EXECUTE && !cube_sweep_plan(world->sweep, task, execute_plan, self, &error))
            MPI_Abort(MPI_COMM_WORLD,
                      cli_report_error(&error)); /* the other ranks are waiting for this one */
        any |= self->executed;
        if (*self->skip_reason) {
            skip_reason.status = CUBE_REFUSED;
            snprintf(skip_reason.message, sizeof skip_reason.message, "%s", self->skip_reason);
        }
        bool is_only_task =
            *self->skip_reason && cube_sweep_tasks(world->sweep) == 1; /* then the refusal says it all */
        if (self->cells && !is_only_task &&
            !(cli_deliver(world->delivery, &(cube_row){cube_sweep_columns(world->sweep), self->cells}) &&
              cli_deliver_progress(world->delivery, (double)task + 1)))
            run_status = (cube_error){CUBE_STOPPED, "stopped"};
        free(self->cells);
    }
    if (!any && skip_reason.status != CUBE_OK)
        cli_raise_error(world->options.scope, &skip_reason);
    return run_status;
}
