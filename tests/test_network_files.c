/* Networks from files: names, headers, switches, GraphML and ns-3 topologies. */
#include "support.h"

#define SEND "topology=graph algorithm=send/routed "

TEST(a_name_is_text)
{
    const char *const pairs[][2] = {{"1e2", "100"}, {"007", "7"}, {"4.0", "4"}, {"1.10", "1.1"}, {"a", "A"}};
    for (size_t i = 0; i < CUBE_COUNT(pairs); i++) {
        char text[64];
        snprintf(text, sizeof text, "%s x\nx y\ny %s\n", pairs[i][0], pairs[i][1]);
        write_file("g", text);
        expect_close(simulate_time(SEND "file=g root=@%s destination=@%s", pairs[i][0], pairs[i][1]), 33);
    }
    write_file("g", "2,2 2,3\n2,3 3,3\n");
    expect_close(simulate_time(SEND "file=g"), 22);
    expect_text(last.rows, "nodes", "3");
}

TEST(a_header_is_detected_or_required)
{
    write_file("g", "# a b mu beta\n# measured in spring\n0 1 2 50\n");
    expect_close(simulate_time(SEND "file=g size=10"), 70);
    write_file("g", "# edges go from left to right\n# two nodes, then beta and mu\n0 1 50 2\n");
    expect_close(simulate_time(SEND "file=g size=10"), 70);
    write_file("g", "source,target,latency (us),bandwidth\nx,y,3,2GB/s\n");
    expect_close(simulate_time(SEND "file=g size=4kB"), 5e-6);
    write_file("g", "from to beta mu\n0 1 2 3\n1 2 3 0\n2 3 0 1\n3 0 1 2\n");
    expect_close(simulate_time(SEND "file=g destination=@1"), 5);
    const char *const refused[][2] = {
        {"1 2 3 4\n2 3 4 1\n3 4 1 2\n4 1 2 3\n", "adjacency list"},
        {"# columns: from to mu beta\n0 1 2 50\n", "comment on line 1"},
        {"# a b mu beta\n# a b beta mu\n0 1 2 50\n", "could be the header"},
        {"0,1 10\n1,2 10\n", "one separator"},
        {"from;to;beta;mu\n0;1;1.500;2\n", "thousands"},
    };
    for (size_t i = 0; i < CUBE_COUNT(refused); i++)
        expect_refusal(refused[i][1], SEND "file=%s", write_file("g", refused[i][0]));
}

TEST(switch_names_take_vertices_out_of_the_numbering)
{
    write_file("g", "top 30\ntop edge1\nedge1 20\nedge1 100\n");
    const cube_row *row = run_first_row(SEND "file=g switch_names=top,edge* root=0 destination=1 size=5");
    expect_close(cube_row_number(row, "time"), 3 * 10 + 5); /* from 20 to 30, as one flow */
    expect_text(row, "nodes", "3");
    expect_text(row, "switches", "2");
    expect_text(row, "switch_ports", "3");
    assert_true(run_sweep(SEND "file=g switch_names=[[\"top\"],[\"top\",\"edge1\"]]"));
    expect_text(&last.rows[0], "nodes", "4");
    expect_text(&last.rows[1], "nodes", "3");
    expect_refusal("'core*' names no vertex", SEND "file=g switch_names=top,core*");
    expect_refusal("no nodes", SEND "file=g switch_names=*");
}

TEST(ns3_topologies_give_switches_and_costs)
{
    write_file("t.txt", "3 1 3\r\n0\r\n1 0 8Gbps 0.001ms 0\r\n0 1 8Gbps 1000ns 0\r\n0 2 32Gbps 2us 0\r\n\r\n"
                        "First line: total node #, switch node #, link #\r\n");
    expect_close(simulate_time(SEND "file=t.txt size=8kB"), 3e-6 + 4e-6); /* the two slow cables add up */
    expect_text(last.rows, "cables", "2");
    write_file("simai", "5 2 1 2 2 H100\n2 3 4\n0 2 80Gbps 1us 0\n1 2 80Gbps 1us 0\n");
    expect_close(simulate_time(SEND "file=simai size=10kB"), 3e-6);
    expect_text(last.rows, "switches", "1");
    const char *const refused[][2] = {
        {"3 1 3\n2\n0 2 1Gbps 1us 0\n1 2 1Gbps 1us 0\n", "counts 3 cables"},
        {"4 1 2\n2\n0 2 1Gbps 1us 0\n1 2 1Gbps 1us 0\n", "counts 4 vertices"},
        {"3 2 2\n2\n0 2 1Gbps 1us 0\n1 2 1Gbps 1us 0\n", "2 different switches"},
        {"3 1 2\n2\n0 2 1Gbps 1us 0\n1 3 1Gbps 1us 0\n", "t.txt:4: '3'"},
    };
    for (size_t i = 0; i < CUBE_COUNT(refused); i++)
        expect_refusal(refused[i][1], SEND "size=1B file=%s", write_file("t.txt", refused[i][0]));
}

