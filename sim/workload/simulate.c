#include "workload/simulate.h"
#include "util/number.h"
#include "workload/reduction.h"
#include "workload/task_lanes.h"

/* Keeps only what orders a run's steps. */
static void remove_timing(cs_simulation *simulation)
{
    simulation->is_untimed = true;
    simulation->switching = CUBE_STORE_AND_FORWARD;
    simulation->send_mode = CUBE_BUFFERED;
    simulation->buffered_below = UINT64_MAX;
    simulation->gamma = simulation->overhead = cs_fraction(0, 1);
    simulation->deadline = 0;
}

static void simulate_job(const cs_job *job, const cube_plan *plan, cs_observer *observer, bool is_untimed,
                         cube_scope *scope, cs_outcome *outcome)
{
    const cs_scenario *scenario = job->scenario;
    const cs_task_lanes *lanes = job->task_lanes;
    cs_durations_array own_durations = {};
    if (!lanes)
        cs_list_plugin_durations(job->job.scope, job->job.point, &own_durations);
    const cs_durations_array *durations = lanes ? &lanes->durations : &own_durations;
    cs_stream own_stream = {job->choice.protocol};
    cs_simulation simulation = {
        .plan = plan,
        .block_size = job->job.size,
        .network = job->draw->network,
        .placement = job->placement,
        .switching = job->job.switching,
        .flow_tolerance = scenario->platform.flow_tolerance,
        .one_port = job->job.one_port,
        .send_mode = job->job.send_mode,
        .buffered_below = job->job.buffered_below,
        .gamma = scenario->software.gamma,
        .overhead = scenario->software.overhead,
        .jitter = scenario->platform.jitter,
        .seed = cs_get_repeat_seed(scenario, job->draw->repeat),
        .streams = lanes ? lanes->streams : &own_stream,
        .stream_count = lanes ? (uint32_t)lanes->graph->count : 1,
        .stream_of_lane = lanes ? lanes->task_of_lane.at : nullptr,
        .start_time = job->setup,
        .late_ranks = job->draw->late_ranks,
        .late_rank_count = job->draw->late_rank_count,
        .durations = durations->at,
        .duration_count = durations->count,
        .seconds = job->job.seconds,
        .deadline = job->deadline,
        .period = observer ? 0 : cs_get_run_period(job, plan),
    };
    if (is_untimed)
        remove_timing(&simulation);
    cs_run_simulation(&simulation, observer, scope, outcome);
    cube_release(job->job.scope, own_durations.at);
}

void cs_simulate(const cs_job *job, const cube_plan *plan, cs_observer *observer, cube_scope *scope,
                 cs_outcome *outcome)
{
    simulate_job(job, plan, observer, false, scope, outcome);
}

void cs_simulate_untimed(const cs_job *job, const cube_plan *plan, cs_observer *observer, cube_scope *scope,
                         cs_outcome *outcome)
{
    simulate_job(job, plan, observer, true, scope, outcome);
}
