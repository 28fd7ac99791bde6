/* The traffic automaton of Cardace's thesis, on a grid of ranks. Each holds a rectangle; in each step it
 * swaps edge columns, moves cars right, swaps edge rows, and moves cars down. A band of rows is a rectangle
 * as wide as the grid, which needs no columns from others. */
#include "util/random.h"
#include "workloads/automaton.h"
#include "workloads/frames.h"

#include <cubesim/algorithm.h>
#include <math.h>
#include <string.h>

#define ROWS_FORMULA "steps(side²/k cell_time + 2β + 2 side μ); half the β and μ with all ports"
#define BLOCKS_FORMULA "steps(side²/k cell_time + 4β + 4(side/√k)μ); half the β and μ with all ports"

/* A picture that some ranks have not reached yet. */
typedef struct frame {
    uint8_t *grid;
    uint32_t ranks;
} frame;

typedef struct traffic {
    const cube_job *job;
    uint32_t side, steps, across, down;
    double cell_time;
    uint64_t cars;
    uint8_t *start;
    cs_patch *patches;
    uint8_t **columns; /* for each rank: its last and first, then those that it receives */
    const char *frame_directory;
    frame *frames;
} traffic;

static uint32_t count_ranks_across(const cube_job *job)
{
    const cube_shape *shape = job->graph->shape;
    if (shape && shape->dimensions == 2 && shape->nodes == job->goal.ranks)
        return shape->radix[0];
    uint32_t across = (uint32_t)sqrt(job->goal.ranks);
    while (job->goal.ranks % across)
        across--;
    return across;
}

static void record_frame(traffic *self, const cs_patch *patch, uint32_t number)
{
    cube_scope *scope = self->job->scope;
    frame *picture = &self->frames[number];
    if (picture->ranks++ == 0)
        picture->grid = cube_alloc(scope, self->side, self->side);
    cs_patch_save(patch, picture->grid, self->side);
    if (picture->ranks == self->job->goal.ranks) {
        cs_write_frame(scope, self->frame_directory, number, picture->grid, self->side);
        cube_release(scope, picture->grid);
    }
}

/* `edges` are the last and first to send, then the buffers for the predecessor's and the successor's. */
static void swap_edges(cube_step *step, cube_rank successor, cube_rank predecessor, uint8_t *const edges[4],
                       uint32_t cells)
{
    cube_send(step, successor, cube_bytes(step, edges[0], cells, cells));
    cube_send(step, predecessor, cube_bytes(step, edges[1], cells, cells));
    cube_recv(step, predecessor, cube_bytes(step, edges[2], cells, cells));
    cube_recv(step, successor, cube_bytes(step, edges[3], cells, cells));
}

static void swap_columns(const traffic *self, cube_step *step, const cs_patch *patch)
{
    uint8_t *columns = self->columns[step->rank];
    size_t height = patch->height;
    for (uint32_t row = 0; row < height; row++) {
        columns[row] = *cs_cell(patch, row, patch->width - 1);
        columns[height + row] = *cs_cell(patch, row, 0);
    }
    uint32_t x = step->rank % self->across;
    swap_edges(step, step->rank - x + cube_wrap(x, 1, self->across),
               step->rank - x + cube_wrap(x, self->across - 1, self->across),
               (uint8_t *const[]){columns, columns + height, columns + 2 * height, columns + 3 * height},
               patch->height);
}

static void move_right_and_swap_rows(const traffic *self, cube_step *step, cs_patch *patch)
{
    const uint8_t *received = self->columns[step->rank] + (size_t)2 * patch->height;
    if (self->across == 1)
        cs_patch_wrap(patch, CS_RIGHTWARD);
    for (uint32_t row = 0; self->across > 1 && row < patch->height; row++) {
        *cs_cell(patch, row, -1) = received[row];
        *cs_cell(patch, row, patch->width) = received[patch->height + row];
    }
    patch->moved = 0;
    cs_patch_advance(patch, CS_RIGHTWARD);
    cube_rank k = self->job->goal.ranks;
    if (self->down == 1)
        cs_patch_wrap(patch, CS_DOWNWARD);
    else
        swap_edges(step, cube_wrap(step->rank, self->across, k), cube_wrap(step->rank, k - self->across, k),
                   (uint8_t *const[]){cs_cell(patch, patch->height - 1, 0), cs_cell(patch, 0, 0),
                                      cs_cell(patch, -1, 0), cs_cell(patch, patch->height, 0)},
                   patch->width);
}

