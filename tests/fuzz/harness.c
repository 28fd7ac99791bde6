/* A libFuzzer harness for each parser; FUZZ_KIND chooses which. What parses is also run, within small limits.
 * For a long run: build-sanitized/tests/fuzz_goal -max_total_time=600 CORPUS_DIRECTORY tests/fuzz/goal */
#include <cubesim/cubesim.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CONFIG, ARGUMENTS, EDGES, GOAL, MSCCL, LOG, REPORT, NETWORK, MEASUREMENTS, FLOWS };
constexpr size_t MAX_ARGUMENTS = 12;
constexpr int MAX_TASKS = 4;
constexpr int MAX_POLLS = 4;

// NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer calls it
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool consume_row(void *, const cube_row *row)
{
    return *cube_row_text(row, "status");
}

static bool is_within_poll_limit(void *polls, double)
{
    return ++*(int *)polls < MAX_TASKS + MAX_POLLS;
}

static bool consume_saved_row(void *sweep, const cube_row *row, cube_error *error)
{
    return cube_sweep_recognise(sweep, row, &(size_t){}, error);
}

static void read_report(cube_sweep *sweep, const char *path, cube_report_format format)
{
    cube_error error;
    cube_report *report =
        cube_report_new(cube_sweep_columns(sweep), &(cube_report_options){.format = format}, &error);
    FILE *in = fopen(path, "rb");
    if (!in)
        abort();
    cube_report_read(report, in, consume_saved_row, sweep, &(size_t){}, &error);
    fclose(in);
    cube_report_free(report);
}

static void fit_log(cube_scope *scope, void *path)
{
    cube_fit found = cube_fit_log(scope, path, 0, INFINITY);
    if (!(found.beta >= 0 && found.mu > 0))
        abort();
}

static void read_measurements(cube_scope *scope, void *path)
{
    cube_measured measured = cube_read_measurements(scope, (const char *[]){path}, 1, nullptr, nullptr);
    for (size_t i = 0; i < measured.count; i++)
        if (!(measured.measurements[i].time > 0))
            abort();
}

static void try_sweep(const char *path, char *text, int kind)
{
    static cube_registry *registry;
    cube_error error;
    registry = registry ? registry : cube_registry_new(&error);
    char file[64];
    snprintf(file, sizeof file, "%s=%s", kind == EDGES ? "file" : kind == FLOWS ? "flows" : "schedule", path);
    const char *arguments[MAX_ARGUMENTS + 1] = {nullptr};
    if (kind == EDGES || kind == REPORT)
        memcpy(arguments,
               (const char *[]){"algorithm=allgather/bruck", kind == EDGES ? "topology=graph" : "nodes=2",
                                kind == EDGES ? file : nullptr},
               3 * sizeof *arguments);
    else if (kind == FLOWS)
        memcpy(arguments, (const char *[]){"algorithm=pattern/file", "dimension=2", file},
               3 * sizeof *arguments);
    else if (kind == GOAL || kind == MSCCL)
        arguments[0] = file;
    for (size_t i = 0; kind == ARGUMENTS && i < MAX_ARGUMENTS; i++)
        arguments[i] = cube_next_line(&text);
    cube_sweep *sweep = cube_sweep_new(
        registry,
        &(cube_request){.config = kind == CONFIG ? path : nullptr, .arguments = arguments, .memory = 8 << 20},
        &error);
    if (sweep && kind == REPORT)
        read_report(sweep, path, *text == '{' ? CUBE_JSONL : CUBE_CSV);
    else if (sweep)
        cube_sweep_run(sweep, &(cube_runner){consume_row, is_within_poll_limit, &(int){}, 1, 0, MAX_TASKS},
                       &error);
    cube_sweep_free(sweep);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    int file = memfd_create("input", 0);
    if (!text || write(file, memcpy(text, data, size), size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    cube_error error;
    /* Input that names files could make the fuzzer read or write anywhere. */
    bool names_files = FUZZ_KIND <= ARGUMENTS &&
                       (strcasestr(text, "frames") || strcasestr(text, "flows") || strcasestr(text, "file") ||
                        strcasestr(text, "schedule") || strstr(text, "\\u"));
    if (FUZZ_KIND == LOG)
        cube_try(fit_log, path, &error);
    else if (FUZZ_KIND == MEASUREMENTS)
        cube_try(read_measurements, path, &error);
    else if (!names_files)
        try_sweep(path, text, FUZZ_KIND == NETWORK ? EDGES : FUZZ_KIND);
    close(file);
    free(text);
    return 0;
}