TEST(ns3_variants_are_read_as_ns3_reads_them)
{
    const char *const variants[] = {
        "3 1 1 2\n0\n1 0 4000000000 2us 0\n2 0 4e9 0.000001 0\n",
        "# a comment\n3 1 2\n0\n1 0 4000000000.0 2us 0\n2 0 4Gbps 1us 0\n",
        "3 1 2\n0\n1 0 4Gbps 2us 0\n2 0 4Gbps 1us 0\n2 0 4Gbps 1us 0\n9 0 4Gbps 1us 0\n",
    };
    for (size_t i = 0; i < CUBE_COUNT(variants); i++)
        expect_close(simulate_time(SEND "size=5kB file=%s", write_file("t.txt", variants[i])), 3e-6 + 10e-6);
    /* Four numbers on the first line may also be an edge. */
    write_file("g", "3 1 1 2\n# 5 Gbps\n1 0 4 1\n");
    expect_close(simulate_time(SEND "file=g size=3"), 7 + 7);
}

TEST(ns3_hosts_forward_only_where_switches_cannot)
{
    /* Host 1 joins switches 3 and 4, and so does the longer path 3 5 6 4. */
    write_file("t.txt", "7 4 7\n3 4 5 6\n0 3 8Gbps 1us 0\n1 3 8Gbps 1us 0\n1 4 8Gbps 1us 0\n2 4 8Gbps 1us 0\n"
                        "3 5 8Gbps 1us 0\n5 6 8Gbps 1us 0\n6 4 8Gbps 1us 0\n");
    const char *const routings[] = {"", "routing=fixed", "routing=hash", "switching=cut-through"};
    for (size_t i = 0; i < CUBE_COUNT(routings); i++) {
        expect_close(simulate_time(SEND "file=t.txt size=2kB %s", routings[i]), 5e-6 + 2e-6);
        expect_text(last.rows, "hops", "5");
        expect_close(simulate_time(SEND "file=t.txt size=2kB down=@5 %s", routings[i]), 4e-6 + 2e-6);
    }
    /* Rank 1 can still relay, so the bound must allow for it. */
    expect_close(simulate_time("topology=graph file=t.txt size=0B algorithm=broadcast/spanning-tree"), 5e-6);
    expect_close(cube_row_number(last.rows, "lower_bound"), 4e-6);
    run_first_row("topology=graph file=t.txt size=1MB algorithm=*/synthesized");
    for (size_t i = 0; i < last.count; i++)
        expect_verified(&last.rows[i]);
}

TEST(a_simai_file_gives_the_servers)
{
    const char *cables =
        "4 5 6 7\n0 4 160Gbps 0us 0\n1 4 160Gbps 0us 0\n2 5 160Gbps 0us 0\n3 5 160Gbps 0us 0\n"
        "0 6 8Gbps 0us 0\n2 6 8Gbps 0us 0\n1 7 8Gbps 0us 0\n3 7 8Gbps 0us 0\n";
    char text[256];
    snprintf(text, sizeof text, "8 2 2 2 8 4090\n%s", cables);
    const char *allreduce = "algorithm=allreduce/rail-rings size=8MB";
    double expected = simulate_time("topology=product shape=2x2 routing=spread beta=0us bandwidth=8Gb/s %s "
                                    "links=[{\"dimension\":0,\"bandwidth\":\"160Gb/s\"}]",
                                    allreduce);
    expect_close(simulate_time("topology=graph %s file=%s", allreduce, write_file("t.txt", text)), expected);
}

