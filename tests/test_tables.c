/* Delimited text: quoting, comments, unknown columns and timestamps, in edge lists and tables of flows. */
#include "support.h"

#define FLOWS "topology=complete nodes=3 algorithm=pattern/file flows=flows.csv "
#define TIMED_FLOWS FLOWS "beta=1us bandwidth=3GB/s"
#define EDGES "topology=graph file=edges.csv algorithm=send/routed "

TEST(quoted_cells_and_number_signs_are_text)
{
    const char *const tables[] = {
        "from,to,note,size\n0,1,\"a \"\"b\"\", c\",5\n0,1,,7\n",
        "from,to,note,size\r\n0,1,\"two\r\n# lines\r\n\",5\r\n0,1,x,7",
        "from\tto\tnote\tsize\n0\t1\t\"two\nlines\"\t5\n0\t1\t\t7\n",
        "from to note size\n0 1 \"a \"\"b\"\" #c\" 5\n0\t1  \"\" 7 # comment\n",
        "\"first\nremark\";from;to;size\n\"x;\ny\";0;1;5\n19\" rack;0;1;7\n",
        "id,from,to,size\n#1,0,1,5\n#2 was slow\n# 3,0,1,100\n#4,0,1,7\n",
        "id,from,to,size\n1,0,1,5\n#2,0,1,100\n3,0,1,7\n",
        "from,to,size\n0,1,5\n#0,1,100\n0,1,7 # the last, and \"largest\n",
        "from,to,note,size\n0,1,#1,5\n0,1,C# port,7\n",
        "```csv\nfrom,to,size\n0,1,5\n0,1,7\n```\n",
        "run #,from,to,size,start\n1,0,1,5,0\n2,0,1,7,0\n",
        "\"Our flows\nfrom,to,size\n0,1,5\n0,1,7\n",
    };
    for (size_t i = 0; i < CUBE_COUNT(tables); i++) {
        write_file("flows.csv", tables[i]);
        expect_close(simulate_time(FLOWS), (10 + 5) + (10 + 7));
    }
    write_file("edges.csv", "from,to\n\"a \"\"1\"\"\",#2\n#2,\"c\nd\"\n");
    expect_close(simulate_time(EDGES), 22);
    expect_text(last.rows, "nodes", "3");
    write_file("edges.csv", "from,to\na,rack 1\nrack\u00A01,c\n");
    expect_close(simulate_time(EDGES), 22);
}

TEST(malformed_quotes_are_refused_by_line)
{
    const char *const cases[][2] = {
        {"from,to,size,note\n0,1,5,\"open\n0,1,7,x\n", "flows.csv:2: a quoted cell has no closing quote"},
        {"from,to,size,note\n0,1,5,\"open\n0,1,7,\"x\"\n", "flows.csv:2: text follows"},
        {"from,to,size,note\r\n0,1,5,\"a\r\nb\rc\"\r\n0,1,x\r\n", "flows.csv:5: 'x'"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        write_file("flows.csv", cases[i][0]);
        expect_refusal(cases[i][1], FLOWS);
    }
}

TEST(unknown_columns_are_ignored_only_where_that_is_safe)
{
    const char *const ignored[] = {
        ",from,to,size\n0,0,1,5\n",
        "Unnamed: 0,flow id,from,to,size,Remarks\n0,17,0,1,5,3\n",
        "from,to,size,group\n0,1,5,B\n2,2,1,C\n",
        "from,to,size,site,outcome\n0,1,5,north,2 retries\n",
        "from,to,size,start,priority\n0,1,5,0,3\n",
    };
    for (size_t i = 0; i < CUBE_COUNT(ignored); i++) {
        write_file("flows.csv", ignored[i]);
        expect_close(simulate_time(FLOWS), 15);
    }
    const char *const refused[][2] = {
        {"from,to,size,strat\n0,1,5,2\n",
         "'strat': column 4 is unknown, and its heading is close to 'start'"},
        {"from,to,size,start,sizes\n0,1,5,0,2\n", "close to 'size'"},
        {"form,to,size\n0,1,5\n", "'form'"},
        {"from,to,size,start,scale\n0,1,5,0,KiB\n0,2,1,0,mb\n",
         "'scale': column 5 is unknown, and it holds units"},
        {"from,to,size,start,delay\n0,1,5,0,2us\n", "'delay'"},
        {"from,to,size,arrival\n0,1,5,2\n0,1,5,n/a\n0,1,5,4\n", "flows.csv:1: 'arrival'"},
        {"from,to,,size\n0,1,2,5\n", "column 3"},
    };
    for (size_t i = 0; i < CUBE_COUNT(refused); i++) {
        write_file("flows.csv", refused[i][0]);
        expect_refusal(refused[i][1], FLOWS);
    }
    write_file("edges.csv", "from,to,bandwith\na,b,fast\n");
    expect_refusal("close to 'bandwidth'", EDGES);
    write_file("edges.csv", "from,to,beta,mu,unit\na,b,2,1,us\n");
    expect_refusal("holds units", EDGES);
}

TEST(gbps_in_a_heading_is_gigabits_a_second)
{
    const char *const headings[] = {"bandwidth_gbps", "BANDWIDTH_GBPS", "bandwidth (gbps)", "Bandwidth Gbps"};
    for (size_t i = 0; i < CUBE_COUNT(headings); i++) {
        char text[64];
        snprintf(text, sizeof text, "from,to,%s\na,b,16\n", headings[i]);
        write_file("edges.csv", text);
        expect_close(simulate_time(EDGES "beta=0us size=4kB"), 2e-6);
    }
    write_file("edges.csv", "from,to,bandwidth_GBps\na,b,16\n");
    expect_close(simulate_time(EDGES "beta=0us size=4kB"), 0.25e-6);
}

TEST(timestamps_count_from_the_earliest_start)
{
    /* The second row is the earliest. The first starts 7.001 µs later, and takes 1 + 2 µs. */
    const char *const tables[] = {
        "from,to,size,start (us)\n0,1,6000,7.001\n2,1,3000,0\n",
        "from,to,size,start (s)\n0,1,6000,1800000000.000006999\n2,1,3000,1799999999.999999998\n",
        "from,to,size,start_time_ns\n0,1,6000,1800000000000007002\n2,1,3000,1800000000000000001\n",
        "from,to,size,start\n0,1,6000,900000.000007001s\n2,1,3000,900000000ms\n",
    };
    for (size_t i = 0; i < CUBE_COUNT(tables); i++) {
        write_file("flows.csv", tables[i]);
        expect_close(simulate_time(TIMED_FLOWS), 10.001e-6);
        expect_close(cube_row_number(last.rows, "latency"), 2.5e-6);
    }
    write_file("flows.csv", "from,to,size,start time (ms)\n0,1,3000,5\n");
    expect_close(simulate_time(TIMED_FLOWS), 5.002e-3);
    write_file("flows.csv", "from,to,size,start (s)\n0,1,3000,0\n0,1,3000,1800000000\n");
    expect_refusal("flows.csv:3: this start is a Unix timestamp", TIMED_FLOWS);
}

RUN_TESTS(nullptr, CASE(quoted_cells_and_number_signs_are_text), CASE(malformed_quotes_are_refused_by_line),
          CASE(unknown_columns_are_ignored_only_where_that_is_safe),
          CASE(gbps_in_a_heading_is_gigabits_a_second), CASE(timestamps_count_from_the_earliest_start))
