#include "synthesis/selection.h"
#include "plugin/builtin_api.h"

#include <math.h>

/* The parts that all ranks hold between them, which the checker follows in 512 MiB; and the messages. */
static constexpr double MAX_CELLS = 0x1p26;
static constexpr double MAX_MESSAGES = 0x1p23;

/* Messages that share links fairly cost far more to simulate, and most of all once the ranks drift apart. */
static constexpr double MAX_SHARING_MESSAGES = 0x1p20;
static constexpr double MAX_DRIFTING_MESSAGES = 0x1p16;

/* Twice the segments cost twice the simulating, and must gain this share of the time. */
static constexpr double MIN_DOUBLING_GAIN = 0.0075;

/* In the measure of cube_loads: some hundredths of a second each. */
static constexpr double EXPENSIVE_ESTIMATE_WORK = 3e6;
static constexpr double MAX_SIMULATION_WORK = 2e7;

/* Ranks that share links without barriers drift apart, and can take so many times longer than estimated. */
static constexpr double DRIFT = 1.25;

static constexpr uint32_t MAX_LAG = 8;
static constexpr uint32_t MANY_STREAMS = 2048;

typedef struct trial {
    cs_pipelining pipelining;
    cs_estimate estimate;
} trial;

uint32_t cs_get_max_parts(const cs_selection *selection, uint32_t scratch)
{
    const cube_job *job = selection->costs->job;
    double max_parts =
        fmin(selection->costs->packets,
             fmax(CS_GUARANTEED_PARTS, MAX_CELLS / job->goal.ranks / (selection->blocks + scratch)));
    if (cube_given(job->point, "chunks"))
        max_parts = fmin(max_parts, (double)cube_integer(job->point, "chunks"));
    return max_parts > 1 ? (uint32_t)max_parts : 1;
}

static trial try_pipelining(cs_selection *selection, const cs_schedule *schedule, cs_pipelining pipelining)
{
    trial result = {pipelining, cs_estimate_time(schedule, pipelining)};
    selection->work += result.estimate.work;
    return result;
}

/* Doubling costs most where thousands of streams share links. It must then gain more, unless the bound is in
 * reach. */
static double get_score(const cs_schedule *schedule, trial current)
{
    const cs_connections *connections = schedule->candidate.connections;
    bool is_expensive =
        schedule->contends && schedule->streams.count > MANY_STREAMS &&
        schedule->steps * connections->barrier_time > MIN_DOUBLING_GAIN / 4 * current.estimate.congestion;
    return current.estimate.time *
           (1 + MIN_DOUBLING_GAIN * (is_expensive ? 6 : 1) * log2(current.pipelining.segments));
}

/* Multiplies the segments by a factor for as long as that pays. */
static bool climb_segments(cs_selection *selection, const cs_schedule *schedule, trial *best, double factor,
                           uint32_t max_segments)
{
    for (bool moved = false;; moved = true) {
        cs_pipelining pipelining = best->pipelining;
        pipelining.segments =
            (uint32_t)fmax(1, fmin(max_segments, round(best->pipelining.segments * factor)));
        if (pipelining.segments == best->pipelining.segments)
            return moved;
        trial next = try_pipelining(selection, schedule, pipelining);
        if (get_score(schedule, next) >= get_score(schedule, *best))
            return moved;
        *best = next;
    }
}

/* Begins with the segments at which filling the pipeline costs as much as their start-ups. */
static trial tune_segments(cs_selection *selection, const cs_schedule *schedule, cs_pipelining pipelining,
                           double congestion, uint32_t max_segments)
{
    double depth = schedule->steps * pipelining.lag;
    double startup_time = selection->costs->min_costs.beta + selection->costs->overhead;
    pipelining.segments =
        (uint32_t)fmax(1, fmin(fmin(max_segments, 32 * depth), sqrt(depth * congestion / startup_time)));
    trial best = try_pipelining(selection, schedule, pipelining);
    const double factors[] = {2, M_SQRT2};
    for (size_t i = 0; i < (best.estimate.work < EXPENSIVE_ESTIMATE_WORK ? CUBE_COUNT(factors) : 1); i++)
        if (!climb_segments(selection, schedule, &best, factors[i], max_segments))
            climb_segments(selection, schedule, &best, 1 / factors[i], max_segments);
    return best;
}

/* A send that waits for its receive would hold up the round in which that is posted. */
static bool may_lag(const cs_selection *selection, const cs_connections *connections)
{
    bool has_latency = connections->relayed || selection->costs->gamma > 0;
    for (uint32_t c = 0; c < connections->count && !has_latency; c++)
        has_latency = connections->timings[c].whole.flight > 0;
    return has_latency && selection->costs->job->send_mode == CUBE_BUFFERED;
}

