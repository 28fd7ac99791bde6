/* Running tasks on several threads, and delivering their rows in order as they finish. */
#include "config/point_observer.h"
#include "experiment/sweep_task.h"

#include <locale.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#ifndef __linux__
#include <unistd.h>
#endif

/* How far the threads may run ahead of a slow task. */
constexpr size_t MAX_PENDING_TASKS = 1 << 16;

/* Tiny tasks are claimed in batches, or the threads would spend their time on the lock. A batch is meant to
 * last about BATCH_NS, and delivers its rows whenever it has taken that long. */
constexpr size_t MAX_BATCH_SIZE = 128;
constexpr int64_t BATCH_NS = 500'000;

typedef struct slot {
    bool done;
    const char **cells; /* one block from malloc, or nullptr */
} slot;

typedef struct thread_pool {
    cube_sweep *sweep;
    const cube_runner *runner;
    locale_t locale; /* the caller's, for its callbacks */
    unsigned jobs;
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t changed;
    slot *slots;
    size_t slot_count, next, delivered, end;
    double fraction; /* of the first task that is not delivered */
    unsigned running;
    bool exclusive;  /* a task is waiting for, or has, all the memory */
    bool delivering; /* some thread is in the runner's callbacks */
    cube_error error;
} thread_pool;

typedef struct worker {
    thread_pool *pool;
    pthread_t thread;
    cube_scope scope;
    cs_recycler recycler;
    cs_sweep_task task;
    const char **rows[MAX_BATCH_SIZE]; /* of the tasks just before it, not yet in their slots */
    size_t finished;
    char padding[128]; /* so that no two workers write to one cache line */
} worker;

static void stop_pool(thread_pool *self, const cube_error *error)
{
    if (self->error.status == CUBE_OK)
        self->error = *error;
    pthread_cond_broadcast(&self->changed);
}

/* With the lock held, which it releases during the callbacks. One thread at a time delivers all rows. */
static void deliver_rows(thread_pool *self)
{
    const cube_runner *runner = self->runner;
    if (self->delivering)
        return;
    self->delivering = true;
    for (bool more = true; more && self->error.status == CUBE_OK;) {
        size_t first = self->delivered;
        size_t end = first;
        while (end < self->next && end - first < MAX_BATCH_SIZE && self->slots[end % self->slot_count].done)
            end++;
        self->fraction = end == first ? self->fraction : 0;
        double done = (double)end + self->fraction;
        pthread_mutex_unlock(&self->lock);
        locale_t previous_locale = uselocale(self->locale);
        bool keep_running = true;
        for (size_t i = first; keep_running && i < end; i++) {
            slot *finished_slot = &self->slots[i % self->slot_count];
            keep_running =
                !finished_slot->cells ||
                runner->row(runner->context, &(cube_row){&self->sweep->columns, finished_slot->cells});
            free(finished_slot->cells);
            *finished_slot = (slot){};
        }
        keep_running = keep_running && (!runner->progress || runner->progress(runner->context, done));
        uselocale(previous_locale);
        pthread_mutex_lock(&self->lock);
        self->delivered = end;
        pthread_cond_broadcast(&self->changed);
        if (!keep_running)
            stop_pool(self, &(cube_error){CUBE_STOPPED, "stopped"});
        more = end < self->next && self->slots[end % self->slot_count].done;
    }
    self->delivering = false;
}

/* With the lock held. */
static void publish_rows(worker *state)
{
    for (size_t i = 0; i < state->finished; i++)
        state->pool->slots[(state->task.index - state->finished + i) % state->pool->slot_count] =
            (slot){true, state->rows[i]};
    state->finished = 0;
}

static bool poll_task(void *context, double done)
{
    worker *state = context;
    thread_pool *self = state->pool;
    pthread_mutex_lock(&self->lock);
    publish_rows(state);
    if (state->task.index == self->delivered)
        self->fraction = CUBE_MIN(done, 0.999); /* a whole number means that the row is delivered */
    /* On any thread, as the first task may be waiting for memory when the caller requests a stop. */
    deliver_rows(self);
    bool keep_running = self->error.status == CUBE_OK;
    pthread_mutex_unlock(&self->lock);
    return keep_running;
}

static void run_task(cube_scope *scope, void *context)
{
    cs_sweep_task *task = context;
    cs_run_sweep_task(scope, task);
    if (!task->cells)
        return;
    task->cells = cube_row_copy(&(cube_row){&task->sweep->columns, task->cells});
    if (!task->cells)
        cs_out_of_memory(scope);
}

static int64_t get_monotonic_ns()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* With the lock held, which it releases meanwhile. Runs tasks up to `end`, or until `deadline`. False if
 * the task that it has stopped at ran out of memory, and `may_retry`. */
