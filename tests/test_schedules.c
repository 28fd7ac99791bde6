/* What one run of an MSCCL file does not show, and the files that we write for other tools. */
#include "support.h"

#include <inttypes.h>
#include <stdio.h>

#define GPU(id, blocks) "<gpu id='" #id "' s_chunks='2'>" blocks "</gpu>"
#define BLOCK(id, send, recv, chan, steps)                                                                   \
    "<tb id='" #id "' send='" #send "' recv='" #recv "' chan='" #chan "'>" steps "</tb>"
#define STEP(s, type, from, at, to, offset, more)                                                            \
    "<step s='" #s "' type='" #type "' srcbuf='" #from "' srcoff='" #at "' dstbuf='" #to                     \
    "' dstoff='" #offset "' " more "/>"
#define AFTER(block, step) "depid='" #block "' deps='" #step "'"

static const cube_row *run_xml(const char *algo, const char *gpus, const char *keys)
{
    char text[4096];
    snprintf(text, sizeof text, "<algo %s>%s</algo>", algo, gpus);
    return run_first_row("schedule=%s %s", write_file("s.xml", text), keys);
}

static void expect_fault(const cube_row *row, const char *status, const char *note)
{
    expect_text(row, "status", status);
    expect_contains(cube_row_text(row, "note"), note);
}

#define PAIR "ngpus='2' nchunksperloop='1' coll='reduce' inplace='1'"
#define SENDER GPU(1, BLOCK(0, 0, -1, 0, STEP(0, s, i, 0, i, 0, "")))
/* GPU 0 receives into scratch in block 7, and adds that up in block 3. */
#define ADDER(signals, waits)                                                                                \
    GPU(0, BLOCK(7, -1, 1, 0, STEP(0, nop, i, 0, i, 0, "") STEP(1, r, s, 1, s, 1, signals))                  \
               BLOCK(3, -1, -1, 0, STEP(0, re, s, 1, i, 0, waits)))

TEST(a_step_that_is_awaited_must_signal)
{
    expect_verified(run_xml(PAIR, SENDER ADDER("hasdep='1'", AFTER(7, 1)), ""));
    expect_fault(
        run_xml(PAIR, SENDER ADDER("hasdep='0'", AFTER(7, 1)), "verify=never"), "deadlock",
        "on GPU 0, step 0 of thread block 3 waits for step 1 of thread block 7, which never signals");
}

/* GPU 1 passes a broadcast on in block 1, after block 0 has received it and told GPU 0, which tells block 1.
 */
#define RELAY "ngpus='3' nchunksperloop='1' coll='broadcast' inplace='1'"
#define RELAY_GPUS(root_steps)                                                                               \
    GPU(0, root_steps)                                                                                       \
    GPU(1, BLOCK(0, 0, 0, 0, STEP(0, rcs, o, 0, o, 0, ""))                                                   \
               BLOCK(1, 2, 0, 1, STEP(0, r, s, 0, s, 0, "") STEP(1, s, o, 0, o, 0, "")))                     \
    GPU(2, BLOCK(0, -1, 1, 1, STEP(0, r, o, 0, o, 0, "")))
#define ROOT(waits)                                                                                          \
    BLOCK(0, 1, 1, 0, STEP(0, s, i, 0, i, 0, "") STEP(1, r, s, 0, s, 0, ""))                                 \
    BLOCK(1, 1, -1, 1, STEP(0, s, i, 0, i, 0, waits))

