/* The internal state of a report, and the interface that each report format implements. */
#ifndef CS_REPORT_FORMAT_H
#define CS_REPORT_FORMAT_H

#include "util/scope.h"
#include "util/text.h"

#include <cubesim/report.h>

typedef struct cs_report_format {
    void (*prepare)(cube_report *report); /* may refuse the options; may be nullptr */
    void (*header)(cube_report *report, const cube_row *first, FILE *out); /* may be nullptr */
    void (*row)(cube_report *report, const cube_row *row, FILE *out);
    void (*end)(cube_report *report, FILE *out); /* may be nullptr */
    /* Fills `cells` from the next complete row. Returns the bytes consumed, including any header, or 0 at the
     * end of the file. May be nullptr. */
    size_t (*read)(cube_report *report, FILE *in, bool first, const char **cells);
} cs_report_format;

struct cube_report {
    cube_scope scope;
    const cube_columns *columns;
    cube_report_options options;
    const cs_report_format *format;
    bool started;
    cs_string line;
    void *state; /* the format's own */
};

#endif
