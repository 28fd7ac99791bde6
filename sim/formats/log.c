#include "formats/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

constexpr size_t MAX_MEASUREMENTS = 1'000'000;
constexpr size_t MAX_SKIPPED_NAMES_LENGTH = 400;

cube_measurement *cs_add_measurement(cs_log_reader *reader, double bytes, double time)
{
    static const char *const no_keys[] = {nullptr};
    const cs_log_lines *lines = &reader->lines;
    if (time == 0)
        cs_refuse_log(lines, "0", "a time must be above 0");
    if (reader->result.measurements.count == MAX_MEASUREMENTS)
        cube_fail(lines->scope, CUBE_REFUSED, "%s: more than the limit of %zu measurements", lines->path,
                  MAX_MEASUREMENTS);
    cube_measurement *measurement = CUBE_APPEND(lines->scope, reader->result.measurements);
    *measurement =
        (cube_measurement){lines->path, lines->line, no_keys, time, .seconds = true, .bytes = bytes};
    return measurement;
}

void cs_add_measurement_key(cs_log_reader *reader, cube_measurement *measurement, const char *format, ...)
{
    cube_scope *scope = reader->lines.scope;
    char key[128];
    va_list arguments;
    va_start(arguments);
    vsnprintf(key, sizeof key, format, arguments);
    va_end(arguments);
    size_t count = 0;
    while (measurement->keys[count])
        count++;
    const char **keys =
        memcpy(CUBE_NEW(scope, const char *, count + 2), measurement->keys, count * sizeof *keys);
    keys[count] = cube_format(scope, "%s", key);
    if (count)
        cube_release(scope, (void *)measurement->keys);
    measurement->keys = keys;
}

cube_measurement *cs_add_ping_pong(cs_log_reader *reader, double bytes, double time)
{
    cube_measurement *measurement = cs_add_measurement(reader, bytes, time);
    measurement->ping_pong = true;
    cs_add_measurement_key(reader, measurement, "algorithm=send/routed");
    cs_add_measurement_key(reader, measurement, "size=%.0fB", bytes);
    return measurement;
}

void cs_skip_benchmark(cs_log_reader *reader, const char *benchmark)
{
    const char *names = reader->result.skipped_benchmarks;
    const char *name = cube_format(reader->lines.scope, "'%.60s'", benchmark);
    if (!names)
        reader->result.skipped_benchmarks = name;
    else if (!strstr(names, name) && strlen(names) < MAX_SKIPPED_NAMES_LENGTH)
        reader->result.skipped_benchmarks = cube_format(reader->lines.scope, "%s, %s", names, name);
}

void cs_refuse_failed_validation(const cs_log_reader *reader, const char *word)
{
    cs_refuse_log(
        &reader->lines, word,
        "the benchmark's validation failed, so these are not the times of a correct run; measure again");
}