TEST(thread_blocks_may_not_race)
{
    expect_verified(run_xml(RELAY, RELAY_GPUS(ROOT(AFTER(0, 1))), ""));
    /* This run is right, as the second message queues behind the first. */
    expect_fault(run_xml(RELAY, RELAY_GPUS(ROOT("")), ""), "wrong-data",
                 "a race on GPU 1: step 1 of thread block 1 reads chunk 0 of buffer 'o', which step 0 of "
                 "thread block 0 writes");
    expect_text(run_xml(RELAY, RELAY_GPUS(ROOT("")), "verify=never"), "status", "ok");
    expect_fault(run_xml(PAIR, SENDER ADDER("", AFTER(7, 0)), ""), "wrong-data", "a race on GPU 0");

#define SWAP(own, peer)                                                                                      \
    GPU(own, BLOCK(0, peer, -1, 0, STEP(0, s, i, 0, i, 0, ""))                                               \
                 BLOCK(1, -1, peer, 0, STEP(0, rrc, i, 0, o, 0, "")))
    expect_verified(run_xml("ngpus='2' nchunksperloop='1' coll='allreduce'", SWAP(0, 1) SWAP(1, 0), ""));
    expect_fault(
        run_xml("ngpus='2' nchunksperloop='1' coll='allreduce' inplace='1'", SWAP(0, 1) SWAP(1, 0), ""),
        "wrong-data", "writes chunk 0 of buffer 'o', which step 0 of thread block 0 reads");
    expect_fault(
        run_xml(PAIR,
                GPU(1, BLOCK(0, 0, -1, 0, STEP(0, s, i, 0, i, 0, ""))
                           BLOCK(1, 0, -1, 0, STEP(0, s, s, 0, s, 0, "")))
                    GPU(0, BLOCK(0, -1, 1, 0, STEP(0, rrc, i, 0, i, 0, "") STEP(1, r, s, 0, s, 0, ""))),
                ""),
        "wrong-data", "thread blocks 0 and 1 both send to GPU 0 on channel 0");
}

TEST(in_place_and_out_of_place_are_both_checked)
{
    const char *both = PAIR " outofplace='1'";
    expect_verified(run_xml(both, SENDER GPU(0, BLOCK(0, -1, 1, 0, STEP(0, rrc, i, 0, o, 0, ""))), ""));
    const char *into_input = SENDER GPU(0, BLOCK(0, -1, 1, 0, STEP(0, rrc, i, 0, i, 0, "")));
    expect_verified(run_xml(PAIR, into_input, ""));
    expect_fault(run_xml(both, into_input, ""), "wrong-data", "out of place, GPU 0, chunk 0: holds nothing");
}

TEST(unwritten_memory_matters_only_if_an_output_depends_on_it)
{
#define UNINITIALIZED_SENDER GPU(1, BLOCK(0, 0, -1, 0, STEP(0, s, i, 0, i, 0, "") STEP(1, s, s, 1, s, 1, "")))
#define RECEIVER(last) GPU(0, BLOCK(0, -1, 1, 0, STEP(0, rrc, i, 0, i, 0, "") last))
    expect_verified(run_xml(PAIR, UNINITIALIZED_SENDER RECEIVER(STEP(1, r, s, 0, s, 0, "")), "values=3,4"));
    expect_text(last.rows, "result", "7 -");
    expect_fault(
        run_xml(PAIR, UNINITIALIZED_SENDER RECEIVER(STEP(1, rrc, i, 0, i, 0, "")), ""), "wrong-data",
        "on GPU 1, step 1 of thread block 0 reads a chunk that nothing has written, and GPU 0's output");
    /* A sum begun in scratch that was never cleared. */
    expect_fault(run_xml(PAIR, SENDER RECEIVER(STEP(1, re, i, 0, s, 0, "") STEP(2, cpy, s, 0, i, 0, "")), ""),
                 "wrong-data", "step 1 of thread block 0 reads a chunk that nothing has written");
}

TEST(scatter_and_gather_are_checked)
{
    expect_verified(
        run_xml("ngpus='2' nchunksperloop='2' coll='scatter'",
                GPU(0, BLOCK(0, 1, -1, 0, STEP(0, s, i, 1, o, 0, "") STEP(1, cpy, i, 0, o, 0, "")))
                    GPU(1, BLOCK(0, -1, 0, 0, STEP(0, r, i, 0, o, 0, ""))),
                ""));
    const char *gather = "ngpus='2' nchunksperloop='2' coll='gather' inplace='1'";
    expect_verified(run_xml(gather, SENDER GPU(0, BLOCK(0, -1, 1, 0, STEP(0, r, o, 1, o, 1, ""))), ""));
    expect_fault(run_xml(gather, SENDER GPU(0, BLOCK(0, -1, 1, 0, STEP(0, r, o, 0, o, 0, ""))), ""),
                 "wrong-data", "GPU 0, chunk 0");
}

