/* cubesim-mpi run. Rank 0 assigns batches of tasks to idle ranks, and delivers their rows in
 * order. A batch comes back as its rows' cells, each ending in a NUL. */
#include "executor.h"
#include "world.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { COMMAND, ROWS, FAILURE }; /* tags */
constexpr size_t MAX_BATCH_SIZE = 128;
constexpr size_t WINDOW = 4096; /* batches that may be assigned but not yet delivered */

typedef struct batch {
    char *bytes; /* nullptr until its rows arrive */
    size_t length;
} batch;

typedef struct coordinator {
    cli_world *world;
    uint64_t size, count; /* of batches */
    uint64_t assigned, delivered;
    uint64_t *assigned_batches; /* for each rank */
    int *idle_ranks, idle_count;
    batch batches[WINDOW];
    cube_error run_status;
} coordinator;

/* MPI's own waiting spins, and would take a core from a rank that has work. */
static MPI_Status wait_for_message(int source, cli_delivery *delivery, double done, bool *keep_running)
{
    MPI_Status status;
    int arrived = 0;
    for (long delay_ns = 10000; MPI_Iprobe(source, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status), !arrived;
         delay_ns += delay_ns < 2000000 ? delay_ns / 4 : 0) {
        if (delivery && *keep_running && !cli_deliver_progress(delivery, done)) {
            *keep_running = false;
            return (MPI_Status){.MPI_SOURCE = MPI_PROC_NULL};
        }
        cli_sleep((double)delay_ns * 1e-9);
    }
    return status;
}

static bool serialize_row(void *stream, const cube_row *row)
{
    for (size_t i = 0; i < row->columns->count; i++)
        fwrite(row->cells[i], 1, strlen(row->cells[i]) + 1, stream);
    return !ferror(stream);
}

/* The only command that can arrive during a batch is the one to stop. */
static bool should_continue(void *, double)
{
    int has_command = 0;
    MPI_Iprobe(0, COMMAND, MPI_COMM_WORLD, &has_command, MPI_STATUS_IGNORE);
    return !has_command;
}

static void run_worker(const cli_world *world)
{
    for (uint64_t command[2];;) {
        wait_for_message(0, nullptr, 0, nullptr);
        MPI_Recv(command, 2, MPI_UINT64_T, 0, COMMAND, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (command[1] == 0)
            return;
        batch rows = {};
        FILE *stream = open_memstream(&rows.bytes, &rows.length);
        cube_error error = {CUBE_NO_MEMORY, "out of memory"};
        unsigned jobs = world->options.jobs ? world->options.jobs : 1;
        bool done =
            stream && cube_sweep_run(world->sweep,
                                     &(cube_runner){serialize_row, jobs == 1 ? should_continue : nullptr,
                                                    stream, jobs, command[0], command[1]},
                                     &error);
        if (stream && fclose(stream) == 0 && done && rows.length <= INT_MAX)
            MPI_Send(rows.bytes, (int)rows.length, MPI_CHAR, 0, ROWS, MPI_COMM_WORLD);
        else
            MPI_Send(error.message, (int)strlen(error.message), MPI_CHAR, 0, FAILURE, MPI_COMM_WORLD);
        free(rows.bytes);
    }
}

static void receive_batch(coordinator *self, const MPI_Status *status)
{
    int length = 0;
    MPI_Get_count(status, MPI_CHAR, &length);
    char *bytes = cube_alloc(self->world->options.scope, (size_t)length + 1, 1);
    MPI_Recv(bytes, length, MPI_CHAR, status->MPI_SOURCE, status->MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    self->idle_ranks[self->idle_count++] = status->MPI_SOURCE;
    if (status->MPI_TAG == ROWS) {
        self->batches[self->assigned_batches[status->MPI_SOURCE] % WINDOW] = (batch){bytes, (size_t)length};
    } else if (self->run_status.status == CUBE_OK) {
        self->run_status.status = CUBE_ERROR;
        snprintf(self->run_status.message, sizeof self->run_status.message, "rank %d: %s", status->MPI_SOURCE,
                 bytes);
    }
}

static double count_finished_tasks(const coordinator *self)
{
    return (double)(self->world->delivery->first_task + self->delivered * self->size);
}

static bool deliver_finished(coordinator *self)
{
    const cube_columns *columns = cube_sweep_columns(self->world->sweep);
    const char *cells[CLI_MAX_CELLS];
    for (batch *next; (next = &self->batches[self->delivered % WINDOW])->bytes; self->delivered++) {
        for (const char *at = next->bytes; at < next->bytes + next->length;) {
            for (size_t i = 0; i < columns->count; i++, at += strlen(at) + 1)
                cells[i] = at;
            if (!cli_deliver(self->world->delivery, &(cube_row){columns, cells}))
                return false;
        }
        cube_release(self->world->options.scope, next->bytes);
        next->bytes = nullptr;
        if (!cli_deliver_progress(self->world->delivery, count_finished_tasks(self)))
            return false;
    }
    return true;
}

static cube_error run_coordinator(cli_world *world)
{
    cube_scope *scope = world->options.scope;
    size_t first = world->delivery->first_task;
    size_t tasks = cube_sweep_tasks(world->sweep) - first;
    coordinator *self = CUBE_NEW(scope, coordinator, 1);
    self->world = world;
    size_t share = tasks / (size_t)world->size / 256 + 1; /* small, so that the ranks end together */
    self->size = CUBE_MAX(CUBE_MIN(share, MAX_BATCH_SIZE), world->options.jobs);
    self->count = (tasks + self->size - 1) / self->size;
    self->assigned_batches = CUBE_NEW(scope, uint64_t, (size_t)world->size);
    self->idle_ranks = CUBE_NEW(scope, int, (size_t)world->size);
    for (int rank = world->size - 1; rank > 0; rank--)
        self->idle_ranks[self->idle_count++] = rank;

    bool keep_running = true;
    while (keep_running && self->run_status.status == CUBE_OK && self->delivered < self->count) {
        for (; self->idle_count && self->assigned < self->count && self->assigned - self->delivered < WINDOW;
             self->assigned++) {
            int rank = self->idle_ranks[--self->idle_count];
            self->assigned_batches[rank] = self->assigned;
            MPI_Send((uint64_t[]){first + self->assigned * self->size, self->size}, 2, MPI_UINT64_T, rank,
                     COMMAND, MPI_COMM_WORLD);
        }
        keep_running = deliver_finished(self);
        if (keep_running && self->idle_count < world->size - 1) {
            MPI_Status status =
                wait_for_message(MPI_ANY_SOURCE, world->delivery, count_finished_tasks(self), &keep_running);
            if (keep_running)
                receive_batch(self, &status);
        }
    }
    if (!keep_running)
        self->run_status = (cube_error){CUBE_STOPPED, "stopped"};
    for (int rank = 1; rank < world->size; rank++)
        MPI_Send((uint64_t[]){0, 0}, 2, MPI_UINT64_T, rank, COMMAND, MPI_COMM_WORLD);
    while (self->idle_count < world->size - 1) {
        MPI_Status status = wait_for_message(MPI_ANY_SOURCE, nullptr, 0, nullptr);
        receive_batch(self, &status);
    }
    return self->run_status;
}

cube_error cli_distribute_sweep(cli_world *world)
{
    cube_error run_status = {.status = CUBE_OK};
    if (world->size == 1)
        run_status = cli_delivery_run(world->delivery);
    else if (world->rank == 0)
        run_status = run_coordinator(world);
    else
        run_worker(world);
    return run_status;
}
