/* Task farms. Rank 0 does no work: it distributes tasks, and collects the answers from any source. Task t is
 * to square t, and the farm's answer is the sum of the squares. */
#include "util/random.h"

#include <cubesim/algorithm.h>
#include <inttypes.h>
#include <string.h>

typedef struct task_message {
    uint32_t task; /* CUBE_NONE tells a worker to stop */
    cube_rank worker;
    uint64_t answer;
} task_message;

typedef struct farm {
    const cube_job *job;
    bool on_demand;
    uint32_t tasks, sent_count;
    double *durations, total;
    task_message *current_tasks; /* for each worker */
    task_message *orders;        /* the master's, for each task and then each worker's stop */
    task_message *collected;     /* in order of arrival */
} farm;

static cube_data get_payload(const farm *self, cube_step *step, task_message *message)
{
    return cube_bytes(step, message, sizeof *message, self->job->size);
}

static void send_next_task(farm *self, cube_step *step, cube_rank worker)
{
    task_message *order = &self->orders[self->sent_count];
    *order = (task_message){self->sent_count < self->tasks ? self->sent_count : CUBE_NONE, worker, 0};
    self->sent_count++;
    cube_send(step, worker,
              cube_bytes(step, order, sizeof *order, order->task == CUBE_NONE ? 0 : self->job->size));
}

static void post_scheduled_master_step(farm *self, cube_step *step, uint32_t workers)
{
    if (step->index > 0)
        cube_end(step);
    for (uint32_t task = 0; step->index == 0 && task < self->tasks; task++) {
        send_next_task(self, step, 1 + task % workers);
        cube_recv(step, CUBE_ANY, get_payload(self, step, &self->collected[task]));
    }
}

/* A task for everyone first; then, for each answer, a step to receive it and one to send that worker more. */
static void post_on_demand_master_step(farm *self, cube_step *step, uint32_t workers)
{
    uint32_t answer = (step->index - 1) / 2;
    if (step->index == 0)
        for (cube_rank worker = 1; worker <= workers; worker++)
            send_next_task(self, step, worker);
    else if (answer == self->tasks)
        cube_end(step);
    else if (step->index % 2)
        cube_recv(step, CUBE_ANY, get_payload(self, step, &self->collected[answer]));
    else
        send_next_task(self, step, self->collected[answer].worker);
}

static void post_worker_step(farm *self, cube_step *step, uint32_t workers)
{
    task_message *own = &self->current_tasks[step->rank];
    bool done = self->on_demand ? step->index % 3 == 1 && own->task == CUBE_NONE
                                : (uint64_t)(step->index / 3) * workers + step->rank > self->tasks;
    if (done) {
        cube_end(step);
    } else if (step->index % 3 == 0) {
        cube_recv(step, 0, get_payload(self, step, own));
    } else if (step->index % 3 == 1) {
        own->answer = (uint64_t)own->task * own->task;
        cube_compute(step, self->durations[own->task]);
    } else {
        cube_send(step, 0, get_payload(self, step, own));
    }
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    farm *self = plan->data;
    (step->rank        ? post_worker_step
     : self->on_demand ? post_on_demand_master_step
                       : post_scheduled_master_step)(self, step, plan->ranks - 1);
}

static void start_run(const cube_plan *plan)
{
    farm *self = plan->data;
    self->sent_count = 0;
    memset(self->collected, 0xFF, self->tasks * sizeof(task_message));
}

static cube_answer finish_run(const cube_plan *plan)
{
    const farm *self = plan->data;
    cube_scope *scope = self->job->scope;
    uint8_t *answered = CUBE_NEW(scope, uint8_t, self->tasks);
    uint64_t sum = 0;
    for (const task_message *message = self->collected; message < self->collected + self->tasks; message++) {
        if (message->task >= self->tasks || answered[message->task]++ ||
            message->answer != (uint64_t)message->task * message->task)
            cube_fail(scope, CUBE_WRONG_DATA, "node 0 holds a wrong or second answer to task %u",
                      message->task);
        sum += message->answer;
    }
    cube_release(scope, answered);
    return (cube_answer){cube_format(scope, "%" PRIu64, sum), self->total};
}

static void check_job(const cube_job *job)
{
    if (job->goal.ranks < 2)
        cube_fail(job->scope, CUBE_SKIPPED, "a farm needs at least 2 nodes, as node 0 does no work");
}

static void plan_scheduled(cube_job *job, cube_plan *plan)
{
    cube_scope *scope = job->scope;
    farm *self = plan->data = CUBE_NEW(scope, farm, 1);
    *self = (farm){.job = job, .tasks = (uint32_t)cube_integer(job->point, "tasks")};
    self->durations = CUBE_NEW(scope, double, self->tasks);
    self->current_tasks = CUBE_NEW(scope, task_message, plan->ranks);
    self->orders = CUBE_NEW(scope, task_message, (size_t)self->tasks + plan->ranks);
    self->collected = CUBE_NEW(scope, task_message, self->tasks);
    double grain = cube_real(job->point, "grain");
    double spread = cube_real(job->point, "spread");
    cs_random *random = cs_create_random(scope, job->seed, "tasks");
    for (uint32_t task = 0; task < self->tasks; task++)
        self->total += self->durations[task] = spread > 0 ? grain * cs_draw_factor(random, spread) : grain;
    plan->step = post_step;
    plan->steps = CUBE_UNTIL_END;
    plan->any_source = true;
    plan->loose_sizes = true; /* a stop is empty, and comes where a task might */
    plan->irregular = spread > 0;
    plan->start = start_run;
    plan->finish = finish_run;
}

static void plan_on_demand(cube_job *job, cube_plan *plan)
{
    plan_scheduled(job, plan);
    ((farm *)plan->data)->on_demand = true;
}

static const cube_key keys[] = {
    {"tasks", CUBE_KEY_INTEGER, .help = "each a message of `size` out, and one back", .least = 1,
     .most = 3000000, .required = true, .defines_job = true},
    {"grain", CUBE_KEY_TIME, "1", .help = "a task's mean time", .defines_job = true},
    {"spread", CUBE_KEY_REAL, "0", "the relative standard deviation of that", .most = 10,
     .defines_job = true},
    {"seed", .type = CUBE_KEY_INTEGER},
    {},
};

const cube_algorithm cs_farm_scheduled = {
    .name = "farm/scheduled",
    .summary = "node 0 deals tasks to the workers in turn",
    .keys = keys,
    .check = check_job,
    .plan = plan_scheduled,
};

const cube_algorithm cs_farm_on_demand = {
    .name = "farm/on-demand",
    .summary = "node 0 gives the next task to whichever worker answers first",
    .keys = keys,
    .check = check_job,
    .plan = plan_on_demand,
};
