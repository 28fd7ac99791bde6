/* Random programs, on the engine and on the reference engine: every step must begin at the same time on both.
 */
#include "engine/ranks.h"
#include "engine/simulation.h"
#include "reference/reference.h"
#include "support.h"
#include "util/number.h"

enum { MAX_SCRIPTS = 6, MAX_RANKS = 4400 };

/* A run has `copies` of the model's network, which exchange no messages, and take the scripts in turn. */
static script_model model;
static unsigned copies, script_count;
static script scripts[MAX_SCRIPTS];
static reference_result results[MAX_SCRIPTS];
static unsigned node_of[MAX_NODES], rank_on[MAX_NODES]; /* within a copy */

static double step_starts[MAX_RANKS][MAX_LANES][STEPS + 1];
static double latencies;

/* Plans are not told the time, and an observer would turn the engine's fastest paths off. So the linker
 * hands this test the engine's clock, as the ranks are made. */
static cs_ranks_setup engine;

// NOLINTBEGIN(misc-use-internal-linkage): the linker refers to these
cs_ranks *create_real_ranks(const cs_ranks_setup *setup) __asm__("__real_cs_create_ranks");
cs_ranks *create_observed_ranks(const cs_ranks_setup *setup) __asm__("__wrap_cs_create_ranks");

cs_ranks *create_observed_ranks(const cs_ranks_setup *setup)
{
    engine = *setup;
    latencies = 0;
    return create_real_ranks(setup);
}

/* The linker also lets this test give a simulation the model's streams. */
typedef void simulation_runner(const cs_simulation *simulation, cs_observer *observer, cube_scope *scope,
                               cs_outcome *outcome);
simulation_runner run_real_simulation __asm__("__real_cs_run_simulation");
simulation_runner run_with_streams __asm__("__wrap_cs_run_simulation");
// NOLINTEND(misc-use-internal-linkage)

void run_with_streams(const cs_simulation *simulation, cs_observer *observer, cube_scope *scope,
                      cs_outcome *outcome)
{
    static cs_protocol protocols[MAX_LANES];
    cs_stream streams[MAX_LANES] = {};
    for (unsigned i = 0; i < model.stream_count; i++) {
        script_protocol factors = model.protocols[i];
        protocols[i] = (cs_protocol){.latency = cs_fraction((unsigned)factors.latency, 1),
                                     .efficiency = cs_fraction(1, (unsigned)factors.slowdown)};
        streams[i].protocol = factors.latency * factors.slowdown > 1 ? &protocols[i] : nullptr;
    }
    cs_simulation with_streams = *simulation;
    with_streams.streams = streams;
    with_streams.stream_count = model.stream_count;
    with_streams.stream_of_lane = model.stream_of_lane;
    run_real_simulation(&with_streams, observer, scope, outcome);
}

static void post_step(const cube_plan *, cube_step *step)
{
    step_starts[step->rank][step->lane][step->index] = cs_get_time(engine.clock, engine.queue->now);
    if (step->index == STEPS) {
        cube_end(step);
        return;
    }
    unsigned copy = step->rank / model.network.nodes;
    unsigned first = copy * model.network.nodes;
    unsigned node = node_of[step->rank - first];
    const script *program = &scripts[copy % script_count];
    cube_compute(step, program->compute[node][step->lane][step->index]);
    if (program->waits_for_sends[node][step->lane][step->index])
        cube_wait_for_sends(step);
    for (const script_op *op = program->ops; op < program->ops + program->count; op++) {
        if (op->node != node || op->lane != step->lane || op->step != step->index)
            continue;
        bool names_node = op->kind != CUBE_WAIT && op->peer != CUBE_ANY;
        cube_post(step, op->kind, names_node ? first + rank_on[op->peer] : op->peer, op->tag,
                  cube_packets(op->packets));
    }
}

static void add_latency(const cube_plan *, const cube_arrival *arrival)
{
    latencies += arrival->latency;
}

static cube_answer get_answer(const cube_plan *)
{
    return (cube_answer){};
}

static void build_plan(cube_job *, cube_plan *plan)
{
    plan->step = post_step;
    plan->finish = get_answer;
    plan->steps = CUBE_UNTIL_END;
    plan->lanes = model.lanes;
    plan->any_source = model.any_source;
    plan->any_tag = model.any_tag;
    plan->arrived = model.one_sided ? add_latency : nullptr;
    plan->loose_sizes = true;
    plan->per_nanosecond = 1;
}

