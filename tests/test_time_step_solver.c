/* The time-step solver alone, against an event loop around the exact solver. */
#include "engine/time_step_solver.h"
#include "support.h"

constexpr unsigned RESOURCE_COUNT = 24;
constexpr unsigned FLOW_COUNT = 300;
constexpr double TICKS_PER_UNIT = 1e9;

/* The flows are sorted by their starts. A flow's id is its index plus 1. */
typedef struct problem {
    cube_scope scope;
    cs_max_min_solver network;
    cs_flow_remainder flows[FLOW_COUNT];
} problem;

static double draw_fraction()
{
    return draw_below(1 << 20) / (double)(1 << 20);
}

static void draw_flow(problem *input, bool has_unit_shares)
{
    cs_resource_usage usages[4];
    uint32_t count = 1 + draw_below(CUBE_COUNT(usages));
    for (uint32_t i = 0, resource = draw_below(RESOURCE_COUNT); i < count; i++, resource += 1 + draw_below(5))
        usages[i] = cs_use_resource(&input->network, 1 + resource % RESOURCE_COUNT,
                                    has_unit_shares ? 1 : (1 + draw_below(12)) / 7.0);
    cs_add_flow(&input->network, usages, count);
}

/* Flows start all at once, in bursts or singly, and their sizes span from a tenth to 4 orders of magnitude.
 */
static void draw_problem(problem *input, uint64_t seed)
{
    seed_generator(seed);
    *input = (problem){.network.scope = &input->scope};
    bool has_ties = draw_below(2);
    for (unsigned i = 0; i < RESOURCE_COUNT; i++)
        cs_add_resource(&input->network, (has_ties ? 1 : 0.5 + draw_fraction()) / TICKS_PER_UNIT);
    double size_ratio = (double[]){1.1, 3, 1e4}[draw_below(3)];
    unsigned burst_length = (unsigned[]){1, 1, 40, FLOW_COUNT}[draw_below(4)];
    double mean_interval = burst_length * (0.01 + 0.1 * draw_fraction());
    double start = 0;
    for (unsigned i = 0; i < FLOW_COUNT; i++) {
        draw_flow(input, has_ties);
        start += i && i % burst_length == 0 ? 2 * mean_interval * draw_fraction() : 0;
        input->flows[i] = (cs_flow_remainder){i + 1, llrint(start * TICKS_PER_UNIT),
                                              pow(size_ratio, -draw_fraction()) * fmax(1, log(size_ratio))};
    }
}

static void solve_exactly(problem *input, double *finishes)
{
    cs_max_min_solver *solver = &input->network;
    double remaining[FLOW_COUNT] = {};
    unsigned started_count = 0;
    for (double now = 0; isfinite(now);) {
        for (; started_count < FLOW_COUNT && (double)input->flows[started_count].start <= now;
             started_count++) {
            remaining[started_count] = input->flows[started_count].packets;
            cs_activate_flow(solver, started_count + 1);
        }
        cs_solve_rates(solver);
        double next = started_count < FLOW_COUNT ? (double)input->flows[started_count].start : INFINITY;
        for (unsigned i = 0; i < started_count; i++) {
            if (remaining[i] > 0) {
                finishes[i] = now + remaining[i] / cs_get_flow_rate(solver, i + 1);
                next = fmin(next, finishes[i]);
            }
        }
        for (unsigned i = 0; i < started_count; i++) {
            if (remaining[i] > 0) {
                remaining[i] = (finishes[i] - next) * cs_get_flow_rate(solver, i + 1);
                if (remaining[i] <= 0)
                    cs_deactivate_flow(solver, i + 1);
            }
        }
        now = next;
    }
}

/* Returns the number of steps. */
static unsigned solve_by_steps(problem *input, double tolerance, double *finishes)
{
    cs_time_step_solver solver = {&input->network, tolerance, .filling.scope = &input->scope};
    cs_ids finished = {};
    unsigned started_count = 0;
    unsigned step_count = 0;
    for (cs_ticks now = 0; now < INT64_MAX;) {
        cs_finish_stepped_flows(&solver, now, &finished);
        while (finished.count)
            finishes[finished.at[--finished.count] - 1] = (double)now;
        for (; started_count < FLOW_COUNT && input->flows[started_count].start == now; started_count++)
            cs_add_stepped_flow(&solver, input->flows[started_count], now);
        cs_ticks next = started_count < FLOW_COUNT ? input->flows[started_count].start : INT64_MAX;
        if (solver.filling.flow_count) {
            step_count += cs_update_time_step(&solver, now);
            next = CUBE_MIN(next, cs_get_next_step_event(&solver));
        }
        assert_in_range(next, now, INT64_MAX);
        now = next;
    }
    return step_count;
}

static double get_mean_duration(const problem *input, const double *finishes)
{
    double sum = 0;
    for (unsigned i = 0; i < FLOW_COUNT; i++)
        sum += finishes[i] - (double)input->flows[i].start;
    return sum / FLOW_COUNT;
}

static double get_last_finish(const double *finishes)
{
    double last_finish = 0;
    for (unsigned i = 0; i < FLOW_COUNT; i++)
        last_finish = fmax(last_finish, finishes[i]);
    return last_finish;
}

