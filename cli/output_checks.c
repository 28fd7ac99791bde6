#include "output_checks.h"
#include "util/text.h"

#include <string.h>

bool cli_is_same_file(const char *path, const struct stat *file)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

void cli_check_output_name(const cli_options *options)
{
    const char *extension = strrchr(options->output, '.');
    if (!extension)
        return;
    bool writes_svg = options->operands.count > 1 && strcmp(options->operands.at[0], "export") == 0 &&
                      cs_find_word("svg network", options->operands.at[1]) >= 0;
    if (writes_svg && cs_find_word(".png .pdf .eps .jpg .jpeg", extension) >= 0)
        cube_fail(options->scope, CUBE_REFUSED,
                  "-o %s: the picture is SVG; write a .svg file, which rsvg-convert can convert",
                  options->output);
    if (!writes_svg && cs_find_word(".svg .png .pdf .eps .jpg .jpeg", extension) >= 0)
        cube_fail(options->scope, CUBE_REFUSED,
                  "-o %s: only export svg and export network write pictures, as SVG; for a sweep, use "
                  "--format gnuplot | gnuplot > figure.svg",
                  options->output);
    if (cs_find_word(".xlsx .xls .ods", extension) >= 0)
        cube_fail(options->scope, CUBE_REFUSED, "-o %s: write a .csv file, which spreadsheets open",
                  options->output);
}

typedef struct output_file {
    cube_scope *scope;
    const char *path;
    struct stat identity;
} output_file;

/* False unless `path` names a regular file that exists. */
static bool find_output_file(cube_scope *scope, const char *path, output_file *output)
{
    *output = (output_file){scope, path};
    return path && stat(path, &output->identity) == 0 && S_ISREG(output->identity.st_mode);
}

static void check_input(const output_file *output, const char *input_path)
{
    if (cli_is_same_file(input_path, &output->identity))
        cube_fail(output->scope, CUBE_REFUSED, "writing %s would overwrite an input, %s; choose another name",
                  output->path, input_path);
}

/* Without a sweep the keys' types are unknown, so each value of `key=a,b` may be a path, unless it is text.
 */
static void check_setting(const output_file *output, const char *setting)
{
    const char *value = strchr(setting, '=');
    if (cs_find_word("label title", cs_copy_trimmed(output->scope, setting, (size_t)(value - setting))) >= 0)
        return;
    for (size_t length; *value++; value += length) {
        length = strcspn(value, ",");
        check_input(output, cs_copy_trimmed(output->scope, value, length));
    }
}

void cli_check_output_is_no_input(const cli_options *options, const cube_sweep *sweep)
{
    output_file output;
    if (!find_output_file(options->scope, options->output, &output))
        return;
    const char *command = options->operands.at[0];
    /* The operand of list and the first operand of export are names, not paths. */
    for (size_t i = cs_find_word("list export", command) >= 0 ? 2 : 1; i < options->operands.count; i++)
        check_input(&output, options->operands.at[i]);
    for (size_t i = 0; i < options->plugins.count; i++)
        check_input(&output, options->plugins.at[i]);
    for (size_t i = 0; sweep && cube_sweep_input_at(sweep, i); i++)
        check_input(&output, cube_sweep_input_at(sweep, i));
    for (size_t i = 0; !sweep && i < options->settings.count; i++)
        check_setting(&output, options->settings.at[i]);
}

void cli_check_measured_inputs(const cli_options *options, const cube_measured *measured)
{
    const char *output_paths[] = {options->output, options->save};
    for (size_t i = 0; i < CUBE_COUNT(output_paths); i++) {
        output_file output;
        if (find_output_file(options->scope, output_paths[i], &output))
            for (size_t input = 0; input < measured->input_paths.count; input++)
                check_input(&output, measured->input_paths.at[input]);
    }
}
