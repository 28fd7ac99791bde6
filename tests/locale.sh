#!/usr/bin/env bash
# An embedding program's locale changes nothing that the library reads or writes.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

cat >embed.c <<'END'
#include <cubesim/cubesim.h>
#include <locale.h>
#include <string.h>

static cube_error error;
static char decimal_point;

static bool write_row(void *report, const cube_row *row)
{
    char buffer[CUBE_READABLE_SIZE];
    printf("%s %s\n", cube_readable(row, "time", buffer), cube_row_number(row, "beta") == 2.5e-6 ? "read" : "misread");
    return *localeconv()->decimal_point == decimal_point && cube_report_row(report, row, stdout, &error);
}

static FILE *open_output(void *context)
{
    return context;
}

int main(int argc, char **argv)
{
    if (argc != 2 || !setlocale(LC_ALL, argv[1]))
        return 3;
    decimal_point = *localeconv()->decimal_point;
    const char *keys[] = {"DIMENSION=2", "algorithm=REDUCE/PIPELINED", "size=1.5KIB", "beta=2.5us", "jitter=0.25",
                          "bandwidth=12.5GBIT/S", NULL};
    cube_sweep *sweep = cube_sweep_new(cube_registry_new(&error), &(cube_request){.arguments = keys}, &error);
    bool done = sweep != NULL;
    for (cube_report_format format = CUBE_TABLE; done && format <= CUBE_LATEX; format++) {
        cube_report_options options = {.format = format, .x = format == CUBE_GNUPLOT ? "size" : NULL};
        cube_report *report = cube_report_new(cube_sweep_columns(sweep), &options, &error);
        done = report && cube_sweep_run(sweep, &(cube_runner){.row = write_row, .context = report}, &error) &&
               cube_report_end(report, stdout, &error);
    }
    for (cube_export_format format = CUBE_EXPLANATION; done && format <= CUBE_DOT; format++)
        done = cube_sweep_export(sweep, &(cube_exporter){.format = format, .open = open_output, .context = stdout}, &error);
    fputs(error.message, stderr);
    return !done || *localeconv()->decimal_point != decimal_point;
}
END
cc -I"$source/sim/include" embed.c -L"$build" -lcubesim -Wl,-rpath,"$build" -o embed
./embed C >plain.out
for name in de_DE tr_TR; do
    localedef -i "$name" -f UTF-8 "./$name"
    LOCPATH=$PWD ./embed "$name" | diff plain.out -
done
