#include "setup.h"
#include "crash.h"

void cli_raise_error(cube_scope *scope, const cube_error *error)
{
    cube_fail(scope, error->status, "%s", error->message);
}

int cli_report_error(const cube_error *error)
{
    fputs("cubesim: ", stderr);
    cube_write_text(stderr, error->message, CUBE_NO_MARKUP);
    putc('\n', stderr);
    return error->status == CUBE_REFUSED || error->status == CUBE_SKIPPED ? CLI_REFUSED : CLI_FAILED;
}

static void free_registry(void *registry)
{
    cube_registry_free(registry);
}

const cube_registry *cli_load_registry(const cli_options *options)
{
    cube_error error;
    cube_registry *registry = cube_registry_new(&error);
    if (!registry)
        cli_raise_error(options->scope, &error);
    cube_defer(options->scope, free_registry, registry);
    if (options->plugins.count)
        cli_install_crash_handler(options, registry);
    for (size_t i = 0; i < options->plugins.count; i++)
        if (!cube_registry_load(registry, options->plugins.at[i], &error))
            cli_raise_error(options->scope, &error);
    for (size_t i = 0; cube_registry_notice_at(registry, i); i++)
        fprintf(stderr, "cubesim: note: %s\n", cube_registry_notice_at(registry, i));
    return registry;
}

static void free_sweep(void *sweep)
{
    cube_sweep_free(sweep);
}

cube_sweep *cli_create_sweep(const cli_options *options, const cube_registry *registry, cube_request request)
{
    if (options->over && !request.over)
        cube_fail(options->scope, CUBE_REFUSED, "--over goes with `cubesim best`");
    if (options->save)
        cube_fail(options->scope, CUBE_REFUSED, "--save goes with `cubesim fit`; -o writes the results");
    request.arguments = request.entries ? nullptr : options->settings.at; /* entries hold theirs */
    request.memory = options->memory;
    cube_error error;
    cube_sweep *sweep = cube_sweep_new(registry, &request, &error);
    if (!sweep)
        cube_fail(options->scope, CUBE_REFUSED, "%s", error.message);
    cube_defer(options->scope, free_sweep, sweep);
    return sweep;
}

cube_sweep *cli_load_sweep(const cli_options *options, cube_request request)
{
    return cli_create_sweep(options, cli_load_registry(options), request);
}
