/* The workloads' answers and times. */
#include "support.h"

enum { SIDE = 13, STEPS = 6 };

typedef struct picture {
    char cells[SIDE][SIDE]; /* '.', '>' or 'v' */
} picture;

static picture read_frame(const char *directory, int number)
{
    char path[64];
    char header[14] = "";
    snprintf(path, sizeof path, "%s/%05d.ppm", directory, number);
    FILE *file = fopen(path, "rb");
    unsigned char pixels[SIDE * SIDE][3] = {};
    assert_true(file && fread(header, 1, 13, file) == 13 && fread(pixels, sizeof pixels, 1, file) == 1);
    if (file)
        fclose(file);
    assert_string_equal(header, "P6\n13 13\n255\n");
    picture frame;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const unsigned char *rgb = pixels[i];
        frame.cells[i / SIDE][i % SIDE] = (char)(rgb[1] ? '.' : rgb[2] ? '>' : 'v');
    }
    return frame;
}

/* The automaton once more, car by car. Returns how many moved. */
static int move_cars(picture *frame, char car)
{
    picture before = *frame;
    int moved = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = (i / SIDE + (car == 'v')) % SIDE;
        int column = (i % SIDE + (car == '>')) % SIDE;
        if (before.cells[i / SIDE][i % SIDE] == car && before.cells[row][column] == '.') {
            frame->cells[i / SIDE][i % SIDE] = '.';
            frame->cells[row][column] = car;
            moved++;
        }
    }
    return moved;
}

TEST(traffic_frames_equal_an_independent_automaton)
{
    const char *const layouts[] = {"rows topology=ring nodes=1",
                                   "rows topology=ring nodes=2",
                                   "rows topology=ring nodes=13",
                                   "rows topology=tree depth=2",
                                   "blocks topology=torus shape=3x4 ports=one",
                                   "blocks dimension=2 send_mode=synchronous",
                                   "blocks topology=mesh shape=5x1"};
    for (size_t i = 0; i < CUBE_COUNT(layouts); i++) {
        expect_verified(run_first_row("algorithm=traffic/%s side=%d steps=%d density=0.4 frames=new/frames",
                                      layouts[i], SIDE, STEPS));
        picture frame = read_frame("new/frames", 0);
        int moved = 0;
        for (int step = 1; step <= STEPS; step++) {
            moved = move_cars(&frame, '>');
            moved += move_cars(&frame, 'v');
            assert_memory_equal(frame.cells, read_frame("new/frames", step).cells, sizeof frame.cells);
        }
        expect_close(cube_row_number(last.rows, "result"), moved / 68.0); /* 0.4 x 169 cars, rounded */
    }
}

TEST(traffic_takes_the_time_of_its_form)
{
    expect_close(
        simulate_time("algorithm=traffic/rows topology=ring nodes=4 side=12 steps=3 cell_time=2 ports=one"),
        3 * (36 * 2 + 2 * 10 + 2 * 12));
    expect_text(last.rows, "agrees", "yes");
    expect_close(simulate_time("algorithm=traffic/blocks topology=torus shape=3x3 side=12 steps=3"),
                 3 * (16 + 2 * 10 + 2 * 4));
    expect_text(last.rows, "agrees", "yes");
    expect_close(cube_row_number(last.rows, "efficiency"), 16.0 / 44);
}

TEST(trees_give_the_same_answer_on_any_number_of_nodes)
{
    const char *const workloads[] = {"tree-max", "tree-map"};
    for (size_t w = 0; w < CUBE_COUNT(workloads); w++) {
        run_first_row("base=3 dimension=0..4 algorithm=%s levels=4 children=3 grain=5", workloads[w]);
        for (size_t i = 0; i < last.count; i++) {
            expect_verified(&last.rows[i]);
            expect_text(&last.rows[i], "result", cube_row_text(last.rows, "result"));
        }
        expect_close(cube_row_number(&last.rows[2], "time"), 13 * 5 + 2 * (w ? 5 : 5 + 11));
        expect_close(cube_row_number(last.rows, "time"), 121 * 5);
    }
}

TEST(farms_collect_every_task)
{
    /* One worker: on demand, each task is a round trip, and a stop follows; scheduled, only the first and
     * last. */
    expect_close(simulate_time("topology=complete nodes=2 algorithm=farm/on-demand tasks=3 grain=100"),
                 3 * (11 + 100 + 11) + 10);
    expect_close(simulate_time("topology=complete nodes=2 algorithm=farm/scheduled tasks=3 grain=100"),
                 11 + 300 + 11);
    run_first_row("topology=ring nodes=6 algorithm=farm tasks=2,200 grain=1000 spread=1 "
                  "send_mode=buffered,synchronous");
    for (size_t i = 0; i < last.count; i++) {
        expect_verified(&last.rows[i]);
        expect_text(&last.rows[i], "result",
                    cube_row_number(&last.rows[i], "tasks") == 2 ? "1" : "2646700"); /* 199 x 200 x 399 / 6 */
    }
    assert_true(
        simulate_time("topology=complete nodes=9 algorithm=farm/on-demand tasks=400 grain=1000 spread=1") <
        simulate_time("topology=complete nodes=9 algorithm=farm/scheduled tasks=400 grain=1000 spread=1"));
}

TEST(the_dot_product_is_the_sum_of_its_parts)
{
    /* Two leaves get 2 x 4 elements each, all multiply 4, and one number comes back. */
    expect_close(simulate_time("topology=tree depth=1 algorithm=dot-product length=12 grain=3"),
                 18 + 12 + 11);
    run_first_row("topology=ring nodes=1,5,16,70 algorithm=dot-product length=64");
    for (size_t i = 0; i < last.count; i++)
        expect_text(&last.rows[i], "result", "85344");
}

TEST(invalid_workloads_are_refused)
{
    expect_refusal("fewer rows", "topology=ring nodes=9 algorithm=traffic/rows side=8");
    expect_refusal("between 0 and 1", "topology=ring nodes=2 algorithm=traffic/rows side=8 density=1.5");
    expect_refusal("no level", "topology=ring nodes=6 algorithm=tree-max/subtree levels=5");
    expect_refusal("cannot be written", "topology=ring nodes=2 algorithm=traffic/rows side=8 frames=%s/x",
                   write_file("plain", ""));
    expect_refusal("overwrite each other", "topology=ring nodes=2,4 algorithm=traffic/rows side=8 frames=f");
    expect_refusal("needs the key levels", "dimension=1 algorithm=tree-max/subtree");
}

RUN_TESTS(nullptr, CASE(traffic_frames_equal_an_independent_automaton),
          CASE(traffic_takes_the_time_of_its_form), CASE(trees_give_the_same_answer_on_any_number_of_nodes),
          CASE(farms_collect_every_task), CASE(the_dot_product_is_the_sum_of_its_parts),
          CASE(invalid_workloads_are_refused))
