/* Explanations and pictures: rounds, the names of blocks, and the account of the time. */
#include "support.h"

#include <stdio.h>

static unsigned start_count;

static void count_start(const cube_plan *)
{
    start_count++;
}

static void plan_counted(cube_job *job, cube_plan *plan)
{
    cube_plan_as(job, plan, "broadcast/binomial");
    plan->start = count_start;
}

/* Both ranks add what the other holds, and then do so again. */
static void post_duplicate_sum(const cube_plan *, cube_step *step)
{
    cube_send(step, step->rank ^ 1, cube_block(step, 0));
    cube_recv_combine(step, step->rank ^ 1, cube_block(step, 0));
}

static void plan_duplicate_sum(cube_job *, cube_plan *plan)
{
    plan->step = post_duplicate_sum;
    plan->steps = 2;
}

static const cube_algorithm counted = {"broadcast/counted", "counts its runs", .plan = plan_counted};
static const cube_algorithm twice = {"allreduce/twice", "combines too often", .plan = plan_duplicate_sum};
static const cube_plugin plugin = {CUBE_ABI, nullptr, (const cube_algorithm *[]){&counted, &twice, nullptr}};

/* Asserts that the last sweep's explanation contains `part`, ignoring column padding. */
static void expect_explained(const char *part)
{
    char *text = strdup(export_sweep(CUBE_EXPLANATION));
    size_t length = 0;
    for (const char *c = text; *c; c++)
        if (*c != ' ' || (length && text[length - 1] != ' ' && text[length - 1] != '\n'))
            text[length++] = *c;
    text[length] = '\0';
    expect_contains(text, part);
    free(text);
}

TEST(rounds_follow_dependencies)
{
    run_first_row("base=3 dimension=2 algorithm=broadcast/simultaneous");
    expect_explained("\n1 00 -> 01 00 1 0 11\n00 -> 02 00 1 0 11\n00 -> 10 00 1 0 11\n00 -> 20 00 1 0 11\n2 "
                     "01 -> 11 00 1 11 22\n");
    expect_explained(
        "node start round 1 round 2\n00 00 00 00\n01 - 00 00\n02 - 00 00\n10 - 00 00\n11 - - 00\n");
    expect_explained("\n11 22 2 01 -> 11 1 10 1\n");
    expect_contains(export_sweep(CUBE_SVG), ">Round 2<");
    assert_null(strstr(export_sweep(CUBE_SVG), ">Round 3<"));
    expect_contains(export_sweep(CUBE_TRACE), "\"round\":2");
    run_first_row("topology=complete nodes=4 algorithm=broadcast/recursive");
    expect_explained("Messages, in 1 round\n");
    run_first_row("topology=complete nodes=4 algorithm=broadcast/recursive ports=one");
    expect_explained("Messages, in 3 rounds\n");
    run_first_row("topology=ring nodes=4 algorithm=allgather/ring-parity send_mode=synchronous");
    expect_explained("Messages, in 6 rounds\n");
}

TEST(blocks_are_named_by_their_nodes)
{
    run_first_row("dimension=3 algorithm=allgather/partition");
    expect_explained("\n101 101 10* 1** ***\n");
    expect_explained("* stands for every digit.");
    run_first_row("dimension=2 algorithm=transposition/partition");
    expect_explained("\n2 00 -> 10 0*→10 2 12 24\n");
    run_first_row("base=4 dimension=2 algorithm=scatter/simultaneous");
    expect_explained("00 -> 01 →[1–3]1 3 ");
    run_first_row("topology=ring nodes=6 algorithm=allgather/ring");
    expect_explained("\n1 1 0,1 0,1,5 0,1,4,5 0,1,3–5 0–5\n");
    run_first_row("dimension=2 along=1 algorithm=allreduce/partition");
    expect_explained("\n11 11 Σ*1\n");
    run_first_row("dimension=1 algorithm=allreduce/ring size=2");
    expect_explained("\n0 0 Σ0,1#0 0#1 Σ0,1\n");
    run_first_row("dimension=2 algorithm=prefix-sum/partition values=2,4,3,1");
    expect_explained("\n10 3 3 (4) 9\n");
    run_first_row("dimension=1 algorithm=allreduce/twice");
    expect_explained("\n0 0 Σ0,1 Σ0,1!\n");
}