static trial tune_pipelining(cs_selection *selection, const cs_schedule *schedule, trial best,
                             uint32_t max_segments)
{
    uint32_t max_lag = may_lag(selection, schedule->candidate.connections) ? MAX_LAG : 1;
    for (uint32_t lag = 1; lag <= max_lag; lag += lag / 4 + 1) {
        trial next = tune_segments(selection, schedule, (cs_pipelining){1, lag}, best.estimate.congestion,
                                   max_segments);
        if (get_score(schedule, next) < get_score(schedule, best))
            best = next;
        else if (lag > 1)
            break;
    }
    return best;
}

/* Estimates leave out who queues behind whom at a port or switch. Where that matters a small schedule is
 * simulated, and a large one is taken to be as much slower than estimated as the last small one was. */
static trial correct_by_simulation(cs_selection *selection, cs_schedule *schedule, trial current)
{
    const cs_connections *connections = schedule->candidate.connections;
    const cs_costs *costs = selection->costs;
    if (!(connections->relayed || costs->job->one_port) ||
        current.estimate.time >= selection->estimate.time || !schedule->streams.count)
        return current;
    double messages = cs_count_messages(schedule, current.pipelining);
    double work = messages * (connections->contended ? 256 : 32) +
                  (double)schedule->candidate.pieces.count * current.pipelining.segments +
                  (double)cs_count_rounds(schedule, current.pipelining) * (double)schedule->streams.count;
    double factor = fmax(selection->estimate_error, schedule->contends && schedule->steps > 1 ? DRIFT : 1);
    if (work <= MAX_SIMULATION_WORK) {
        cube_plan plan = cube_plan_for(costs->job->shape);
        schedule->pipelining = current.pipelining;
        cs_plan_schedule(&plan, schedule);
        double time = cs_time_plan(costs->job, &plan);
        selection->work += work;
        if (isfinite(time) && current.estimate.time > 0)
            factor = selection->estimate_error = cube_relative(time, costs->unit) / current.estimate.time;
    }
    current.estimate.time *= factor;
    return current;
}

static trial get_faster_trial(trial a, trial b)
{
    return b.estimate.time < a.estimate.time ? b : a;
}

void cs_offer_candidate(cs_selection *selection, cs_candidate candidate, bool may_pipeline)
{
    cs_schedule schedule = cs_build_schedule(candidate, selection->directions, selection->combines);
    selection->work += schedule.work;
    trial whole = try_pipelining(selection, &schedule, schedule.pipelining);
    uint32_t max_segments = cs_get_max_parts(selection, candidate.scratch) / candidate.parts;
    double streams = (double)(schedule.streams.count + 1);
    max_segments =
        (uint32_t)fmin(max_segments, (schedule.contends ? MAX_SHARING_MESSAGES : MAX_MESSAGES) / streams);
    double congestion = whole.estimate.congestion;
    trial current = correct_by_simulation(selection, &schedule, whole);
    selection->min_unsegmented_time = fmin(selection->min_unsegmented_time, current.estimate.time);
    /* A broadcast's deepest rank waits for a start-up in each step, and for the pipeline to fill. */
    double startups = selection->blocks == 1 ? schedule.steps * selection->costs->min_costs.beta : 0;
    double min_time = congestion + startups + sqrt(congestion * startups);
    if (may_pipeline && max_segments > 1 && congestion > 0 && min_time < selection->estimate.time &&
        current.estimate.time > congestion * (1 + MIN_DOUBLING_GAIN)) {
        if (schedule.contends && !cube_given(selection->costs->job->point, "chunks"))
            current =
                get_faster_trial(current, tune_segments(selection, &schedule, (cs_pipelining){1, 1, true},
                                                        congestion, max_segments));
        if (!current.pipelining.barriers ||
            current.estimate.time > congestion * (1 + 4 * MIN_DOUBLING_GAIN)) {
            trial pipelined = tune_pipelining(
                selection, &schedule, whole,
                schedule.contends ? (uint32_t)fmin(max_segments, 1 + MAX_DRIFTING_MESSAGES / streams)
                                  : max_segments);
            if ((pipelined.pipelining.segments > 1 || pipelined.pipelining.lag > 1) &&
                pipelined.estimate.time < current.estimate.time)
                current = get_faster_trial(current, correct_by_simulation(selection, &schedule, pipelined));
        }
    }
    if (current.estimate.time >= selection->estimate.time) {
        cs_release_schedule(&schedule);
        return;
    }
    if (isfinite(selection->estimate.time))
        cs_release_schedule(&selection->best);
    schedule.pipelining = current.pipelining;
    selection->best = schedule;
    selection->estimate = current.estimate;
    selection->is_at_segment_limit = current.pipelining.segments >= max_segments || !may_pipeline;
}
