#include "support.h"

#include <ftw.h>
#include <unistd.h>

cube_registry *registry;
struct last_sweep last;

static char temporary_directory[] = "/tmp/cubesim-test-XXXXXX";
static char *captured_output;
static uint64_t generator_state;

static void free_last_sweep()
{
    for (size_t i = 0; i < last.count; i++)
        free((void *)last.rows[i].cells);
    free(last.rows);
    cube_sweep_free(last.sweep);
    last.rows = nullptr;
    last.sweep = nullptr;
    last.count = 0;
}

static bool store_row(void *, const cube_row *row)
{
    cube_row *rows = realloc(last.rows, (last.count + 1) * sizeof *rows);
    if (!rows)
        return false;
    last.rows = rows;
    rows[last.count++] = (cube_row){row->columns, cube_row_copy(row)};
    return true;
}

static bool run_formatted_sweep(const char *format, va_list arguments)
{
    char line[sizeof last.line];
    vsnprintf(line, sizeof line, format, arguments);
    memcpy(last.line, line, sizeof line);
    free_last_sweep();
    const char *settings[64] = {};
    size_t count = 0;
    const char *configs[8] = {};
    size_t config_count = 0;
    cube_request request = {.arguments = settings, .configs = configs};
    cube_runner runner = {.row = store_row, .jobs = 1};
    for (char *rest = nullptr, *word = strtok_r(line, " ", &rest); word;
         word = strtok_r(nullptr, " ", &rest)) {
        if (strchr(word, '='))
            settings[count++] = word;
        else if (strncmp(word, "over:", 5) == 0)
            request.over = word + 5;
        else if (strncmp(word, "jobs:", 5) == 0)
            runner.jobs = (unsigned)strtoul(word + 5, nullptr, 10);
        else if (strncmp(word, "memory:", 7) == 0)
            request.memory = strtoul(word + 7, nullptr, 10);
        else if (strcmp(word, "mean-finish-time:") == 0)
            request.reports_mean_finish_time = true;
        else
            configs[config_count++] = word;
    }
    last.sweep = cube_sweep_new(registry, &request, &last.error);
    return last.sweep && cube_sweep_run(last.sweep, &runner, &last.error);
}

#define SWEEP_ARGUMENTS(is_successful)                                                                       \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    bool is_successful = run_formatted_sweep(format, arguments);                                             \
    va_end(arguments)

bool run_sweep(const char *format, ...)
{
    SWEEP_ARGUMENTS(is_successful);
    return is_successful;
}

static const cube_row *require_first_row(bool is_successful)
{
    if (!is_successful || !last.count)
        fail_msg("%s: %s", last.line, last.error.message);
    return last.rows;
}

const cube_row *run_first_row(const char *format, ...)
{
    SWEEP_ARGUMENTS(is_successful);
    return require_first_row(is_successful);
}

double simulate_time(const char *format, ...)
{
    SWEEP_ARGUMENTS(is_successful);
    expect_text(require_first_row(is_successful), "status", "ok");
    return cube_row_number(last.rows, "time");
}

void expect_refusal(const char *substring, const char *format, ...)
{
    SWEEP_ARGUMENTS(is_successful);
    if (is_successful || last.error.status != CUBE_REFUSED)
        fail_msg("%s: not refused: %s", last.line, last.error.message);
    expect_contains(last.error.message, substring);
}

void expect_text(const cube_row *row, const char *column, const char *text)
{
    if (strcmp(cube_row_text(row, column), text) != 0)
        fail_msg("%s: %s of %s is '%s', not '%s' (time %s, predicted %s) %s", last.line, column,
                 cube_row_text(row, "algorithm"), cube_row_text(row, column), text,
                 cube_row_text(row, "time"), cube_row_text(row, "predicted"), cube_row_text(row, "note"));
}

void expect_contains(const char *text, const char *substring)
{
    if (!strstr(text, substring))
        fail_msg("%s: '%s' is not in: %s", last.line, substring, text);
}

void expect_close(double actual, double expected)
{
    if (!(fabs(actual - expected) <= 1e-9 * fabs(expected)))
        fail_msg("%s: %.15g, not %.15g", last.line, actual, expected);
}

void expect_verified(const cube_row *row)
{
    expect_text(row, "status", "ok");
    expect_text(row, "verified", "yes");
    expect_text(row, "agrees", *cube_row_text(row, "predicted") ? "yes" : "");
    if (cube_row_number(row, "time") < cube_row_number(row, "lower_bound") * (1 - 1e-9))
        fail_msg("%s: %s takes %s, below its bound %s", last.line, cube_row_text(row, "algorithm"),
                 cube_row_text(row, "time"), cube_row_text(row, "lower_bound"));
}

const char *write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "wb");
    bool is_written = file && fputs(text, file) >= 0;
    if (!file || fclose(file) != 0 || !is_written)
        fail_msg("cannot write %s", name);
    return name;
}

static FILE *open_capture_stream()
{
    static size_t length;
    free(captured_output);
    return open_memstream(&captured_output, &length);
}

static FILE *get_open_file(void *file)
{
    return file;
}

const char *export_sweep(cube_export_format format)
{
    FILE *out = open_capture_stream();
    cube_sweep_export(last.sweep, &(cube_exporter){format, get_open_file, nullptr, out}, &last.error);
    fclose(out);
    return captured_output;
}

const char *format_report(cube_report_format format)
{
    FILE *out = open_capture_stream();
    cube_report *report = cube_report_new(cube_sweep_columns(last.sweep),
                                          &(cube_report_options){.format = format}, &last.error);
    assert_non_null(report);
    for (size_t i = 0; i < last.count; i++)
        assert_true(cube_report_row(report, &last.rows[i], out, &last.error));
    assert_true(cube_report_end(report, out, &last.error));
    cube_report_free(report);
    fclose(out);
    return captured_output;
}

void seed_generator(uint64_t seed)
{
    generator_state = seed;
}

uint32_t draw_below(uint32_t limit)
{
    generator_state++;
    return (uint32_t)(cube_digest(0, &generator_state, sizeof generator_state) % limit);
}

void begin_tests(const cube_plugin *plugin)
{
    registry = cube_registry_new(&last.error);
    if (!registry || (plugin && !cube_registry_add(registry, plugin, &last.error)) ||
        !mkdtemp(temporary_directory) || chdir(temporary_directory) != 0) {
        fprintf(stderr, "cannot set up: %s\n", last.error.message);
        exit(1);
    }
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

int end_tests(int failures)
{
    free_last_sweep();
    free(captured_output);
    cube_registry_free(registry);
    return nftw(temporary_directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0 || failures;
}