/* Exporting MSCCL. */

static int read_attribute(const char *line, const char *name)
{
    char key[32];
    snprintf(key, sizeof key, " %s=\"", name);
    const char *found = strstr(line, key);
    if (!found)
        fail_msg("%s: no %s in %s", last.line, name, line);
    return found ? (int)strtol(found + strlen(key), nullptr, 10) : 0;
}

typedef struct loader {
    int gpus, channels, gpu, elements, blocks, peers[2][32];
    bool after_nop;
} loader;

static void load_block(loader *self, const char *line)
{
    int channel = read_attribute(line, "chan");
    assert_in_range(channel, 0, self->channels - 1);
    assert_int_equal(read_attribute(line, "id"), self->blocks++);
    assert_in_range(self->blocks, 1, 128);
    for (int direction = 0; direction < 2; direction++) {
        int peer = read_attribute(line, direction ? "send" : "recv");
        assert_int_not_equal(peer, self->gpu);
        self->peers[direction][channel % 32] += peer >= 0;
        assert_in_range(self->peers[direction][channel % 32], 0, 32);
    }
}

static void load_step(loader *self, const char *line)
{
    assert_in_range(read_attribute(line, "s"), 0, 63);
    assert_in_range(read_attribute(line, "cnt"), 0, 71);
    assert_in_range(read_attribute(line, "srcoff"), 0, 32767);
    assert_in_range(read_attribute(line, "dstoff"), 0, 32767);
    assert_in_range(read_attribute(line, "hasdep"), 0, 1);
    bool is_nop = strstr(line, "\"nop\"") != nullptr;
    assert_true(read_attribute(line, "depid") >= 0 || !(self->after_nop || is_nop));
    self->after_nop = is_nop;
}

/* The rules of the runtimes' loaders, which our own reader does not insist on. */
static void expect_loadable(const char *text)
{
    assert_null(strpbrk(text, "\t'?"));
    loader self = {};
    for (const char *at = text; *at; at += strcspn(at, "\n") + 1) {
        char line[512];
        snprintf(line, sizeof line, "%.*s", (int)strcspn(at, "\n"), at);
        if (strstr(line, "<algo "))
            self = (loader){read_attribute(line, "ngpus"), read_attribute(line, "nchannels")};
        else if (strstr(line, "<gpu "))
            self = (loader){self.gpus, self.channels, read_attribute(line, "id"), self.gpus};
        else if (strstr(line, "<tb "))
            load_block(&self, line);
        else if (strstr(line, "<step "))
            load_step(&self, line);
        self.elements += !strstr(line, "</");
        assert_in_range(self.elements, 0, 4095);
        assert_in_range(self.channels, 0, 32);
    }
}

/* Exports the last run, and returns the file's time, which it must state. It must not need buffered sends. */
static double replay_export(const char *network)
{
    const char *text = export_sweep(CUBE_MSCCL_XML);
    expect_loadable(text);
    double stated = strtod(strstr(text, "takes ") + strlen("takes "), nullptr);
    write_file("out.xml", text);
    expect_verified(run_first_row("%s schedule=out.xml send_mode=synchronous", network));
    expect_close(simulate_time("%s schedule=out.xml", network), stated);
    return stated;
}

/* Returns the chunks per block of the last run's export, or 0 if the export is refused. */
static uint64_t get_chunks_per_block(const cube_algorithm *algorithm)
{
    const char *text = export_sweep(CUBE_MSCCL_XML);
    if (!*text)
        return 0;
    int gpu_count = read_attribute(text, "ngpus");
    bool has_one_block = cube_algorithm_matches(algorithm, "broadcast") ||
                         cube_algorithm_matches(algorithm, "reduce") ||
                         cube_algorithm_matches(algorithm, "allreduce");
    return (uint64_t)(read_attribute(text, "nchunksperloop") / (has_one_block ? 1 : CUBE_MAX(gpu_count, 1)));
}

