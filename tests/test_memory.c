/* Makes each of the library's own allocations fail in turn. The linker's --wrap sends them here. */
#include "support.h"

#include <stdlib.h>

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void real_free(void *block) __asm__("__real_free");
// NOLINTBEGIN(misc-use-internal-linkage): the linker refers to these
void *failing_malloc(size_t size) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *failing_realloc(void *block, size_t size) __asm__("__wrap_realloc");
void counting_free(void *block) __asm__("__wrap_free");
// NOLINTEND(misc-use-internal-linkage)

static long allocations_until_failure = -1, live_block_count;

static void *count_block(void *block)
{
    live_block_count += block != nullptr;
    return block;
}

void *failing_malloc(size_t size)
{
    return allocations_until_failure-- == 0 ? nullptr : count_block(real_malloc(size));
}

void *failing_calloc(size_t count, size_t size)
{
    return allocations_until_failure-- == 0 ? nullptr : count_block(real_calloc(count, size));
}

void *failing_realloc(void *block, size_t size)
{
    return allocations_until_failure-- == 0 ? nullptr : real_realloc(block, size);
}

void counting_free(void *block)
{
    live_block_count -= block != nullptr;
    real_free(block);
}

typedef struct attempt {
    cube_report *report;
    FILE *sink;
    cube_error error;
    bool reported_no_memory; /* some row said that memory ran out */
} attempt;

static bool write_row(void *context, const cube_row *row)
{
    attempt *self = context;
    self->reported_no_memory |= strstr(cube_row_text(row, "note"), "out of memory") ||
                                strstr(cube_row_text(row, "left_out"), "(error)");
    return cube_report_row(self->report, row, self->sink, &self->error);
}

static FILE *get_sink(void *context)
{
    return ((attempt *)context)->sink;
}

/* True if nothing said that memory ran out. */
static bool try_once(const cube_request *request, cube_report_format format, int export)
{
    attempt self = {.sink = fopen("/dev/null", "w")};
    if (!self.sink)
        abort();
    cube_error error;
    cube_sweep *created = cube_sweep_new(registry, request, &error);
    self.report = created ? cube_report_new(cube_sweep_columns(created),
                                            &(cube_report_options){.format = format}, &error)
                          : nullptr;
    bool done =
        self.report && cube_sweep_run(created, &(cube_runner){write_row, nullptr, &self, 1, 0, 0}, &error) &&
        cube_report_end(self.report, self.sink, &error) &&
        (export < 0 ||
         cube_sweep_export(created, &(cube_exporter){(cube_export_format)export, get_sink, nullptr, &self},
                           &error));
    if (!done && !self.reported_no_memory && !strstr(error.message, "out of memory") &&
        !strstr(self.error.message, "out of memory"))
        fail_msg("%s", error.message);
    cube_report_free(self.report);
    cube_sweep_free(created);
    fclose(self.sink);
    return done && !self.reported_no_memory;
}

static void fail_each_allocation(const char *config, const char *over, cube_report_format format, int export)
{
    cube_request request = {.config = write_file("c.json", config), .over = over};
    for (long allocation = 0;; allocation++) {
        long before = live_block_count;
        allocations_until_failure = allocation;
        bool clean = try_once(&request, format, export);
        bool failed = allocations_until_failure < 0;
        allocations_until_failure = -1;
        assert_int_equal(live_block_count, before);
        if (!failed) {
            assert_true(clean);
            assert_in_range(allocation, 21, INT32_MAX);
            return;
        }
    }
}

