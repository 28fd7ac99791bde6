/* Edge lists, GOAL and MSCCL files. */
#include "support.h"

static const char *const send_across_path = "topology=graph file=g.edges algorithm=send/routed";

TEST(an_edge_list_means_the_same_however_it_is_saved)
{
    const char *const paths[] = {
        "0 1\n1 2\n",
        "\xEF\xBB\xBF# a path\r\nsource,target\r\n\r\n1,2\r\n2,1\r\n2, 3",
        "a;b\n\"b\";\"c d\" # named\n",
        "30\t20 {}\n10\t20 {}\n20 20 {}\n",
        "u v\n0.0 1.0\n1.0 2.0\n",
        "% directed\n0 1# first\n// second\n1 2 # 1,5 {x}\n,,\n",
        "sep=,\nOur rack, second row\n\nfrom,to\na,b\nb,c\n",
        "from,to\nGPU #1,switch\xC2\xA0\nswitch,GPU #2\n",
        "\tsource\ttarget\tnote\tWeight\n0\tNew York\tBoston\t\t1\n1\tBoston\tRome\tnew\t1.0\n",
        "from\tto\n0\t\t1\n  1 2\n",
        "# links with mu doubled\n0 1\n1 2\n",
        "gpu#0 gpu#1\ngpu#1 gpu#2\n",
        "node1 node2\nnode2 node3\n",
        "sw1 sw2\n7 7 {}\nsw2 7\n",
        ",target,note,source\n0,GPU 1,the first,GPU 0\n1,GPU 2,,GPU 1\n",
    };
    for (size_t i = 0; i < CUBE_COUNT(paths); i++) {
        write_file("g.edges", paths[i]);
        expect_close(simulate_time("%s", send_across_path), 22);
        expect_text(last.rows, "nodes", "3");
        expect_text(last.rows, "diameter", "2");
    }
    write_file("g.edges", "0 1 2 3\n1 2\n");
    expect_close(simulate_time("%s size=2", send_across_path), 2 + 6 + 12);
    write_file("g.edges", "from,to,mu,beta\n0,1,3,2\n1,2,1,10\n");
    expect_close(simulate_time("%s size=2", send_across_path), 2 + 6 + 12);
    write_file("g.edges", "# a path\n# from to mu beta\n0 1 3 2\n1 2 1 10\n");
    expect_close(simulate_time("%s size=2", send_across_path), 2 + 6 + 12);
    write_file("g.edges", "u,v,beta_us,mu (ns/B)\n0,1,2,1\n1,2,1,2\n");
    expect_close(simulate_time("%s size=1kB", send_across_path), 3e-6 + 3e-6);
    write_file("g.edges", "0 1 2 us 1 GB/s\n1 2 1us 2ns\n");
    expect_close(simulate_time("%s size=1kB", send_across_path), 3e-6 + 3e-6);
    write_file("g.edges", "Beta (us);From;To;Bandwidth [GB/s]\n2;0;1;1\n1000 ns;1;2;0.5\n");
    expect_close(simulate_time("%s size=1kB", send_across_path), 3e-6 + 3e-6);
}

