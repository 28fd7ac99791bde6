/* A program that runs a sweep through the library, and reads its rows.
 *   cc embed.c $(pkg-config --cflags --libs cubesim) -o embed */
#include <cubesim/cubesim.h>

static bool print_row(void *context, const cube_row *row)
{
    (void)context;
    return printf("base %s takes %g\n", cube_row_text(row, "base"), cube_row_number(row, "time")) > 0;
}

int main(void)
{
    const char *arguments[] = {"nodes=64", "base=2,4,8", "algorithm=scatter/recursive", NULL};
    cube_error error;
    cube_registry *registry = cube_registry_new(&error);
    cube_sweep *sweep =
        registry ? cube_sweep_new(registry, &(cube_request){.arguments = arguments}, &error) : NULL;
    bool done = sweep && cube_sweep_run(sweep, &(cube_runner){.row = print_row}, &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    cube_sweep_free(sweep);
    cube_registry_free(registry);
    return !done;
}