TEST(no_failed_allocation_crashes_or_leaks)
{
    write_file("g.edges", "a b 1 2\nb c\nc d\nd a\nd e\n");
    write_file("s.goal",
               "num_ranks 2 rank 0 { a: send 1b to 1 b: calc 3 a requires b } rank 1 { recv 1b from -1 }");
    write_file("s.xml",
               "<algo ngpus='1' coll='allreduce' nchunksperloop='1'><gpu id='0'><tb id='0'>"
               "<step s='0' type='cpy' srcbuf='i' srcoff='0' dstbuf='o' dstoff='0'/></tb></gpu></algo>");
    /* One algorithm at a time, as the work grows with the square of a sweep's allocations. */
    run_first_row("dimension=2 algorithm=* values=1,2,3,4 size=4");
    for (const cube_row *row = last.rows; row < last.rows + last.count; row++) {
        char config[256];
        snprintf(config, sizeof config, "{'dimension': 2, 'algorithm': '%s', 'size': 4%s%s}",
                 cube_row_text(row, "algorithm"),
                 *cube_row_text(row, "values") ? ", 'values': [1, 2, 3, 4]" : "",
                 *cube_row_text(row, "segments") ? ", 'segments': 2" : "");
        fail_each_allocation(config, nullptr, CUBE_CSV, -1);
    }
    fail_each_allocation(
        "{'dimension': 2, 'algorithm': ['traffic', 'farm', 'tree-max', 'dot-product'], 'side': 4, "
        "'steps': 1, 'tasks': 5, 'levels': 3, 'length': 9}",
        nullptr, CUBE_TABLE, -1);
    fail_each_allocation(
        "{'topology': 'graph', 'file': 'g.edges', 'algorithm': 'allgather/bruck', 'jitter': 0.1, "
        "'repeats': 2, 'ports': 'one'}",
        nullptr, CUBE_JSONL, CUBE_TRACE);
    fail_each_allocation("{'nodes': 8, 'shape': '*', 'algorithm': 'scatter/recursive', 'size': '1..4:x2'}",
                         "shape", CUBE_GNUPLOT, -1);
    fail_each_allocation(
        "{'dimension': 3, 'algorithm': 'scan', 'failed_links': 1, 'links': [{'dimension': 0, 'mu': 2}]}",
        nullptr, CUBE_MARKDOWN, CUBE_EXPLANATION);
    fail_each_allocation(
        "{'topology': 'fat-tree', 'shape': '2x3', 'down': ['@spine0', 1], 'routing': ['hash', 'spread'], "
        "'algorithm': ['alltoall/direct', 'broadcast/spanning-tree']}",
        nullptr, CUBE_CSV, -1);
    fail_each_allocation(
        "{'topology': ['torus', 'dragonfly'], 'nodes': 8, 'shape': '*', 'endpoints': 2, 'ranks': 5, "
        "'routing': 'valiant', 'switching': 'cut-through', 'failed_nodes': 1, 'algorithm': 'barrier'}",
        nullptr, CUBE_CSV, -1);
    fail_each_allocation("{'topology': 'graph', 'file': 'g.edges', 'algorithm': 'alltoall/bruck'}", nullptr,
                         CUBE_LATEX, CUBE_SVG);
    fail_each_allocation("{'topology': 'fat-tree', 'shape': '2x2', 'algorithm': 'allreduce/ring'}", nullptr,
                         CUBE_CSV, CUBE_HTML);
    fail_each_allocation("{'dimension': 1, 'phases': [{'work': 1}, {'algorithm': 'barrier/dissemination'}]}",
                         nullptr, CUBE_CSV, CUBE_EXPLANATION);
    write_file("g.graphml",
               "<graphml><key id='m' attr.name='mu'/><graph><node id='a'/><node id='b'/><node id='c'/>"
               "<edge source='a' target='b'><data key='m'>2</data></edge><edge source='b' "
               "target='c'/></graph></graphml>");
    fail_each_allocation(
        "{'topology': 'graph', 'file': 'g.graphml', 'switch_names': 'b', 'algorithm': 'allreduce', "
        "'library': ['*/ring', '*/recursive-doubling'], 'protocols': [{'name': 'a', 'latency': 0.5}, "
        "{'name': 'b'}]}",
        nullptr, CUBE_CSV, -1);
    write_file("f.csv", "from,to,size,start\n0,@11,5,0\n0,1,5,2.5\n");
    fail_each_allocation(
        "{'dimension': 2, 'algorithm': ['pattern/file', 'pattern/permutation', 'send/routed'], 'load': 0.5, "
        "'flows': 'f.csv', 'destination': '@10', 'late': [{'rank': '@01', 'by': 3}]}",
        nullptr, CUBE_CSV, -1);
    fail_each_allocation(
        "{'dimension': 1, 'algorithm': ['reduce/pipelined', 'reduce/binomial', 'reduce/recursive'], "
        "'total_size': 3, "
        "'flight': 5}",
        "algorithm", CUBE_CSV, -1);
    fail_each_allocation("{'schedule': 's.goal'}", nullptr, CUBE_CSV, CUBE_GOAL_TEXT);
    fail_each_allocation("{'schedule': 's.xml'}", nullptr, CUBE_CSV, CUBE_DOT);
    fail_each_allocation("{'dimension': 1, 'algorithm': 'allreduce/hierarchical', 'size': 4}", nullptr,
                         CUBE_CSV, CUBE_MSCCL_XML);
}

static void fit_file(cube_scope *scope, void *path)
{
    cube_fit_log(scope, path, 0, INFINITY);
    cube_read_measurements(scope, (const char *[]){"runs.csv"}, 1, (const char *[]){"topology=ring", nullptr},
                           nullptr);
}

TEST(no_failed_allocation_in_a_registry_or_a_fit_leaks)
{
    write_file("log", "0,1\n8,2\n");
    write_file("runs.csv", "algorithm,nodes,measured\nbarrier,4,2us\n");
    cube_error error;
    for (long allocation = 0, done = 0; !done; allocation++) {
        long before = live_block_count;
        allocations_until_failure = allocation;
        cube_registry *created = cube_registry_new(&error);
        done = created && cube_try(fit_file, (char[]){"log"}, &error);
        allocations_until_failure = -1;
        cube_registry_free(created);
        assert_int_equal(live_block_count, before);
        assert_int_equal(error.status, done ? CUBE_OK : CUBE_NO_MEMORY);
    }
}

RUN_TESTS(nullptr, CASE(no_failed_allocation_crashes_or_leaks),
          CASE(no_failed_allocation_in_a_registry_or_a_fit_leaks))
