/* The incremental rate solver, against progressive filling from scratch. */
#include "engine/max_min_solver.h"
#include "support.h"

constexpr unsigned RESOURCE_COUNT = 12;
constexpr unsigned FLOW_COUNT = 30;

typedef struct problem {
    double capacities[RESOURCE_COUNT];
    double shares[FLOW_COUNT][RESOURCE_COUNT];
    bool active[FLOW_COUNT];
    uint32_t resource_ids[RESOURCE_COUNT], flow_ids[FLOW_COUNT];
} problem;

/* The rate at which the active flows whose `rates` are still 0 would saturate a resource. */
static double get_saturation_rate(const problem *input, const double *rates, unsigned resource)
{
    double residual = input->capacities[resource];
    double rising_share = 0;
    for (unsigned flow = 0; flow < FLOW_COUNT; flow++) {
        residual -= rates[flow] * input->shares[flow][resource];
        rising_share += input->active[flow] && rates[flow] == 0 ? input->shares[flow][resource] : 0;
    }
    return rising_share > 0 ? residual / rising_share : INFINITY;
}

/* `rates` start at 0. */
static void fill_progressively(const problem *input, double *rates)
{
    for (unsigned iteration = 0; iteration < RESOURCE_COUNT; iteration++) {
        unsigned bottleneck = 0;
        for (unsigned resource = 1; resource < RESOURCE_COUNT; resource++)
            if (get_saturation_rate(input, rates, resource) < get_saturation_rate(input, rates, bottleneck))
                bottleneck = resource;
        double rate = get_saturation_rate(input, rates, bottleneck);
        for (unsigned flow = 0; flow < FLOW_COUNT; flow++)
            if (input->active[flow] && rates[flow] == 0 && input->shares[flow][bottleneck] > 0)
                rates[flow] = rate;
    }
}

/* With `has_ties`, all capacities and shares are equal, so that many resources saturate at one rate. */
static void add_random_flow(cs_max_min_solver *solver, problem *input, unsigned flow, bool has_ties)
{
    cs_resource_usage usages[RESOURCE_COUNT];
    uint32_t count = 0;
    unsigned required = draw_below(RESOURCE_COUNT);
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++) {
        double share = has_ties ? 1 : (1 + draw_below(12)) / 7.0;
        input->shares[flow][resource] = resource == required || draw_below(7) == 0 ? share : 0;
        if (input->shares[flow][resource] > 0)
            usages[count++] = cs_use_resource(solver, input->resource_ids[resource], share);
    }
    input->flow_ids[flow] = cs_add_flow(solver, usages, count);
}

static void toggle_flow(cs_max_min_solver *solver, problem *input, unsigned flow, bool has_ties)
{
    input->active[flow] = !input->active[flow];
    if (input->active[flow]) {
        cs_activate_flow(solver, input->flow_ids[flow]);
        return;
    }
    cs_deactivate_flow(solver, input->flow_ids[flow]);
    if (draw_below(3) == 0) {
        cs_remove_flow(solver, input->flow_ids[flow]);
        add_random_flow(solver, input, flow, has_ties);
    }
}

/* `reported` holds each flow's rate as a caller knows it: from its activation and from `updated_flows`. */
static void expect_fair_rates(cs_max_min_solver *solver, const problem *input, double *reported)
{
    cs_solve_rates(solver);
    for (size_t i = 0; i < solver->updated_flows.count; i++)
        reported[solver->updated_flows.at[i]] = cs_get_flow_rate(solver, solver->updated_flows.at[i]);
    double expected[FLOW_COUNT] = {};
    fill_progressively(input, expected);
    for (unsigned flow = 0; flow < FLOW_COUNT; flow++) {
        uint32_t id = input->flow_ids[flow];
        if (!input->active[flow])
            continue;
        expect_close(cs_get_flow_rate(solver, id), expected[flow]);
        if (solver->flows.at[id].state != CS_FLOW_EXCLUSIVE)
            expect_close(reported[id], expected[flow]);
    }
}

TEST(rates_equal_progressive_filling_after_every_change)
{
    for (unsigned seed = 1; seed <= 100; seed++) {
        seed_generator(seed);
        bool has_ties = seed % 2;
        cube_scope scope = {};
        cs_max_min_solver solver = {.scope = &scope};
        problem input = {};
        for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++) {
            input.capacities[resource] = has_ties ? 3 : 1 + draw_below(50);
            input.resource_ids[resource] = cs_add_resource(&solver, input.capacities[resource]);
        }
        for (unsigned flow = 0; flow < FLOW_COUNT; flow++)
            add_random_flow(&solver, &input, flow, has_ties);
        double reported[FLOW_COUNT + 1] = {};
        for (unsigned change = 0; change < 100; change++) {
            for (unsigned flow = 0; flow < FLOW_COUNT; flow++)
                if (draw_below(change % 10 ? 20 : 2) == 0)
                    toggle_flow(&solver, &input, flow, has_ties);
            expect_fair_rates(&solver, &input, reported);
        }
        cs_release_solver(&solver);
        assert_int_equal(scope.used, 0);
    }
}

static uint32_t add_active_flow(cs_max_min_solver *solver, uint32_t resource, double share)
{
    cs_resource_usage usage = cs_use_resource(solver, resource, share);
    uint32_t flow = cs_add_flow(solver, &usage, 1);
    cs_activate_flow(solver, flow);
    return flow;
}

TEST(a_change_updates_only_the_flows_that_it_affects)
{
    cube_scope scope = {};
    cs_max_min_solver solver = {.scope = &scope};
    uint32_t resources[] = {cs_add_resource(&solver, 12), cs_add_resource(&solver, 10)};
    uint32_t light = add_active_flow(&solver, resources[0], 1);
    uint32_t heavy = add_active_flow(&solver, resources[0], 3);
    add_active_flow(&solver, resources[1], 1);
    add_active_flow(&solver, resources[1], 1);
    cs_solve_rates(&solver);
    assert_int_equal(solver.updated_flows.count, 4);
    expect_close(cs_get_flow_rate(&solver, light), 12 / (1 + 3.0));

    cs_deactivate_flow(&solver, heavy);
    cs_solve_rates(&solver);
    assert_int_equal(solver.updated_flows.count, 1);
    assert_int_equal(solver.saturations.at[0].resource, resources[0]);
    expect_close(cs_get_flow_rate(&solver, light), 12);
    assert_int_equal(cs_try_remove_resource(&solver, resources[0]), false);
    cs_release_solver(&solver);
}

RUN_TESTS(nullptr, CASE(rates_equal_progressive_filling_after_every_change),
          CASE(a_change_updates_only_the_flows_that_it_affects))
