/* What the tests share: running a sweep from a line of arguments, and files to feed it. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <cubesim/cubesim.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The built-ins, and the test's own plug-in if it has one. */
extern cube_registry *registry;

/* The last sweep. */
extern struct last_sweep {
    char line[8192];
    cube_error error; /* CUBE_OK unless it was refused */
    cube_sweep *sweep;
    cube_row *rows;
    size_t count;
} last;

/* Arguments are separated by spaces. A word that ends in .json is a config; "over:KEYS", "jobs:N",
 * "memory:BYTES" and "mean-finish-time:" are the options. False if the input is refused. */
CUBE_PRINTF(1, 2) bool run_sweep(const char *format, ...);

/* The first row of a sweep that must not be refused. */
CUBE_PRINTF(1, 2) const cube_row *run_first_row(const char *format, ...);

/* The time of a run that must have the status ok. */
CUBE_PRINTF(1, 2) double simulate_time(const char *format, ...);

void expect_text(const cube_row *row, const char *column, const char *text);
void expect_contains(const char *text, const char *substring);
void expect_close(double actual, double expected);

/* The row is ok, was checked, and agrees with any closed form, and is not below its lower bound. */
void expect_verified(const cube_row *row);

/* The input is refused, with a message that contains `substring`. */
CUBE_PRINTF(2, 3) void expect_refusal(const char *substring, const char *format, ...);

/* Writes a file in the test's temporary directory, which is the working directory, and returns its name. */
const char *write_file(const char *name, const char *text);

/* The last sweep's export or report, valid until the next call of either. */
const char *export_sweep(cube_export_format format);
const char *format_report(cube_report_format format);

/* A seeded generator of integers in 0 .. limit - 1. */
void seed_generator(uint64_t seed);
uint32_t draw_below(uint32_t limit);
#define PICK(...) ((const char *[]){__VA_ARGS__})[draw_below(CUBE_COUNT(((const char *[]){__VA_ARGS__})))]

void begin_tests(const cube_plugin *plugin);
int end_tests(int failures);

#define RUN_TESTS(plugin, ...)                                                                               \
    int main()                                                                                               \
    {                                                                                                        \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                     \
        begin_tests(plugin);                                                                                 \
        return end_tests(cmocka_run_group_tests(tests, nullptr, nullptr));                                   \
    }

#define TEST(name) static void name(void **)
#define CASE cmocka_unit_test

#endif