/* Runs `algorithm`. Returns false if MSCCL lacks its collective or it does not apply to `network`. */
static bool run_exportable(const cube_algorithm *algorithm, const char *network, uint64_t size)
{
    const char *const collectives[] = {"broadcast", "reduce",    "allreduce", "scatter",
                                       "gather",    "allgather", "alltoall",  "reduce-scatter"};
    for (size_t i = 0; i < CUBE_COUNT(collectives); i++)
        if (cube_algorithm_matches(algorithm, collectives[i]))
            return run_sweep("%s size=%" PRIu64 " algorithm=%s %s", network, size, algorithm->name,
                             algorithm->traits & CUBE_SEARCHES ? "chunks=6" : "");
    return false;
}

TEST(every_algorithm_exports_a_power_of_two_chunks_per_block)
{
    const struct {
        const char *network;
        uint64_t size;
    } cases[] = {{"topology=hypercube shape=2x4", 4096},
                 {"topology=hypercube dimension=3", 64},
                 {"topology=fat-tree shape=3x2", 512},
                 {"topology=complete nodes=1", 2}};
    size_t export_count = 0;
    const cube_algorithm *algorithm = nullptr;
    for (size_t a = 0; (algorithm = cube_algorithm_at(registry, a)); a++) {
        for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
            if (!run_exportable(algorithm, cases[i].network, cases[i].size))
                continue;
            uint64_t chunk_count = get_chunks_per_block(algorithm);
            assert_int_equal(__builtin_popcountll(chunk_count), 1);
            assert_in_range(chunk_count, 1, cases[i].size);
            char keys[128];
            snprintf(keys, sizeof keys, "%s size=%" PRIu64, cases[i].network, cases[i].size);
            replay_export(keys);
            export_count++;
        }
    }
    assert_in_range(export_count, 200, SIZE_MAX);
}

TEST(a_refused_size_names_neighbouring_sizes_that_export)
{
    const char *network = "topology=hypercube dimension=3";
    constexpr uint64_t prime_size = 1009;
    size_t refusal_count = 0;
    const cube_algorithm *algorithm = nullptr;
    for (size_t a = 0; (algorithm = cube_algorithm_at(registry, a)); a++) {
        if (!run_exportable(algorithm, network, prime_size))
            continue;
        uint64_t chunk_count = get_chunks_per_block(algorithm);
        if (chunk_count) {
            assert_int_equal(prime_size % chunk_count, 0);
            continue;
        }
        expect_contains(last.error.message, "the nearest sizes that work are size=");
        char *rest = nullptr;
        uint64_t smaller = strtoull(strstr(last.error.message, "size=") + strlen("size="), &rest, 10);
        uint64_t sizes[] = {smaller, strtoull(rest + strlen(" and size="), nullptr, 10)};
        assert_in_range(prime_size, sizes[0] + 1, sizes[1] - 1);
        for (size_t i = 0; i < CUBE_COUNT(sizes); i++) {
            assert_true(run_exportable(algorithm, network, sizes[i]));
            chunk_count = get_chunks_per_block(algorithm);
            assert_string_equal(last.error.message, "");
            assert_int_equal(sizes[i] % CUBE_MAX(chunk_count, 1), 0);
        }
        refusal_count++;
    }
    assert_in_range(refusal_count, 10, SIZE_MAX);
}

TEST(rechunking_costs_at_most_two_percent)
{
    const char *const cases[][2] = {
        {"topology=hypercube dimension=3 size=1048576", "algorithm=allreduce/rotated"},
        {"topology=ring nodes=7 size=1048576", "algorithm=allreduce/ring"},
        {"topology=hypercube dimension=3 size=65536", "algorithm=broadcast/pipelined"}};
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        double time = simulate_time("%s %s", cases[i][0], cases[i][1]);
        assert_in_range(llround(replay_export(cases[i][0])), 1, llround(1.02 * time));
    }
}

TEST(a_size_in_bytes_counts_four_byte_elements)
{
    const char *keys = "topology=ring nodes=8 algorithm=allreduce/ring beta=0";
    run_first_row("%s size=808", keys);
    assert_int_equal(read_attribute(export_sweep(CUBE_MSCCL_XML), "nchunksperloop"), 8);
    run_first_row("%s size=808B", keys);
    export_sweep(CUBE_MSCCL_XML);
    expect_contains(last.error.message, "202 elements");
    expect_contains(last.error.message, "size=800B and size=832B");
    run_first_row("topology=ring nodes=6 algorithm=allreduce/ring beta=0 size=42");
    expect_contains(export_sweep(CUBE_MSCCL_XML), "only for buffers of a multiple of 6 elements");
}