static void post_step(const cube_plan *plan, cube_step *step)
{
    traffic *self = plan->data;
    cs_patch *patch = &self->patches[step->rank];
    if (step->index % 3 == 0 && self->across > 1) {
        swap_columns(self, step, patch);
    } else if (step->index % 3 == 1) {
        move_right_and_swap_rows(self, step, patch);
    } else if (step->index % 3 == 2) {
        cs_patch_advance(patch, CS_DOWNWARD);
        cube_compute(step, (double)patch->width * patch->height * self->cell_time);
        if (self->frame_directory)
            record_frame(self, patch, step->index / 3 + 1);
        if (step->rank == 0)
            cube_poll(step->scope, (double)step->index / plan->steps);
    }
}

static void start_run(const cube_plan *plan)
{
    traffic *self = plan->data;
    for (cube_rank rank = 0; rank < plan->ranks; rank++)
        cs_patch_load(&self->patches[rank], self->start, self->side);
    if (self->frame_directory) {
        memset(self->frames, 0, ((size_t)self->steps + 1) * sizeof(frame));
        cs_write_frame(self->job->scope, self->frame_directory, 0, self->start, self->side);
    }
}

static void compare_with_one_node(const traffic *self)
{
    cube_scope *scope = self->job->scope;
    cs_patch whole = cs_patch_new(scope, (cube_range){0, self->side}, (cube_range){0, self->side});
    cs_patch_load(&whole, self->start, self->side);
    for (uint32_t i = 0; i < 2 * self->steps; i++) {
        cs_patch_wrap(&whole, i % 2 ? CS_DOWNWARD : CS_RIGHTWARD);
        cs_patch_advance(&whole, i % 2 ? CS_DOWNWARD : CS_RIGHTWARD);
        cube_poll(scope, 0);
    }
    for (cube_rank rank = 0; rank < self->job->goal.ranks; rank++) {
        const cs_patch *patch = &self->patches[rank];
        for (uint32_t row = 0; row < patch->height; row++)
            if (memcmp(cs_cell(patch, row, 0), cs_cell(&whole, patch->top + row, patch->left),
                       patch->width) != 0)
                cube_fail(scope, CUBE_WRONG_DATA,
                          "rank %u ends with other cells in row %u than a sequential run", rank,
                          patch->top + row);
    }
    cube_release(scope, whole.cells); /* after an even number of moves, the two halves are back in place */
}

static cube_answer finish_run(const cube_plan *plan)
{
    const traffic *self = plan->data;
    if (self->job->checked)
        compare_with_one_node(self);
    uint64_t moved = 0;
    for (cube_rank rank = 0; rank < plan->ranks; rank++)
        moved += self->patches[rank].moved;
    return (cube_answer){
        cube_format(self->job->scope, "%.15g", self->cars ? (double)moved / (double)self->cars : 0),
        (double)self->side * self->side * self->steps * self->cell_time};
}

static cube_range get_band(uint32_t side, uint32_t bands, uint32_t index)
{
    cube_cut cut = cube_cut_into(side, bands);
    return (cube_range){(uint32_t)cube_cut_length(cut, 0, index), (uint32_t)cube_cut_length(cut, index, 1)};
}

static void plan_grid(cube_job *job, cube_plan *plan, uint32_t across)
{
    cube_scope *scope = job->scope;
    traffic *self = plan->data = CUBE_NEW(scope, traffic, 1);
    *self = (traffic){.job = job,
                      .side = (uint32_t)cube_integer(job->point, "side"),
                      .steps = (uint32_t)cube_integer(job->point, "steps"),
                      .across = across,
                      .down = plan->ranks / across,
                      .cell_time = cube_real(job->point, "cell_time")};
    size_t cells = (size_t)self->side * self->side;
    self->cars = (uint64_t)llround(cube_real(job->point, "density") * (double)cells);
    self->start = CUBE_NEW(scope, uint8_t, cells);
    for (size_t car = 0; car < self->cars; car++)
        self->start[car] = car % 2 ? CS_DOWNWARD : CS_RIGHTWARD;
    cs_shuffle_items(cs_create_random(scope, job->seed, "cars"), self->start, cells, 1);
    self->patches = CUBE_NEW(scope, cs_patch, plan->ranks);
    self->columns = CUBE_NEW(scope, uint8_t *, plan->ranks);
    for (cube_rank rank = 0; rank < plan->ranks; rank++) {
        self->patches[rank] = cs_patch_new(scope, get_band(self->side, across, rank % across),
                                           get_band(self->side, self->down, rank / across));
        self->columns[rank] = cube_alloc(scope, 4, self->patches[rank].height);
    }
    if (cube_given(job->point, "frames")) {
        self->frame_directory = cube_string(job->point, "frames");
        self->frames = CUBE_NEW(scope, frame, (size_t)self->steps + 1);
    }
    plan->step = post_step;
    plan->steps = 3 * self->steps;
    plan->start = start_run;
    plan->finish = finish_run;
}

