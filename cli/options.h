/* The command line, as both programs take it. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <cubesim/cubesim.h>

typedef struct cli_options {
    cube_scope *scope;
    CUBE_ARRAY(const char *) operands; /* the first is the command */
    CUBE_ARRAY(const char *) settings; /* key=value; a nullptr follows the last */
    CUBE_ARRAY(const char *) plugins;
    const char *output, *over, *save;
    cube_report_options report;
    bool has_format, resume, quiet, help, version;
    unsigned jobs;
    size_t memory;
} cli_options;

cli_options cli_parse_options(cube_scope *scope, int argc, char **argv);

/* The operand at `index`, which must be the last; nullptr if there is none. */
const char *cli_get_last_operand(const cli_options *options, size_t index);

/* The operands from `first_operand` up to `end_operand`, as the null-terminated `configs` of a cube_request.
 */
const char *const *cli_get_configs(const cli_options *options, size_t first_operand, size_t end_operand);

/* The index of the first operand that is a log. If the command `takes_configs`, the operand after its name is
 * one, and so are the .json files that follow it. Refuses a config among the logs. */
size_t cli_find_first_log(const cli_options *options, bool takes_configs);

#endif
