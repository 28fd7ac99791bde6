/* A plug-in that injects a fault at a chosen point, so that no test has to time a signal. Its algorithm,
 * broadcast/faulty, is correct unless the point's size equals $FAULT_SIZE. Then it does what $FAULT names,
 * while it builds its plan or, if $FAULT_STAGE is "check", in its check. Its topology, faulty, is two nodes,
 * and does the same in `build` if $FAULT_STAGE is "build" and its key `variant` equals $FAULT_SIZE. The fault
 * is no key, so that
 * --resume can complete the same sweep without it. */
#include <cubesim/plugin.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t overflow_stack(size_t depth)
{
    volatile size_t frame[64] = {depth};
    return depth == SIZE_MAX ? 0 : overflow_stack(depth + 1) + frame[0];
}

/* Any other name is a list of signal numbers to send to the process, once. */
static void inject_fault(const char *name)
{
    static bool signals_sent;
    if (strcmp(name, "overflow") == 0)
        overflow_stack(0);
    if (strcmp(name, "abort") == 0)
        abort();
    if (strcmp(name, "read-only") == 0)
        *(volatile char *)"constant" = 0;
    if (strncmp(name, "raise ", strlen("raise ")) == 0)
        raise((int)strtol(name + strlen("raise "), nullptr, 10));
    for (char *end = nullptr; !signals_sent && *name; name = end)
        kill(getpid(), (int)strtol(name, &end, 10));
    signals_sent = true;
}

static void post_step(const cube_plan *, cube_step *step)
{
    if (step->rank == 0)
        cube_send(step, 1, cube_block(step, 0));
    else
        cube_recv(step, 0, cube_block(step, 0));
}

static void inject_fault_at(const char *stage, uint64_t value)
{
    const char *fault = getenv("FAULT");
    const char *fault_size = getenv("FAULT_SIZE");
    const char *fault_stage = getenv("FAULT_STAGE");
    if (fault && fault_size && value == strtoull(fault_size, nullptr, 10) &&
        strcmp(stage, fault_stage ? fault_stage : "plan") == 0)
        inject_fault(fault);
}

static void check_job(const cube_job *job)
{
    inject_fault_at("check", job->size);
}

static void build_plan(cube_job *job, cube_plan *plan)
{
    inject_fault_at("plan", job->size);
    plan->step = post_step;
    plan->steps = 1;
}

static const cube_algorithm faulty = {
    .name = "broadcast/faulty",
    .summary = "a broadcast between two ranks that can inject a fault",
    .traits = CUBE_ROOT_AT_ZERO,
    .check = check_job,
    .plan = build_plan,
};

static uint32_t list_neighbours(const cube_graph *, cube_node node, cube_node *out)
{
    *out = 1 - node;
    return 1;
}

static void build_graph(cube_scope *, cube_point *point, cube_graph *graph)
{
    inject_fault_at("build", (uint64_t)cube_integer(point, "variant"));
    *graph = (cube_graph){.nodes = 2, .degree = 1, .neighbours = list_neighbours};
}

static const cube_topology faulty_topology = {
    .name = "faulty",
    .summary = "two nodes, whose construction can inject a fault",
    .keys = (const cube_key[]){{"variant", CUBE_KEY_INTEGER, "1", "selects the point of the fault"}, {}},
    .build = build_graph,
};

static const cube_topology *const topologies[] = {&faulty_topology, nullptr};
static const cube_algorithm *const algorithms[] = {&faulty, nullptr};
CUBE_PLUGIN(topologies, algorithms);