static void check_grid(const cube_job *job, uint32_t across)
{
    uint32_t side = (uint32_t)cube_integer(job->point, "side");
    uint32_t down = job->goal.ranks / across;
    if (down > side || across > side)
        cube_fail(job->scope, CUBE_SKIPPED, "side=%u gives fewer %s than the %u nodes that would share them",
                  side, down > side ? "rows" : "columns", down > side ? down : across);
    if (cube_given(job->point, "frames"))
        cs_check_frames(job->scope, cube_string(job->point, "frames"));
}

/* For `swaps` a step, among `line` ranks each way round a torus. */
static cube_form predict_grid(const cube_job *job, const char *formula, uint32_t swaps, uint32_t line)
{
    const cube_graph *graph = job->graph;
    uint32_t side = (uint32_t)cube_integer(job->point, "side");
    bool torus =
        graph->family == CUBE_TORUS && graph->degree == 2 * swaps && graph->diameter == swaps * (line / 2);
    bool holds = job->ideal && job->send_mode == CUBE_BUFFERED && !job->placed && torus && line >= 3 &&
                 side % line == 0;
    double messages =
        swaps * (job->one_port ? 2 : 1) * cube_transfer(job, swaps == 1 ? side : (double)side / line);
    double work = (double)side * side / graph->nodes * cube_real(job->point, "cell_time");
    return cube_form_if(holds, formula, cube_real(job->point, "steps") * (work + messages));
}

static void check_rows(const cube_job *job)
{
    check_grid(job, 1);
}

static void plan_rows(cube_job *job, cube_plan *plan)
{
    plan_grid(job, plan, 1);
}

static cube_form predict_rows(const cube_job *job)
{
    bool square_of_two =
        job->graph->shape && job->graph->shape->dimensions > 1; /* a 2x2 torus is a ring in another order */
    return predict_grid(job, square_of_two ? nullptr : ROWS_FORMULA, 1, job->goal.ranks);
}

static void check_blocks(const cube_job *job)
{
    check_grid(job, count_ranks_across(job));
}

static void plan_blocks(cube_job *job, cube_plan *plan)
{
    plan_grid(job, plan, count_ranks_across(job));
}

static cube_form predict_blocks(const cube_job *job)
{
    const cube_shape *shape = job->graph->shape;
    bool square = shape && shape->dimensions == 2 && shape->base;
    return predict_grid(job, square ? BLOCKS_FORMULA : nullptr, 2, count_ranks_across(job));
}

static const cube_key keys[] = {
    {"side", CUBE_KEY_INTEGER, .help = "cells along each side of the grid", .least = 1, .most = 32768,
     .required = true, .defines_job = true},
    {"steps", CUBE_KEY_INTEGER, "100", "of the automaton", .least = 1, .most = 100000000,
     .defines_job = true},
    {"density", CUBE_KEY_REAL, "0.3", "the share of cells that hold a car", .most = 1, .defines_job = true},
    {"cell_time", CUBE_KEY_TIME, "1", .help = "the time that a cell takes in a step", .defines_job = true},
    {"frames", CUBE_KEY_FOLDER, .help = "a folder for a PPM picture of each step"},
    {"seed", .type = CUBE_KEY_INTEGER},
    {},
};

const cube_algorithm cs_traffic_rows = {
    .name = "traffic/rows",
    .summary = "the traffic automaton, a band of rows on each node",
    .formula = ROWS_FORMULA,
    .keys = keys,
    .traits = CUBE_UNSIZED,
    .check = check_rows,
    .plan = plan_rows,
    .predict = predict_rows,
};

const cube_algorithm cs_traffic_blocks = {
    .name = "traffic/blocks",
    .summary = "the traffic automaton, a rectangle on each node",
    .formula = BLOCKS_FORMULA,
    .keys = keys,
    .traits = CUBE_UNSIZED,
    .check = check_blocks,
    .plan = plan_blocks,
    .predict = predict_blocks,
};