TEST(thread_blocks_are_shared_to_meet_the_limit_of_rccl)
{
    const struct {
        int ranks;
        bool fits;
        double time;
    } cases[] = {{33, true, 13}, {63, true, 13}, {64, true, 26}, {70, false, 13}};
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        char network[64];
        snprintf(network, sizeof network, "topology=complete nodes=%d size=3", cases[i].ranks);
        run_first_row("%s algorithm=alltoall/direct", network);
        const char *text = export_sweep(CUBE_MSCCL_XML);
        assert_int_equal(!strstr(text, "<tb id=\"64\""), cases[i].fits);
        assert_int_equal(!strstr(text, "RCCL cannot load it"), cases[i].fits);
        expect_close(replay_export(network), cases[i].time);
    }
}

TEST(an_export_keeps_the_time_and_spills_onto_more_channels)
{
    const char *const cases[][2] = {
        {"topology=ring nodes=40 size=400", "algorithm=allreduce/ring"},
        {"topology=complete nodes=2 size=1024", "algorithm=broadcast/pipelined segments=256"},
        {"topology=torus shape=3x3 size=360", "algorithm=allreduce/torus-rings"}};
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        double time = simulate_time("%s %s", cases[i][0], cases[i][1]);
        expect_close(replay_export(cases[i][0]), time);
    }
    /* A file that was read can be written again. */
    expect_close(replay_export(cases[2][0]), simulate_time("%s %s", cases[2][0], cases[2][1]));
}

TEST(a_synthesized_schedule_is_made_coarse_enough)
{
    const char *network = "topology=ring nodes=4 beta=0 size=1e9 links=[{\"between\":[0,1],\"mu\":0.7}]";
    double bound =
        cube_row_number(run_first_row("%s algorithm=broadcast/synthesized", network), "lower_bound");
    assert_true(replay_export(network) < 1.25 * bound);
}

static FILE *fail_on_open(void *context)
{
    fail_msg("%s was not refused", (const char *)context);
    return nullptr;
}

