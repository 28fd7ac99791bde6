/* Times a simulation through the library, from its arguments to its row, as an embedding program would run
 * it. Prints the CPU seconds and the hops of one run. */
#include <cubesim/cubesim.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool count_row_hops(void *context, const cube_row *row)
{
    double *hops = context;
    *hops += cube_row_number(row, "hops");
    if (cube_row_failed(row))
        fprintf(stderr, "%s: %s\n", cube_row_text(row, "status"), cube_row_text(row, "note"));
    return !cube_row_failed(row);
}

static bool run_request(const cube_registry *registry, const cube_request *request, double *hops,
                        cube_error *error)
{
    cube_runner runner = {.row = count_row_hops, .context = hops, .jobs = 1};
    cube_sweep *sweep = cube_sweep_new(registry, request, error);
    if (!sweep)
        return false;
    bool done = cube_sweep_run(sweep, &runner, error);
    cube_sweep_free(sweep);
    return done;
}

int main(int argc, char **argv)
{
    int runs = argc > 2 ? (int)strtol(argv[1], nullptr, 10) : 0;
    if (runs < 1) {
        fputs("usage: api RUNS key=value ...\n", stderr);
        return 2;
    }
    cube_error error;
    cube_registry *registry = cube_registry_new(&error);
    if (!registry) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    cube_request request = {.arguments = (const char *const *)argv + 2};
    double hops = 0;
    bool done = true;
    clock_t start = clock();
    for (int run = 0; done && run < runs; run++)
        done = run_request(registry, &request, &hops, &error);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (done)
        printf("%g %.0f\n", seconds / runs, hops / runs);
    else
        fprintf(stderr, "%s\n", error.message);
    cube_registry_free(registry);
    return !done;
}