static bool run_batch(worker *state, size_t end, int64_t deadline, bool may_retry)
{
    thread_pool *self = state->pool;
    cube_error error;
    bool retry = false;
    self->running++;
    pthread_mutex_unlock(&self->lock);
    do {
        if (!cube_catch(&state->scope, run_task, &state->task, &error))
            state->task.cells = nullptr;
        cs_scope_clear(&state->scope);
        retry = may_retry && (state->task.short_of_memory || error.status == CUBE_NO_MEMORY);
        if (retry || error.status != CUBE_OK) {
            free(state->task.cells);
            break;
        }
        state->rows[state->finished++] = state->task.cells;
    } while (++state->task.index < end && get_monotonic_ns() < deadline);
    pthread_mutex_lock(&self->lock);
    publish_rows(state);
    self->running--;
    if (!retry && error.status != CUBE_OK)
        stop_pool(self, &error);
    if (self->exclusive)
        pthread_cond_broadcast(&self->changed);
    return !retry;
}

/* No row may depend on what else was running, so a task that lacked memory is retried with no other task
 * running. */
static void retry_exclusively(worker *state)
{
    thread_pool *self = state->pool;
    while (self->exclusive)
        pthread_cond_wait(&self->changed, &self->lock);
    self->exclusive = true;
    while (self->running)
        pthread_cond_wait(&self->changed, &self->lock);
    run_batch(state, state->task.index + 1, 0, false);
    self->exclusive = false;
    pthread_cond_broadcast(&self->changed);
}

static void *run_worker(void *context)
{
    worker *state = context;
    thread_pool *self = state->pool;
    state->scope = (cube_scope){
        .budget = &self->sweep->budget, .recycler = &state->recycler, .poll_callback = {poll_task, state}};
    size_t max_batch = self->sweep->list.registry->observer ? 1 : MAX_BATCH_SIZE;
    size_t batch = 1;
    size_t end = 0; /* of the tasks claimed */
    state->task.sweep = self->sweep;
    pthread_mutex_lock(&self->lock);
    while (self->error.status == CUBE_OK && (state->task.index < end || self->next < self->end)) {
        size_t free_slots = self->slot_count - (self->next - self->delivered);
        if (self->exclusive || (state->task.index == end && free_slots == 0)) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        if (state->task.index == end) {
            state->task.index = self->next;
            size_t share = (self->end - self->next) / 256 + 1; /* the last tasks are spread evenly */
            size_t task_count = CUBE_MIN(batch, share);
            end = self->next += CUBE_MIN(task_count, free_slots);
        }
        int64_t deadline = get_monotonic_ns() + BATCH_NS;
        if (!run_batch(state, end, deadline, self->jobs > 1))
            retry_exclusively(state);
        batch = get_monotonic_ns() < deadline ? CUBE_MIN(2 * batch, max_batch) : (batch + 1) / 2;
        deliver_rows(self);
    }
    pthread_mutex_unlock(&self->lock);
    cs_recycler_empty(&state->recycler);
    return nullptr;
}

static unsigned count_cores()
{
#ifdef __linux__ /* where a batch system may allow fewer than the machine has */
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
#else
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return count > 1 ? (unsigned)count : 1;
}

static void run_pool(cube_scope *scope, void *context)
{
    thread_pool *self = context;
    size_t tasks = self->end - self->next;
    self->jobs = self->runner->jobs ? self->runner->jobs : count_cores();
    self->jobs = tasks < self->jobs ? (unsigned)tasks : self->jobs;
    self->slot_count = tasks < MAX_PENDING_TASKS ? tasks : MAX_PENDING_TASKS;
    self->slots = CUBE_NEW(scope, slot, self->slot_count);
    worker *workers = CUBE_NEW(scope, worker, self->jobs);
    for (unsigned i = 0; i < self->jobs; i++)
        workers[i].pool = self;
    unsigned started = 1; /* if pthread_create fails, fewer do the work */
    while (started < self->jobs &&
           pthread_create(&workers[started].thread, nullptr, run_worker, &workers[started]) == 0)
        started++;
    run_worker(&workers[0]);
    while (--started)
        pthread_join(workers[started].thread, nullptr);
    for (size_t i = 0; i < self->slot_count; i++)
        free(self->slots[i].cells);
    if (self->error.status != CUBE_OK)
        cs_rethrow(scope, &self->error);
}

bool cube_sweep_run(cube_sweep *sweep, const cube_runner *runner, cube_error *error)
{
    size_t tasks = cube_sweep_tasks(sweep);
    if (runner->first >= tasks) {
        *error = (cube_error){.status = CUBE_OK};
        return true;
    }
    thread_pool self = {.sweep = sweep,
                        .runner = runner,
                        .locale = uselocale((locale_t)0),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    self.next = self.delivered = runner->first;
    self.end = runner->count && runner->count < tasks - runner->first ? runner->first + runner->count : tasks;
    bool is_finished = cube_try(run_pool, &self, error);
    cs_notify_points_finished(sweep->list.registry);
    return is_finished;
}