TEST(default_routes_divide_by_bandwidth)
{
    write_file("g", "from to mu\na x 1\nx b 1\na y 4\ny b 2\n");
    expect_close(simulate_time(SEND "file=g root=@a destination=@b beta=0 size=100 switching=flow"), 80);
    /* Four senders on one side of two parallel paths: the lowest neighbour would take them all. */
    write_file("g", "0 l\n1 l\n2 l\n3 l\n4 r\n5 r\n6 r\n7 r\nl p\nl q\np r\nq r\n");
    const char *all = "topology=graph file=g ranks=8 algorithm=transposition/direct beta=0 size=10";
    double fixed = simulate_time("%s routing=fixed", all);
    double hashed = simulate_time("%s routing=hash", all);
    assert_in_range(hashed, 80, fixed - 1);
    expect_close(simulate_time("%s", all), hashed);
}

static const char *write_graphml(const char *keys, const char *graph)
{
    char text[1024];
    snprintf(text, sizeof text,
             "<?xml version='1.0'?>\n<graphml>%s<graph edgedefault='undirected'>%s</graph></graphml>", keys,
             graph);
    return write_file("g.graphml", text);
}

#define THREE "<node id='a'/><node id='b'/><node id='c'/><edge source='a' target='b'/>"

TEST(graphml_gives_names_and_costs)
{
    expect_close(
        simulate_time(
            SEND "root=@a destination=@c size=2kB file=%s",
            write_graphml(
                "<key id='w' for='edge' attr.name='weight'/>"
                "<key id='l' for='edge' attr.name='latency_us'><default>3</default></key>"
                "<key id='r' for='edge' attr.name='bandwidth (GB/s)'><default>1</default></key>",
                THREE "<edge source='c' target='b'><data key='w'>9</data><data key='r'> 2 </data></edge>")),
        3e-6 + 2e-6 + 3e-6 + 1e-6);
    expect_close(
        simulate_time(
            SEND "switch_names=hub root=@x destination=@y file=%s",
            write_graphml(
                "<key id='v' for='node' attr.name='name'/>",
                "<node id='n0'><data key='v'>hub</data></node><node id='n1'><data key='v'>x</data></node>"
                "<node id='n2'><data key='v'>y</data></node>"
                "<edge source='n0' target='n1'/><edge source='n2' target='n0'/>")),
        21);
    const char *const refused[][3] = {
        {"", THREE, "cannot reach"},
        {"", THREE "<edge source='c' target='d'/>", "no <node> has this id"},
        {"", THREE "<node id='e'><graph/></node>", "only one graph"},
        {"", THREE "<edge", "malformed XML"},
        {"<key id='r' attr.name='bandwidth'/>",
         THREE "<edge source='b' target='c'><data key='r'>10</data></edge>", "needs a unit"},
    };
    for (size_t i = 0; i < CUBE_COUNT(refused); i++)
        expect_refusal(refused[i][2], SEND "file=%s", write_graphml(refused[i][0], refused[i][1]));
    expect_refusal("not GraphML", SEND "file=%s", write_file("platform.xml", "<platform/>"));
}

#define RATE_KEY "<key id='r' for='edge' attr.name='bandwidth'><default> </default></key>"
#define TWO "<node id='a'/><node id='b'/>"
#define RATED(from, to, rate) "<edge source='" from "' target='" to "'><data key='r'>" rate "</data></edge>"
#define ARC(from, to) "<edge directed='true' source='" from "' target='" to "'/>"

TEST(graphml_may_have_prefixes_and_empty_values)
{
    write_file(
        "g.graphml",
        "<n:graphml xmlns:n='urn:graphml' xmlns:y='urn:drawing'><n:key id='m' attr.name='mu'/><n:key id='s'/>"
        "<n:graph><n:node id='a'><n:data key='s'><y:graph><y:node/></y:graph></n:data></n:node><n:node "
        "id='b'/>"
        "<n:edge source='a' target='b'><n:data key='m'>7</n:data></n:edge></n:graph></n:graphml>");
    expect_close(simulate_time(SEND "file=g.graphml size=3"), 10 + 21);
    expect_close(simulate_time(SEND "size=3 file=%s", write_graphml(RATE_KEY, TWO RATED("a", "b", ""))),
                 10 + 3);
    expect_refusal("plain text", SEND "file=%s",
                   write_graphml(RATE_KEY, TWO RATED("a", "b", "<v>1GB/s</v>")));
    expect_refusal("'link_bandwidth': this attribute looks like a cost", SEND "file=%s",
                   write_graphml("<key id='r' attr.name='link_bandwidth'/>", TWO RATED("a", "b", "40")));
}