TEST(omitted_sections_are_reported)
{
    run_first_row("dimension=7 algorithm=allgather/partition");
    expect_explained("They are left out, as there are more than 600;");
    expect_explained("are left out because there are more than 64 ranks.");
    export_sweep(CUBE_SVG);
    assert_int_equal(last.error.status, CUBE_REFUSED);
    expect_contains(last.error.message, "limit of 64 nodes");
    assert_true(run_sweep("dimension=9 algorithm=transposition/direct verify=never"));
    assert_string_equal(export_sweep(CUBE_HTML), "");
    expect_contains(last.error.message, "limit of 300000 hops");
    run_first_row("dimension=2 algorithm=broadcast/pipelined size=6000 segments=3000");
    expect_contains(export_sweep(CUBE_HTML), "No blocks are shown, because the nodes hold too many");
}

TEST(a_flow_names_its_bottleneck_link)
{
    run_first_row("topology=switch nodes=3 algorithm=gather/recursive size=100");
    expect_explained(
        "time = 2 β + 100 μ + flight + computing + waiting + sharing\n= 20 + 100 + 0 + 0 + 0 + 100\n= 220\n");
    expect_explained("1 -> 0 100 20 100 100 switch0 -> 0\n");
    expect_contains(export_sweep(CUBE_TRACE), "\"held back by\":\"switch0 -> 0\"");
}

TEST(software_costs_have_separate_terms)
{
    run_first_row(
        "topology=complete nodes=3 algorithm=broadcast/recursive overhead=2 setup=5 late={'rank':0,'by':7}");
    expect_explained("waiting + overhead + setup + late\n= 10 + 1 + 0 + 0 + 0 + 4 + 5 + 7\n= 27\n");
}

TEST(phases_report_exposed_communication)
{
    run_first_row(
        "%s",
        write_file("c.json",
                   "{\"dimension\": 1, \"size\": 90, \"setup\": 5, \"phases\": ["
                   "{\"name\": \"first\", \"work\": 20}, {\"name\": \"second\", \"work\": 30},"
                   "{\"name\": \"sum\", \"algorithm\": \"allreduce/partition\", \"after\": [\"first\"]}]}"));
    expect_explained("\nfirst work 0 20\nsecond work 20 50\nsum allreduce/partition 20 125 75\n");
    expect_explained("communicates for 105, of which no computing hides 75 (60.0% of the run)");
    expect_explained("computing + waiting + setup\n= 10 + 90 + 0 + 20 + 0 + 5\n");
    expect_contains(export_sweep(CUBE_TRACE), "\"ts\":20,\"dur\":105,\"name\":\"sum\"}");
}

/* The sum is exact in ticks; the row and the explanation round it differently. */
TEST(the_critical_path_adds_up_under_every_model)
{
    const char *phases =
        "phases=[{'work':9},{'algorithm':'allgather/bruck','times':2},{'work':50,'after':[]},{'work':7}]";
    unsigned explained_count = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        seed_generator(seed);
        const char *network = PICK("base=3 dimension=2", "topology=fat-tree shape=2x2x2",
                                   "topology=dragonfly shape=2x2x3", "topology=torus shape=3x3 down=4");
        const char *algorithm =
            PICK("algorithm=allreduce/ring gamma=1", "algorithm=alltoall/direct",
                 "algorithm=broadcast/binomial", "algorithm=pattern/uniform count=4 load=0.6",
                 "algorithm=pattern/incast", "algorithm=allgather/ring-overlap work=9", phases);
        const char *model = PICK("switching=flow", "switching=flow routing=spread",
                                 "switching=cut-through routing=valiant", "switching=store-and-forward");
        const char *software = PICK("", "overhead=3", "setup=4 flight=2", "late={'rank':1,'by':500}",
                                    "send_mode=synchronous overhead=1", "jitter=0.2");
        if (!run_sweep("%s %s %s %s size=12 seed=%u", network, algorithm, model, software, (unsigned)seed) ||
            strcmp(cube_row_text(last.rows, "status"), "ok") != 0)
            continue;
        const char *terms = strstr(export_sweep(CUBE_EXPLANATION), "\n       = ");
        const char *total = strstr(terms + 1, "\n       = ");
        double time = cube_row_number(last.rows, "time");
        if (fabs(strtod(strchr(total, '=') + 1, nullptr) - time) > 1e-4 ||
            (!strstr(software, "jitter") && memchr(terms, '-', (size_t)(total - terms))))
            fail_msg("%s takes %g, but is explained as%.100s", last.line, time, terms);
        explained_count++;
    }
    assert_in_range(explained_count, 201, 300);
}