static const cube_algorithm scripted = {.name = "script/random", .summary = "", .plan = build_plan};
static const cube_algorithm *const algorithms[] = {&scripted, nullptr};
static const cube_plugin plugin = {CUBE_ABI, nullptr, algorithms};

static char keys[2048];
#define ADD_KEYS(...) snprintf(keys + strlen(keys), sizeof keys - strlen(keys), __VA_ARGS__)

/* The copies lie along one more dimension. */
static void name_network(void)
{
    const char *const wirings[] = {"complete", "ring", "line", "switch"};
    const char *const topologies[] = {"hypercube", "torus", "mesh"};
    const reference_network *network = &model.network;
    bool product = copies > 1 || network->wiring[0] == SWITCH;
    for (unsigned i = 0; i < network->dimensions; i++) {
        product |= network->wiring[i] != network->wiring[0];
        ADD_KEYS("%s%u", i ? "x" : " shape=", network->sides[i]);
    }
    if (!product) {
        ADD_KEYS(" topology=%s", topologies[network->wiring[0]]);
        return;
    }
    ADD_KEYS("x%u topology=product wiring=", copies);
    for (unsigned i = 0; i < network->dimensions; i++)
        ADD_KEYS("%s+", wirings[network->wiring[i]]);
    ADD_KEYS("line");
}

static void add_link_rule(const char *subject, reference_costs costs)
{
    bool first = !strstr(keys, "links=");
    keys[strlen(keys) - !first] = '\0';
    ADD_KEYS("%s{%s,\"beta\":%d,\"mu\":%d,\"flight\":%d}]", first ? " links=[" : ",", subject, costs.beta,
             costs.mu, costs.flight);
}

/* Draws a model, and names it in `keys`, which end with `links` if they have it. */
static void draw_keys(unsigned seed, bool flow, unsigned ranks)
{
    const char *const switchings[] = {"store-and-forward", "cut-through", "flow"};
    seed_generator((uint64_t)seed << 32);
    draw_model(&model, flow);
    const reference_network *network = &model.network;
    copies = (ranks + network->nodes - 1) / network->nodes;
    for (unsigned node = 0; node < MAX_NODES; node++)
        node_of[node] = rank_on[node] = node;
    keys[0] = '\0';
    ADD_KEYS("algorithm=script/random seed=%u switching=%s routing=%s ports=%s send_mode=%s", seed,
             switchings[model.switching], model.spread ? "spread" : "fixed", model.one_port ? "one" : "all",
             model.ready              ? "ready"
             : model.eager_limit < 0  ? "synchronous"
             : model.eager_limit == 2 ? "standard eager_limit=2"
                                      : "buffered");
    ADD_KEYS(" gamma=%d overhead=%d setup=%d beta=%d mu=%d flight=%d", model.gamma, model.overhead,
             model.setup, network->costs[0].beta, network->costs[0].mu, network->costs[0].flight);
    name_network();
    for (unsigned i = 1; i < network->dimensions; i++) {
        char subject[32];
        snprintf(subject, sizeof subject, "\"dimension\":%u", i);
        if (memcmp(&network->costs[i], &network->costs[0], sizeof(reference_costs)) != 0)
            add_link_rule(subject, network->costs[i]);
    }
}

/* The next three change single cables and nodes, so they are for runs of one copy. */

static void slow_a_cable(void)
{
    reference_link *links = &model.network.links[(size_t)2 * draw_below(model.network.link_count / 2)];
    if (links->to >= model.network.nodes)
        return;
    links->costs.beta += (int)draw_below(3);
    links->costs.mu += (int)draw_below(3);
    links->costs.flight += (int)draw_below(3);
    links[1].costs = links->costs;
    model.network.has_cable_costs = true;
    char subject[32];
    snprintf(subject, sizeof subject, "\"between\":[%u,%u]", links->from, links->to);
    add_link_rule(subject, links->costs);
}

static void shuffle_ranks(void)
{
    for (unsigned rank = 1; rank < model.network.nodes; rank++) {
        unsigned other = draw_below(rank + 1);
        node_of[rank] = node_of[other];
        node_of[other] = rank;
    }
    for (unsigned rank = 0; rank < model.network.nodes; rank++) {
        rank_on[node_of[rank]] = rank;
        ADD_KEYS("%s%u", rank ? "," : " placement=", node_of[rank]);
    }
}

static void delay_a_rank(void)
{
    unsigned node = draw_below(model.network.nodes);
    model.late[node] = 1 + (int)draw_below(20);
    ADD_KEYS(" late=[{\"rank\":%u,\"by\":%d}]", rank_on[node], model.late[node]);
}

