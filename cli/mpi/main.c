/* cubesim-mpi: sweeps spread over MPI ranks, and algorithms executed on them. */
#include "util/text.h"
#include "world.h"

#include <stdlib.h>
#include <string.h>

static const char help[] =
    "mpiexec -n N cubesim-mpi run     [CONFIG.json] [key=value ...]\n"
    "    hands a sweep's points to the ranks, and writes what `cubesim run` would\n"
    "mpiexec -n N cubesim-mpi execute [CONFIG.json] [key=value ...]\n"
    "    runs each point's algorithm on the N ranks with real buffers, compares the\n"
    "    outcome with MPI's own collective, and shows wall time beside simulated time\n"
    "\n"
    "The keys and options are those of `cubesim --help`.\n";

static bool is_execute_command(const cli_world *world)
{
    return cs_is_same_name(world->options.operands.at[0], "execute");
}

static unsigned count_host_ranks()
{
    MPI_Comm host;
    int size = 1;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &size);
    MPI_Comm_free(&host);
    return (unsigned)size;
}

typedef struct launch {
    cli_world world;
    unsigned host_rank_count;
    bool readiness_exchanged; /* this rank has told the others whether it is ready */
    int status;
} launch;

/* Every rank calls this once, ready or not, so that none is left waiting. The lowest that failed says why. */
static bool exchange_readiness(launch *self, const cube_error *error)
{
    const cli_world *world = &self->world;
    int own = error ? world->rank : world->size;
    int first = 0;
    self->readiness_exchanged = true;
    MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (error && first == world->rank)
        self->status = cli_report_error(error);
    return first == world->size;
}

static void require_same_input(cli_world *world)
{
    uint64_t own[2] = {cube_sweep_identity(world->sweep), ~cube_sweep_identity(world->sweep)};
    uint64_t maximum[2];
    MPI_Allreduce(own, maximum, 2, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    if (maximum[0] != ~maximum[1])
        cube_fail(world->options.scope, CUBE_REFUSED,
                  "the ranks see different configs, input files, plug-ins or versions");
}

/* If Slurm and the MPI library do not agree on how to start, each task believes itself alone. */
static void require_single_world(const cli_world *world)
{
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (world->size == 1 && tasks && strcmp(tasks, "1") != 0 && !getenv("PMI_SIZE") &&
        !getenv("OMPI_COMM_WORLD_SIZE"))
        cube_fail(
            world->options.scope, CUBE_REFUSED,
            "srun started %.20s tasks, but MPI sees only one; use srun --mpi=pmi2 or --mpi=pmix, or mpiexec",
            tasks);
}

static void run_rank(cube_scope *scope, void *context)
{
    launch *self = context;
    cli_world *world = &self->world;
    world->options = cli_parse_options(scope, world->argc, world->argv);
    const cli_options *options = &world->options;
    if (options->help || options->version) {
        if (exchange_readiness(self, nullptr) && world->rank == 0)
            printf(options->version ? "cubesim-mpi %s\n" : "%s", options->version ? cube_version() : help);
        return;
    }
    if (!options->operands.count ||
        !(is_execute_command(world) || cs_is_same_name(options->operands.at[0], "run")))
        cube_fail(scope, CUBE_REFUSED,
                  "the commands of cubesim-mpi are run and execute, and --help says more");
    require_single_world(world);
    const char *defaults[] = {
        is_execute_command(world) ? cube_format(scope, "nodes=%d", world->size) : nullptr, nullptr};
    world->sweep = cli_load_sweep(
        options, (cube_request){.configs = cli_get_configs(options, 1, options->operands.count),
                                .defaults = defaults,
                                .processes = self->host_rank_count});
    if (is_execute_command(world))
        world->view = cli_create_execution_view(scope);
    if (world->rank == 0)
        world->delivery = cli_delivery_start(options, world->sweep, world->view);
    else
        cli_progress_start(0, 1,
                           true); /* so that Ctrl-C, which reaches every rank, lets rank 0 close its file */
    if (!exchange_readiness(self, nullptr))
        return;
    require_same_input(world);
    cube_error run_status = is_execute_command(world) ? cli_execute(world) : cli_distribute_sweep(world);
    if (world->rank == 0)
        cli_delivery_finish(world->delivery, &run_status);
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    launch self = {.world = {.argc = argc, .argv = argv}, .host_rank_count = count_host_ranks()};
    MPI_Comm_rank(MPI_COMM_WORLD, &self.world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &self.world.size);
    cube_error error;
    if (!cube_try(run_rank, &self, &error)) {
        if (!self.readiness_exchanged)
            exchange_readiness(&self, &error);
        else if (self.world.rank == 0)
            self.status = cli_report_error(&error);
    }
    int status = 0;
    MPI_Allreduce(&self.status, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
