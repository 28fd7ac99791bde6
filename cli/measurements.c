#include "measurements.h"
#include "output_checks.h"

cube_measured cli_read_measurements(const cli_options *options, const cube_registry *registry,
                                    size_t first_operand)
{
    cube_measured measured =
        cube_read_measurements(options->scope, options->operands.at + first_operand,
                               options->operands.count - first_operand, options->settings.at, registry);
    cli_check_measured_inputs(options, &measured);
    if (measured.skipped_benchmarks && !options->quiet) {
        fputs("cubesim: note: these benchmarks cannot be simulated, and are skipped: ", stderr);
        cube_write_text(stderr, measured.skipped_benchmarks, CUBE_NO_MARKUP);
        putc('\n', stderr);
    }
    return measured;
}

const char *cli_format_errors(cube_scope *scope, cube_errors errors)
{
    return cube_format(scope, "the median error is %.1f%%, the 90th percentile %.1f%% and the worst %.1f%%",
                       100 * errors.median, 100 * errors.percentile_90, 100 * errors.worst);
}