TEST(runs_beyond_msccl_limits_are_refused)
{
    const char *const cases[][2] = {
        {"dimension=2 algorithm=scan", "it holds one broadcast"},
        {"dimension=2 algorithm=scatter/recursive root=1", "root=0"},
        {"dimension=2 algorithm=allreduce/ring window=2", "all of its GPUs"},
        {"dimension=2 algorithm=allreduce/ring size=0", "a size above 0"},
        {"dimension=11 algorithm=broadcast/recursive", "1024 GPUs"},
        {"topology=complete nodes=130 algorithm=alltoall/direct", "128 thread blocks"},
        {"dimension=1 algorithm=broadcast/pipelined size=3000 segments=3000", "32 channels"},
        {"dimension=3 algorithm=broadcast/pipelined size=3000 segments=1000", "4095 elements"},
        {"dimension=1 algorithm=broadcast/pipelined size=40000 segments=40000", "32768 chunks"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        cube_error error;
        run_first_row("%s", cases[i][0]);
        assert_false(cube_sweep_export(
            last.sweep, &(cube_exporter){CUBE_MSCCL_XML, fail_on_open, nullptr, last.line}, &error));
        assert_int_equal(error.status, CUBE_REFUSED);
        expect_contains(error.message, cases[i][1]);
    }
}

/* GOAL. */

TEST(a_tag_of_minus_one_without_its_sign_matches_any)
{
    write_file("s.goal", "num_ranks 2 rank 0 { send 1b to 1 tag 9 send 1b to 1 tag 4 }\n"
                         "rank 1 { recv 1b from 0 tag 4294967295 recv 1b from 0 tag 18446744073709551615 }");
    expect_close(simulate_time("schedule=s.goal"), 22);
}

/* LogGOPSim's txt2bin needs the ranks in order, whole numbers, and each label defined before it is used. */
static void expect_convertible(const char *text)
{
    const char *block = text;
    long ranks = 0;
    for (const char *at = text; *at; at += strcspn(at, "\n") + 1) {
        char line[128];
        char label[160];
        snprintf(line, sizeof line, "%.*s", (int)strcspn(at, "\n"), at);
        assert_true(!strchr(line, '.') || strncmp(line, "//", 2) == 0);
        if (strncmp(line, "rank ", 5) == 0) {
            assert_int_equal(strtol(line + 5, nullptr, 10), ranks++);
            block = at;
        } else if (strstr(line, " requires ")) {
            snprintf(label, sizeof label, "\n%s:", strrchr(line, ' ') + 1);
            assert_in_range((uintptr_t)strstr(block, label), (uintptr_t)block, (uintptr_t)at);
        }
    }
}

TEST(goal_exports_suit_loggopsim_and_replay_alike)
{
    write_file("late.goal", "num_ranks 1 rank 0 { x: calc 3 y: calc 4 z: calc 2 x requires z z requires y }");
    const char *const cases[][2] = {
        {"topology=hypercube dimension=3", "algorithm=shift/mimd distance=3"},
        {"topology=hypercube dimension=2", "algorithm=allreduce/partition size=7 gamma=0.3"},
        {"topology=complete", "schedule=late.goal"},
        {"topology=product shape=2x3 wiring=switch overhead=3 setup=20",
         "algorithm=allreduce/hierarchical size=60 segments=1 gamma=2"},
        {"topology=torus shape=3x3 switching=flow late=[{\"rank\":2,\"by\":40}]",
         "algorithm=alltoall/direct size=9"},
        {"topology=ring nodes=7 down=3", "algorithm=allgather/bruck"},
    };
    for (size_t i = 0; i < CUBE_COUNT(cases); i++) {
        double time = simulate_time("%s %s", cases[i][0], cases[i][1]);
        const char *text = export_sweep(CUBE_GOAL_TEXT);
        expect_convertible(text);
        for (const char *cpu = text; (cpu = strstr(cpu + 1, " cpu "));) /* no work elsewhere than on cpu 0 */
            assert_memory_equal(cpu - strlen("calc 0"), "calc 0", strlen("calc 0"));
        write_file("out.goal", text);
        expect_close(simulate_time("%s schedule=out.goal", cases[i][0]), time);
    }
    /* These need a second cpu: lanes that combine in turn, and sends that are awaited. */
    const char *const machine = "topology=torus shape=4x4 switching=flow";
    const char *const algorithms[] = {"allreduce/swing size=160 gamma=3", "broadcast/binomial size=90"};
    for (size_t i = 0; i < CUBE_COUNT(algorithms); i++) {
        double time = simulate_time("%s algorithm=%s", machine, algorithms[i]);
        expect_close(
            simulate_time("%s schedule=%s", machine, write_file("out.goal", export_sweep(CUBE_GOAL_TEXT))),
            time);
    }
    /* The comment is ignored once the calc has been edited. */
    expect_close(
        simulate_time("schedule=%s", write_file("s.goal", "num_ranks 1 rank 0 {\ncalc 9\n// exactly 2.1\n}")),
        9);
}

RUN_TESTS(nullptr, CASE(a_step_that_is_awaited_must_signal), CASE(thread_blocks_may_not_race),
          CASE(in_place_and_out_of_place_are_both_checked),
          CASE(unwritten_memory_matters_only_if_an_output_depends_on_it),
          CASE(scatter_and_gather_are_checked), CASE(every_algorithm_exports_a_power_of_two_chunks_per_block),
          CASE(a_refused_size_names_neighbouring_sizes_that_export),
          CASE(rechunking_costs_at_most_two_percent), CASE(a_size_in_bytes_counts_four_byte_elements),
          CASE(thread_blocks_are_shared_to_meet_the_limit_of_rccl),
          CASE(an_export_keeps_the_time_and_spills_onto_more_channels),
          CASE(a_synthesized_schedule_is_made_coarse_enough), CASE(runs_beyond_msccl_limits_are_refused),
          CASE(a_tag_of_minus_one_without_its_sign_matches_any),
          CASE(goal_exports_suit_loggopsim_and_replay_alike))