static void expect_relative_error(const char *name, uint64_t seed, double actual, double expected,
                                  double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance * expected))
        fail_msg("seed %u: %s is %.9g, expected %.9g to within %g", (unsigned)seed, name, actual, expected,
                 tolerance);
}

TEST(the_last_finish_and_the_mean_duration_are_within_the_tolerance)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        problem input;
        draw_problem(&input, seed);
        double expected[FLOW_COUNT] = {};
        solve_exactly(&input, expected);
        const double tolerances[] = {0.001, 0.01, 0.05};
        for (size_t i = 0; i < CUBE_COUNT(tolerances); i++) {
            double actual[FLOW_COUNT] = {};
            solve_by_steps(&input, tolerances[i], actual);
            expect_relative_error("the last finish", seed, get_last_finish(actual), get_last_finish(expected),
                                  tolerances[i]);
            expect_relative_error("the mean duration", seed, get_mean_duration(&input, actual),
                                  get_mean_duration(&input, expected), tolerances[i]);
        }
        cs_scope_clear(&input.scope);
    }
}

/* The flows that start at or after one start and finish by one finish must fit between the two. */
static void expect_within_capacity(const problem *input, const double *finishes, uint32_t resource)
{
    double loads[FLOW_COUNT] = {};
    for (unsigned i = 0; i < FLOW_COUNT; i++) {
        const cs_flow *flow = &input->network.flows.at[i + 1];
        const cs_resource_usage *usages = cs_get_usages(&input->network, flow);
        for (uint32_t j = 0; j < flow->usage_count; j++)
            loads[i] += usages[j].resource == resource ? usages[j].share * input->flows[i].packets : 0;
    }
    for (unsigned ending = 0; ending < FLOW_COUNT; ending++) {
        double busy_ticks = 0;
        for (unsigned i = FLOW_COUNT; loads[ending] > 0 && i-- > 0;) {
            if (loads[i] == 0 || finishes[i] > finishes[ending])
                continue;
            busy_ticks += loads[i] / input->network.resources.at[resource].capacity;
            double ticks = finishes[ending] - (double)input->flows[i].start;
            if (busy_ticks > ticks + FLOW_COUNT) /* each finish is rounded to a tick */
                fail_msg("resource %u is busy for %.0f ticks, expected at most %.0f", resource, busy_ticks,
                         ticks);
        }
    }
}

TEST(no_resource_exceeds_its_capacity_at_any_tolerance)
{
    for (uint64_t seed = 101; seed <= 190; seed++) {
        problem input;
        draw_problem(&input, seed);
        double finishes[FLOW_COUNT] = {};
        solve_by_steps(&input, (double[]){0.01, 0.1, 1}[seed % 3], finishes);
        for (uint32_t resource = 1; resource <= RESOURCE_COUNT; resource++)
            expect_within_capacity(&input, finishes, resource);
        cs_scope_clear(&input.scope);
    }
}

/* Each of these flows finishes soon after the one before, but late by the sum of what all earlier ones freed.
 * The long flows keep the count of finishes from ending the step. */
TEST(errors_do_not_accumulate_over_the_finishes_of_a_step)
{
    constexpr unsigned SHORT_FLOW_COUNT = FLOW_COUNT / 3;
    problem input = {.network.scope = &input.scope};
    uint32_t resources[] = {cs_add_resource(&input.network, 1 / TICKS_PER_UNIT),
                            cs_add_resource(&input.network, 1 / TICKS_PER_UNIT)};
    for (unsigned i = 0; i < FLOW_COUNT; i++) {
        cs_resource_usage usage = cs_use_resource(&input.network, resources[i >= SHORT_FLOW_COUNT], 1);
        input.flows[i] = (cs_flow_remainder){cs_add_flow(&input.network, &usage, 1), 0, 1 + i / 600.0};
    }
    double expected[FLOW_COUNT] = {};
    double actual[FLOW_COUNT] = {};
    solve_exactly(&input, expected);
    solve_by_steps(&input, 0.01, actual);
    for (unsigned i = 0; i < SHORT_FLOW_COUNT; i++)
        expect_relative_error("a finish", 0, actual[i], expected[i], 0.01);
    cs_scope_clear(&input.scope);
}

TEST(flows_that_start_together_take_fewer_steps_than_finishes)
{
    problem input;
    draw_problem(&input, 1);
    for (unsigned i = 0; i < FLOW_COUNT; i++)
        input.flows[i] = (cs_flow_remainder){i + 1, 0, 1 + draw_fraction()};
    assert_in_range(solve_by_steps(&input, 0.01, (double[FLOW_COUNT]){}), 1, FLOW_COUNT / 4);
    cs_scope_clear(&input.scope);
}

RUN_TESTS(nullptr, CASE(the_last_finish_and_the_mean_duration_are_within_the_tolerance),
          CASE(no_resource_exceeds_its_capacity_at_any_tolerance),
          CASE(errors_do_not_accumulate_over_the_finishes_of_a_step),
          CASE(flows_that_start_together_take_fewer_steps_than_finishes))