static void expect_same_steps(unsigned rank, const double expected[MAX_LANES][STEPS + 1])
{
    for (unsigned lane = 0; lane < model.lanes; lane++)
        for (unsigned i = 0; i <= STEPS; i++)
            if (fabs(step_starts[rank][lane][i] - expected[lane][i]) > 1e-9 * expected[lane][i])
                fail_msg("%s: step %u of rank %u's lane %u begins at %.15g, not %.15g", last.line, i, rank,
                         lane, step_starts[rank][lane][i], expected[lane][i]);
}

static void expect_reference_results(void)
{
    const cube_row *row = run_first_row("%s", keys);
    expect_text(row, "status", results->status);
    if (strcmp(results->status, "ok") != 0)
        return;
    double time = 0;
    double hops = 0;
    double latency_sum = 0;
    for (unsigned copy = 0; copy < copies; copy++) {
        const reference_result *expected = &results[copy % script_count];
        for (unsigned rank = 0; rank < model.network.nodes; rank++)
            expect_same_steps(copy * model.network.nodes + rank, expected->step_starts[node_of[rank]]);
        time = fmax(time, expected->time);
        hops += expected->hops;
        latency_sum += expected->latencies;
    }
    expect_close(cube_row_number(row, "time"), time);
    expect_close(cube_row_number(row, "hops"), hops);
    expect_close(latencies, latency_sum);
}

static void compare_small_run(unsigned seed, bool flow)
{
    draw_keys(seed, flow, 1);
    if (draw_below(4) == 0)
        slow_a_cable();
    if (draw_below(4) == 0)
        shuffle_ranks();
    if (draw_below(4) == 0)
        delay_a_rank();
    script_count = 1;
    draw_script(&model, scripts);
    if (seed % 4 == 0)
        draw_streams(&model);
    if (seed % 5 == 1)
        draw_send_waits(&model, scripts);
    run_reference(&model, scripts, results);
    expect_reference_results();
}

static void compare_small_runs(bool flow, unsigned runs)
{
    unsigned ended = 0;
    unsigned deadlocked = 0;
    for (unsigned seed = 1; seed <= runs; seed++) {
        compare_small_run(seed, flow);
        ended += strcmp(results->status, "ok") == 0;
        deadlocked += strcmp(results->status, "deadlock") == 0;
    }
    assert_true(ended > runs / 3 && deadlocked > runs / 25);
}

/* Draws scripts that end well. Under some models few do. */
static bool draw_ending_scripts(bool waits_for_sends)
{
    script_count = 0;
    for (unsigned tries = 0; tries < 2 * MAX_SCRIPTS && script_count < MAX_SCRIPTS; tries++) {
        draw_script(&model, &scripts[script_count]);
        add_burst(&model, &scripts[script_count]);
        if (waits_for_sends)
            draw_send_waits(&model, &scripts[script_count]);
        run_reference(&model, &scripts[script_count], &results[script_count]);
        script_count += strcmp(results[script_count].status, "ok") == 0;
    }
    return script_count > 0;
}

/* The engine takes other paths past 4,096 lanes, 32 operations in a step, and 16,384 unmatched operations.
 * The bursts bring the last two. */
static void compare_large_runs(bool flow, unsigned runs)
{
    enum { RANKS = MAX_RANKS - MAX_NODES };
    static_assert(RANKS > 4096 && BURST > 32 && RANKS / MAX_NODES * (BURST - 1) > 16384, "it is large");
    unsigned compared = 0;
    for (unsigned seed = 1; seed <= runs; seed++) {
        draw_keys(seed, flow, RANKS);
        if (seed % 4 == 0)
            draw_streams(&model);
        if (!draw_ending_scripts(seed % 5 == 1))
            continue;
        expect_reference_results();
        compared++;
    }
    assert_true(compared > runs / 2);
}

TEST(small_runs_agree_on_links_that_queue)
{
    compare_small_runs(false, 2000);
}

TEST(small_runs_agree_on_links_that_share)
{
    compare_small_runs(true, 2000);
    compare_small_run(7955, true);  /* flows of no duration tie at a wildcard */
    compare_small_run(11838, true); /* a shared flow finishes at a whole time, and ties with another lane */
}

TEST(large_runs_agree_on_links_that_queue)
{
    compare_large_runs(false, 16);
}

TEST(large_runs_agree_on_links_that_share)
{
    compare_large_runs(true, 16);
}

RUN_TESTS(&plugin, CASE(small_runs_agree_on_links_that_queue), CASE(small_runs_agree_on_links_that_share),
          CASE(large_runs_agree_on_links_that_queue), CASE(large_runs_agree_on_links_that_share))
