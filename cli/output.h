/* The destination of a command's results. An existing file is replaced only by a commit: until then the new
 * content goes to a temporary file in the same directory. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "options.h"

#include <sys/stat.h>

typedef struct cli_output {
    const cli_options *options;
    FILE *file;
    FILE *locked_file;          /* the old file, held open for its lock while `file` is the temporary one */
    struct stat identity;       /* of the destination, when it was opened */
    const char *path;           /* after symbolic links; null unless the destination is a regular file */
    const char *temporary_path; /* null if the destination is written in place */
    size_t resume_offset;       /* the bytes of the existing file that --resume keeps */
    bool created, begun;
    _Atomic bool committed; /* the content is at the destination, and stays there after a failure */
} cli_output;

/* Refuses a file that cannot be written, that is one of the inputs, or that another run is writing. `sweep`
 * may be null. When the scope ends, uncommitted content is discarded. */
cli_output *cli_output_open(const cli_options *options, const cube_sweep *sweep);

/* Prepares the file for writing, and returns it; null, with errno set, on failure. */
FILE *cli_output_begin(cli_output *output);

/* The same, but fails the scope instead. */
FILE *cli_output_require(cli_output *output);

/* Flushes the rows so far, and commits them unless they would replace a file and are not `resumable`. False,
 * with errno set, on failure. */
[[nodiscard]] bool cli_output_flush(cli_output *output, bool resumable);

/* Commits and closes. Fails the scope if anything could not be written. */
void cli_output_close(cli_output *output);

/* Whether an old file is still at the destination. */
bool cli_output_has_old_file(const cli_output *output);

/* For signal handlers: discards the uncommitted content of every open output. */
void cli_discard_outputs();

/* Sets `error` from errno, and returns false. */
bool cli_set_write_error(cube_error *error);

#endif