TEST(a_bad_edge_list_is_refused_by_line_and_word)
{
    const char *const cases[][2] = {
        {"0 1\n2\n", "g.edges:2: '2'"},
        {"0 1 5\n", "one number could be"},
        {"from,to,beta,mu\n0,1,,2\n", "is missing"},
        {"0,1,#REF!,2\n", "'#REF!'"},
        {"0,1\n#N/A,1\n", "g.edges:2: '#N/A'"},
        {"0,1\n1,,2\n", "needs two nodes"},
        {"4 3\n0 1\n1 2\n2 3\n", "numbers of nodes and edges"},
        {"(0, 1)\n(1, 2)\n", "no brackets"},
        {"0: 1\n1: 2\n", "colon"},
        {"# source target latency bandwidth\n0 1 1 50\n", "needs a unit"},
        {"New York,Boston\n", "needs quotes"},
        {"a b\nc d\n", "cannot reach"},
        {"node1 node2\nnode3 node4\n", "cannot reach"},
        {"0;1;0,5;2\n", "comma"},
        {"0 1 2 x\n", "g.edges:1: 'x'"},
        {"0 1\n7 9\n", "node 0 cannot reach node 7"},
        {"0 1 1 1\n1 0 1 2\n", "other costs on line 1"},
        {"# none\n", "no edges"},
        {"# none\nsource,target\n", "no edges"},
        {"0 1 {'weight': 2}\n", "attributes"},
        {"0 -1\n", "whole number"},
        {"from to weight\n0 1 2\n", "'weight'"},
        {"0 1 1us 2\n1 2\n", "unit"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        write_file("g.edges", cases[i][0]);
        expect_refusal(cases[i][1], "%s", send_across_path);
    }
}

TEST(searched_routes_are_shortest)
{
    /* A 5 x 4 torus as a file must take the hops that the built-in one does, by searches and then
     * by tables. */
    char edges[512] = "";
    for (unsigned node = 0; node < 20; node++)
        snprintf(edges + strlen(edges), 32, "%u %u\n%u %u\n", node, node / 5 * 5 + (node + 1) % 5, node,
                 (node + 5) % 20);
    const cube_row *row = run_first_row("topology=graph file=%s algorithm=alltoall/direct size=1000",
                                        write_file("g.edges", edges));
    expect_text(row, "hops", "880"); /* 20 x (4 x 6 + 5 x 4) */
    expect_text(row, "diameter", "4");
    expect_text(row, "lower_bound", "12000"); /* 8 x 12 blocks cross 8 links */
}

TEST(a_graph_of_many_nodes_is_surveyed_in_full)
{
    char edges[4096] = "";
    for (unsigned node = 0; node < 300; node++)
        snprintf(edges + strlen(edges), 32, "%u %u\n", node, (node + 1) % 300);
    const cube_row *row =
        run_first_row("topology=graph file=%s algorithm=alltoall/bruck size=1000 verify=never",
                      write_file("g.edges", edges));
    expect_text(row, "diameter", "150");
    expect_text(row, "lower_bound", "11250000"); /* 300 x 150 x 150 hops over 600 links */
}

static double time_goal_schedule(const char *text, const char *keys)
{
    return simulate_time("schedule=%s %s", write_file("s.goal", text), keys);
}

TEST(goal_follows_its_dependencies)
{
    expect_close(
        time_goal_schedule("num_ranks 2\r\n/* c */ rank 0{\r\n a: calc 5 // x\r\n b: send 8 b to 1 tag 3 nic "
                           "0\r\n b requires a}\r\nrank 1 { recv 1b from -1 tag -1 }",
                           ""),
        5 + 18);
    expect_text(last.rows, "verified", "no");
    expect_close(time_goal_schedule("num_ranks 3 rank 1 { calc 5 calc 7 } rank 0 { }", ""), 12);
    expect_close(time_goal_schedule("num_ranks 1 rank 0 { calc 5 calc 7 cpu 1 }", ""), 7);
    expect_close(
        time_goal_schedule("num_ranks 1 rank 0 { calc 5 b: calc 7 c: calc 9 cpu 1 c irequires b }", ""),
        5 + 9);
    expect_close(time_goal_schedule("num_ranks 1 rank 0 { calc 1500 }", "beta=1us mu=1ns"), 1.5e-6);
    expect_text(run_first_row("schedule=%s beta=1us mu=1ns",
                              write_file("s.goal", "num_ranks 1 rank 0 { calc 1e6 calc 0.000001 }")),
                "time", "0.001000000000001");
    /* Both sends become ready at 5, and the long one is first in the file: the short one arrives at 5 + 110
     * + 11. */
    expect_close(time_goal_schedule(
                     "num_ranks 2 rank 0 { x: send 100b to 1 tag 1 y: send 1b to 1 tag 2 p: calc 5 q: calc 5 "
                     "cpu 1 x requires q y requires p }"
                     "rank 1 { recv 1b from 0 tag 1 r: recv 1b from 0 tag 2 w: calc 1000 w requires r }",
                     ""),
                 1126);
    /* Messages with the same dependencies share a step; x differs from its neighbours, and y waits for it
     * alone. */
    expect_close(
        time_goal_schedule(
            "num_ranks 2 rank 0 { a: calc 5 s: send 1b to 1 r: recv 1b from 1 x: recv 1b from 1 tag 1 "
            "y: calc 100 z: calc 1 cpu 1 s requires a r requires a x requires a y requires x "
            "z requires s z requires r }"
            "rank 1 { send 1b to 0 tag 1 send 50b to 0 recv 1b from 0 }",
            ""),
        11 + 100);
    expect_close(time_goal_schedule("num_ranks 1 rank 0 { calc 1 cpu: calc 2 cpu 1.0 nic : calc 4 cpu 01 "
                                    "cpu requires a_long_label a_long_label: calc 8 cpu 2 }",
                                    ""),
                 8 + 2);
}

TEST(bad_goal_is_refused_or_reported)
{
    const char *const cases[][2] = {
        {"num_ranks 2\nrank 0 {\nput 8b to 1\n}", "s.goal:3: 'put'"},
        {"num_ranks 2 rank 0 { send 8b to 1 colour 3 }", "'colour'"},
        {"num_ranks 2 rank 0 { send 8b to 2 }", "out of range"},
        {"num_ranks 2 rank 0 { a: calc 1 a requires z }", "'z'"},
        {"num_ranks 1 rank 0 { a: calc 1 b: calc 1\n a requires b b irequires a }", "dependency cycle"},
        {"num_ranks 1 rank 0 { a: calc 1 a: calc 2 }", "defined twice"},
        {"num_ranks 1 rank 0 { } rank 0 { }", "a block already"},
        {"num_ranks 1 rank 0 { calc 1", "ends too soon"},
        {"num_ranks 1 rank 0 { calc -1 }", "'-1'"},
        {"", "num_ranks"},
        {"num_ranks 1 /* x", "never ends"},
        {"num_ranks 1\rrank 0 {\ra: calc 1\ra needs a }", "s.goal:4: 'needs'"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++)
        expect_refusal(cases[i][1], "schedule=%s", write_file("s.goal", cases[i][0]));
    expect_text(run_first_row("schedule=%s", write_file("s.goal", "num_ranks 2 rank 0 { send 1b to 1 }")),
                "status", "error");
    expect_text(run_first_row(
                    "schedule=%s",
                    write_file("s.goal", "num_ranks 2 rank 0 { recv 1b from 1 } rank 1 { recv 1b from 0 }")),
                "note", "0 waits for 1 to send, 1 waits for 0 to send");
    expect_text(run_first_row("schedule=s.goal topology=hypercube"), "dimension", "1");
    expect_refusal("2 ranks", "schedule=s.goal nodes=1");
}

/* Two GPUs with the same steps, in which M is the GPU's own number and P its peer's. */
static const char *write_two_gpu_schedule(const char *algo, const char *blocks)
{
    char text[4096];
    char *end = text + sprintf(text, "<!-- test -->\n<algo ngpus='2' %s>\n", algo);
    for (int gpu = 0; gpu < 2; gpu++) {
        end += sprintf(end, "<gpu id='%d' s_chunks='1'><copy/>\n", gpu);
        for (const char *c = blocks; *c; c++)
            *end++ = (char)(*c == 'M' ? '0' + gpu : *c == 'P' ? '1' - gpu : *c);
        end += sprintf(end, "</gpu>\n");
    }
    sprintf(end, "</algo>\n");
    return write_file("s.xml", text);
}

#define BLOCK(id, steps) "<tb id='" #id "' send='P' recv='P' chan='" #id "'>" steps "</tb>"
#define STEP(s, type, from, from_offset, to, to_offset, attributes)                                          \
    "<step s='" #s "' type='" #type "' srcbuf='" #from "' srcoff='" #from_offset "' dstbuf='" #to            \
    "' dstoff='" #to_offset "' cnt='1' " attributes "/>"

TEST(msccl_is_checked_as_its_collective)
{
    const char *const valid_schedules[][2] = {
        {"coll='allgather' nchunksperloop='2' inplace='1'",
         BLOCK(0, STEP(0, s, i, 0, x, -1, "") STEP(1, r, x, -1, o, P, ""))},
        {"coll='alltoall' nchunksperloop='2'",
         BLOCK(0, STEP(0, s, i, P, o, 0, "") STEP(1, r, i, 0, o, P, "") STEP(2, cpy, i, M, o, M, ""))},
        {"coll='reduce_scatter' nchunksperloop='2'",
         BLOCK(0, STEP(0, s, i, P, o, 0, "") STEP(1, rrc, i, M, o, 0, ""))},
        {"coll='allreduce' nchunksperloop='1' inplace='1'",
         BLOCK(0, STEP(0, re, s, 0, i, 0, "depid='1' deps='1'"))
             BLOCK(1, STEP(0, s, i, 0, i, 0, "") STEP(1, r, i, 0, s, 0, ""))},
    };
    for (size_t i = 0; i < CUBE_COUNT(valid_schedules); i++) {
        expect_close(simulate_time("schedule=%s size=6",
                                   write_two_gpu_schedule(valid_schedules[i][0], valid_schedules[i][1])),
                     16);
        expect_verified(last.rows);
    }
    const char *allreduce = "coll='allreduce' nchunksperloop='2' inplace='1'";
    write_two_gpu_schedule(allreduce, BLOCK(0, STEP(0, s, i, M, i, 0, "") STEP(1, rrcs, i, P, i, P, "")
                                                   STEP(2, r, i, 0, i, M, "")));
    expect_close(simulate_time("schedule=s.xml size=6 gamma=1"), 13 + 3 + 13);
    expect_verified(last.rows);
    expect_contains(cube_row_text(run_first_row("schedule=s.xml size=5"), "note"), "rounded up to 6");
    write_two_gpu_schedule(allreduce, BLOCK(0, STEP(0, s, i, M, i, 0, "") STEP(1, rrs, i, P, i, P, "")
                                                   STEP(2, r, i, 0, i, M, "")));
    expect_text(run_first_row("schedule=s.xml size=6"), "note", "GPU 0, chunk 1: lacks GPU 1's contribution");
    write_two_gpu_schedule("coll='custom' nchunksperloop='1'",
                           BLOCK(0, STEP(0, s, i, 0, i, 0, "") STEP(1, r, i, 0, o, 0, "")));
    expect_text(run_first_row("schedule=s.xml"), "verified", "no");
}

TEST(bad_msccl_is_refused_by_line_and_word)
{
    const char *const cases[][2] = {
        {BLOCK(0, STEP(0, put, i, 0, i, 0, "")), "s.xml:4: type='put'"},
        {BLOCK(0, STEP(0, cpy, i, 5, o, 0, "")), "chunk 5 is out of range"},
        {BLOCK(0, STEP(0, nop, i, 0, i, 0, "depid='4' deps='0'")), "no such step"},
        {BLOCK(0, STEP(0, s, q, 0, i, 0, "")), "srcbuf='q'"},
        {"<tb id='0' send='7'/>", "send='7'"},
        {"<tb id='1'/><tb id='1'/>", "defined twice"},
        {"<step/>", "does not belong"},
        {"<tb id='0'>", "malformed XML"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++)
        expect_refusal(cases[i][1], "schedule=%s",
                       write_two_gpu_schedule("coll='allreduce' nchunksperloop='1'", cases[i][0]));
    expect_refusal("coll='sort'", "schedule=%s",
                   write_two_gpu_schedule("coll='sort' nchunksperloop='1'", ""));
}

RUN_TESTS(nullptr, CASE(an_edge_list_means_the_same_however_it_is_saved),
          CASE(a_bad_edge_list_is_refused_by_line_and_word), CASE(searched_routes_are_shortest),
          CASE(a_graph_of_many_nodes_is_surveyed_in_full), CASE(goal_follows_its_dependencies),
          CASE(bad_goal_is_refused_or_reported), CASE(msccl_is_checked_as_its_collective),
          CASE(bad_msccl_is_refused_by_line_and_word))
