#include "output/csv.h"
#include "output/report_gnuplot.h"
#include "output/report_jsonl.h"
#include "output/report_table.h"

#include <errno.h>
#include <string.h>

typedef struct arguments {
    const cube_columns *columns;
    const cube_report_options *options;
    const cube_row *row;
    FILE *file;
    cube_row_taker *on_row;
    void *context;
    size_t length;
} arguments;

static void initialize_report(cube_scope *scope, void *context)
{
    static const cs_report_format *const formats[] = {
        [CUBE_TABLE] = &cs_table_format,     [CUBE_CSV] = &cs_csv_format,
        [CUBE_JSONL] = &cs_jsonl_format,     [CUBE_MARKDOWN] = &cs_table_format,
        [CUBE_GNUPLOT] = &cs_gnuplot_format, [CUBE_LATEX] = &cs_table_format,
    };
    const arguments *args = context;
    cube_report *report = (cube_report *)scope;
    report->columns = args->columns;
    report->options = *args->options;
    report->format = formats[report->options.format];
    if ((report->options.x || report->options.y) && report->options.format != CUBE_GNUPLOT)
        cube_fail(scope, CUBE_REFUSED, "--x and --y go with --format gnuplot");
    if (report->format->prepare)
        report->format->prepare(report);
}

cube_report *cube_report_new(const cube_columns *columns, const cube_report_options *options,
                             cube_error *error)
{
    return cs_handle_new(sizeof(cube_report), initialize_report,
                         &(arguments){.columns = columns, .options = options}, error);
}

void cube_report_free(cube_report *report)
{
    cs_handle_free(report);
}

static void write_row_or_end(cube_scope *scope, void *context)
{
    const arguments *args = context;
    cube_report *report = (cube_report *)scope;
    if (args->row && !report->started && report->format->header)
        report->format->header(report, args->row, args->file);
    report->started |= args->row != nullptr;
    if (args->row)
        report->format->row(report, args->row, args->file);
    else if (report->format->end)
        report->format->end(report, args->file);
    if ((!args->row && fflush(args->file) != 0) || ferror(args->file))
        cube_fail(scope, CUBE_ERROR, "cannot write the results: %s", strerror(errno));
}

bool cube_report_row(cube_report *report, const cube_row *row, FILE *out, cube_error *error)
{
    return cube_catch(&report->scope, write_row_or_end, &(arguments){.row = row, .file = out}, error);
}

bool cube_report_end(cube_report *report, FILE *out, cube_error *error)
{
    return cube_catch(&report->scope, write_row_or_end, &(arguments){.file = out}, error);
}

static void read_rows(cube_scope *scope, void *context)
{
    arguments *args = context;
    cube_report *report = (cube_report *)scope;
    if (!report->format->read)
        cube_fail(scope, CUBE_REFUSED, "only CSV and JSON Lines can be read back");
    const char **cells = CUBE_NEW(scope, const char *, report->columns->count);
    for (size_t bytes; (bytes = report->format->read(report, args->file, args->length == 0, cells)) > 0;) {
        cube_error error;
        if (!args->on_row(args->context, &(cube_row){report->columns, cells}, &error))
            cs_rethrow(scope, &error);
        args->length += bytes;
    }
    if (ferror(args->file))
        cube_fail(scope, CUBE_REFUSED, "%s", strerror(errno));
    report->started = args->length > 0;
}

bool cube_report_read(cube_report *report, FILE *in, cube_row_taker *on_row, void *context, size_t *length,
                      cube_error *error)
{
    arguments args = {.file = in, .on_row = on_row, .context = context};
    bool done = cube_catch(&report->scope, read_rows, &args, error);
    *length = args.length;
    return done;
}
