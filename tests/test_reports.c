/* Reports and explanations. tools.sh feeds them to the programs that they are for. */
#include "support.h"

static const char *const labelled = "{\"label\": [\"=1+1\", \"a,\\\"b\\\"\\n|*c*\", \"'-x\"], \"dimension\": "
                                    "1, \"algorithm\": \"send/routed\"}";

TEST(labels_are_escaped_in_every_format)
{
    run_first_row("%s", write_file("c.json", labelled));
    expect_contains(format_report(CUBE_CSV), "note\r\n'=1+1,hypercube,");
    expect_contains(format_report(CUBE_CSV), "\r\n\"a,\"\"b\"\"\n|*c*\",hypercube,");
    expect_contains(format_report(CUBE_JSONL),
                    "{\"label\":\"a,\\\"b\\\"\\n|*c*\",\"topology\":\"hypercube\",\"base\":2,");
    expect_contains(format_report(CUBE_MARKDOWN), "| a,\"b\" \\|\\*c\\* | 11 |");
}

TEST(close_values_have_distinct_labels)
{
    run_first_row("dimension=1,2,3 algorithm=send/routed beta=1us mu=1ns size=1000KiB,1048577B,1048578B");
    const char *figure = format_report(CUBE_GNUPLOT);
    expect_contains(figure, "size=1000 KiB");
    expect_contains(figure, "size=1.048577 MB");
    expect_contains(figure, "size=1.048578 MB");
}

static bool match_row(void *task, const cube_row *row, cube_error *error)
{
    return cube_sweep_recognise(last.sweep, row, task, error);
}

/* How many tasks a saved report covers; -1 if it is refused. */
static int count_saved_tasks(cube_report_format format, char *text, size_t length, size_t *complete_length)
{
    FILE *in = fmemopen(text, length, "r");
    cube_report *report = cube_report_new(cube_sweep_columns(last.sweep),
                                          &(cube_report_options){.format = format}, &last.error);
    size_t task = 0;
    bool read = cube_report_read(report, in, match_row, &task, complete_length, &last.error);
    cube_report_free(report);
    fclose(in);
    return read ? (int)task : -1;
}

TEST(a_truncated_report_parses_to_its_last_complete_row)
{
    for (cube_report_format format = CUBE_CSV; format <= CUBE_JSONL; format++) {
        run_first_row("%s", write_file("c.json", labelled));
        char *text = strdup(format_report(format));
        size_t complete_length = 0;
        int rows = 0;
        for (size_t length = 1; length <= strlen(text); length++) {
            int found = count_saved_tasks(format, text, length, &complete_length);
            assert_int_equal(found, rows + (complete_length == length));
            rows = found;
        }
        assert_int_equal(rows, 3);
        run_first_row("c.json beta=11");
        assert_int_equal(count_saved_tasks(format, text, strlen(text), &complete_length), -1);
        expect_contains(last.error.message, "beta=10 where this one has 11");
        free(text);
    }
}

TEST(an_explanation_decomposes_the_time)
{
    run_first_row("dimension=2 algorithm=reduce/recursive size=3 flight=2 gamma=5");
    expect_contains(
        export_sweep(CUBE_EXPLANATION),
        "time = 2 β + 6 μ + flight + computing + waiting\n       = 20 + 6 + 4 + 30 + 0\n       = 60\n");
    run_first_row("topology=complete nodes=4 algorithm=broadcast/recursive ports=one");
    expect_contains(export_sweep(CUBE_EXPLANATION), "= 10 + 1 + 0 + 0 + 22\n");
    expect_contains(export_sweep(CUBE_EXPLANATION), "3 of the 12 directed links are used");
    run_first_row("dimension=3 algorithm=shift/simd distance=3");
    expect_contains(export_sweep(CUBE_EXPLANATION), "\n 000    000      000      101      101\n");
    run_first_row("topology=ring nodes=3 algorithm=allgather/ring-blocking send_mode=synchronous");
    expect_contains(export_sweep(CUBE_EXPLANATION), "2 waits for 0 to receive");
    expect_contains(export_sweep(CUBE_EXPLANATION), "   2  step 0            0  receive  in a cycle\n");
    assert_int_equal(last.error.status, CUBE_ERROR);
    run_first_row("dimension=2 algorithm=send/routed destination=1 links={'between':[0,1],'failed':true}");
    expect_contains(export_sweep(CUBE_EXPLANATION),
                    "Failed links\n  00-01\n  Messages that take a longer way: 1\n");
    run_first_row("dimension=1 algorithm=send/routed beta=1us bandwidth=3GB/s size=1kB");
    expect_contains(export_sweep(CUBE_EXPLANATION), "= 1 + 0.3333 + 0 + 0 + 0\n       = 1.3333 µs\n");
    run_first_row("topology=ring nodes=200 algorithm=allgather/ring");
    assert_in_range(strlen(export_sweep(CUBE_EXPLANATION)), 1, 4999);
}

RUN_TESTS(nullptr, CASE(labels_are_escaped_in_every_format), CASE(close_values_have_distinct_labels),
          CASE(a_truncated_report_parses_to_its_last_complete_row), CASE(an_explanation_decomposes_the_time))