TEST(each_export_simulates_once)
{
    static const cube_export_format formats[] = {
        CUBE_EXPLANATION, CUBE_TRACE, CUBE_DOT, CUBE_GOAL_TEXT, CUBE_SVG, CUBE_HTML, CUBE_NETWORK_SVG};
    run_first_row("dimension=2 algorithm=broadcast/counted");
    for (size_t i = 0; i < CUBE_COUNT(formats); i++) {
        start_count = 0;
        export_sweep(formats[i]);
        assert_int_equal(start_count, formats[i] != CUBE_NETWORK_SVG);
    }
}

TEST(the_first_repeat_is_explained_with_its_own_failures)
{
    run_first_row("dimension=3 algorithm=allgather/partition failed_links=2");
    char *single_run = strdup(strstr(export_sweep(CUBE_EXPLANATION), "Failed links"));
    run_first_row("dimension=3 algorithm=allgather/partition failed_links=2 repeats=4");
    assert_string_equal(strstr(export_sweep(CUBE_EXPLANATION), "Failed links"), single_run);
    free(single_run);
}

static double read_attribute(const char *element, const char *name)
{
    return strtod(strstr(element, name) + strlen(name), nullptr);
}

TEST(no_two_vertices_overlap_in_any_layout)
{
    static const char *const networks[] = {"dimension=1",
                                           "dimension=6",
                                           "base=3 dimension=3",
                                           "base=4 dimension=3",
                                           "shape=2x3x5x2",
                                           "topology=ring nodes=7",
                                           "topology=mesh shape=5",
                                           "topology=tree depth=3",
                                           "topology=switch nodes=9",
                                           "topology=fat-tree shape=4x4x4",
                                           "topology=dragonfly shape=2x4x5",
                                           "topology=product shape=4x3x2 wiring=switch+ring+switch",
                                           "base=3 dimension=2 endpoints=4",
                                           "topology=ring nodes=15 endpoints=3",
                                           "topology=graph file=g.edges",
                                           "topology=graph file=g.edges switch_names=b,c"};
    write_file("g.edges", "a b\nb c\nc d\nd a\nd e\ne f\nf g\ng e\ng h\nb i\nb j\nb k\n");
    for (size_t n = 0; n < CUBE_COUNT(networks); n++) {
        struct {
            double x, y, width, height;
        } boxes[128];
        size_t count = 0;
        run_first_row("%s algorithm=broadcast/binomial", networks[n]);
        for (const char *at = export_sweep(CUBE_NETWORK_SVG); (at = strstr(at + 1, "\"><rect ")); count++) {
            boxes[count].x = read_attribute(at, " x=\"");
            boxes[count].y = read_attribute(at, " y=\"");
            boxes[count].width = read_attribute(at, " width=\"");
            boxes[count].height = read_attribute(at, " height=\"");
        }
        assert_int_equal(count, cube_row_number(last.rows, "nodes") +
                                    fmax(0, cube_row_number(last.rows, "switches")));
        for (size_t a = 0; a < count; a++)
            for (size_t b = 0; b < a; b++)
                if (!(boxes[a].x > boxes[b].x + boxes[b].width || boxes[b].x > boxes[a].x + boxes[a].width ||
                      boxes[a].y > boxes[b].y + boxes[b].height || boxes[b].y > boxes[a].y + boxes[a].height))
                    fail_msg("%s: vertices %zu and %zu overlap", networks[n], a, b);
    }
}

RUN_TESTS(&plugin, CASE(rounds_follow_dependencies), CASE(blocks_are_named_by_their_nodes),
          CASE(omitted_sections_are_reported), CASE(a_flow_names_its_bottleneck_link),
          CASE(software_costs_have_separate_terms), CASE(phases_report_exposed_communication),
          CASE(the_critical_path_adds_up_under_every_model), CASE(each_export_simulates_once),
          CASE(the_first_repeat_is_explained_with_its_own_failures),
          CASE(no_two_vertices_overlap_in_any_layout))