TEST(parallel_graphml_edges_are_parallel_cables)
{
    const char *edge = "<edge source='a' target='b'/>";
    char three_edges[256];
    snprintf(three_edges, sizeof three_edges, TWO "%s%s%s", edge, edge, edge);
    expect_close(simulate_time(SEND "size=60 file=%s", write_graphml("", three_edges)), 10 + 20);
    expect_close(
        simulate_time(SEND "size=7kB beta=0us file=%s",
                      write_graphml(RATE_KEY, TWO RATED("a", "b", "1GB/s") RATED("b", "a", "2.5GB/s"))),
        2e-6);
    expect_close(
        simulate_time(SEND "size=10 file=%s", write_graphml("<key id='r' attr.name='mu'/>",
                                                            TWO RATED("a", "b", "3") RATED("a", "b", "6"))),
        10 + 20);
    expect_refusal("one has a cost that the other lacks", SEND "file=%s",
                   write_graphml(RATE_KEY, TWO RATED("a", "b", "1GB/s") RATED("a", "b", "")));
}

TEST(one_way_edges_are_refused_only_in_a_strongly_connected_graph)
{
    expect_close(simulate_time(SEND "size=60 file=%s", write_graphml("", TWO ARC("a", "b") ARC("b", "a"))),
                 10 + 60);
    expect_close(
        simulate_time(SEND "size=60 file=%s", write_graphml("", TWO ARC("a", "b") ARC("b", "a") ARC("a", "b")
                                                                    ARC("b", "a") ARC("a", "a"))),
        10 + 30);
    expect_close(simulate_time(SEND "file=%s", write_graphml("", TWO "<node id='c'/>" ARC("a", "b")
                                                                     ARC("c", "b") ARC("c", "a"))),
                 11);
    expect_refusal("is one-way", SEND "file=%s", write_graphml("", THREE ARC("b", "c") ARC("c", "a")));
    write_file("g.graphml", "<graphml>" RATE_KEY "<graph edgedefault='directed'>" TWO RATED("a", "b", "1GB/s")
                                RATED("b", "a", "2GB/s") "</graph></graphml>");
    expect_refusal("other costs than its opposite", SEND "file=g.graphml");
}

TEST(content_from_other_files_is_refused)
{
    write_file("part.xml", "<edge source='b' target='c'/>");
    const char *const doctypes[] = {"[<!ENTITY part SYSTEM 'part.xml'>]", "SYSTEM 'graphml.dtd'"};
    char text[256];
    for (size_t i = 0; i < CUBE_COUNT(doctypes); i++) {
        snprintf(text, sizeof text, "<!DOCTYPE graphml %s><graphml><graph>" THREE "&part;</graph></graphml>",
                 doctypes[i]);
        expect_refusal("the entity 'part'", SEND "file=%s", write_file("g.graphml", text));
    }
    expect_refusal("another file", SEND "file=%s", write_graphml("", THREE "<xi:include href='part.xml'/>"));
    write_file("g.graphml",
               "<!DOCTYPE graphml SYSTEM 'graphml.dtd' [<!ENTITY part \"<edge source='b' target='c'/>\">]>"
               "<graphml><graph>" THREE "&part;</graph></graphml>");
    expect_close(simulate_time(SEND "file=g.graphml"), 22);
}

TEST(other_formats_are_refused_by_name)
{
    const char *const cases[][2] = {
        {"a.gml", "read_gml"}, {"a.DOT", "gvpr"}, {"a.yml", "wiring="}, {"a.0.et", "Chakra"}};
    for (size_t i = 0; i < CUBE_COUNT(cases); i++)
        expect_refusal(cases[i][1], SEND "file=%s", write_file(cases[i][0], "0 1\n"));
}

RUN_TESTS(nullptr, CASE(a_name_is_text), CASE(a_header_is_detected_or_required),
          CASE(switch_names_take_vertices_out_of_the_numbering), CASE(ns3_topologies_give_switches_and_costs),
          CASE(graphml_gives_names_and_costs), CASE(ns3_variants_are_read_as_ns3_reads_them),
          CASE(ns3_hosts_forward_only_where_switches_cannot), CASE(a_simai_file_gives_the_servers),
          CASE(default_routes_divide_by_bandwidth), CASE(graphml_may_have_prefixes_and_empty_values),
          CASE(parallel_graphml_edges_are_parallel_cables),
          CASE(one_way_edges_are_refused_only_in_a_strongly_connected_graph),
          CASE(content_from_other_files_is_refused), CASE(other_formats_are_refused_by_name))
