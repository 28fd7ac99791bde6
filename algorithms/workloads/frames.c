#include "workloads/frames.h"
#include "workloads/automaton.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void cs_check_frames(cube_scope *scope, const char *directory)
{
    char *existing = cube_format(scope, "%s", directory);
    struct stat about = {};
    int failed = 0;
    while ((failed = stat(existing, &about)) != 0 && errno == ENOENT && strcmp(existing, ".") != 0)
        existing = dirname(existing);
    /* Only trying tells: permissions do not bind root, and some file systems take no files at all. */
    char *trial = cube_format(scope, "%s/.cubesim-XXXXXX", existing);
    int file = failed ? -1 : mkstemp(trial);
    if (file < 0)
        cube_fail(scope, CUBE_REFUSED, "frames=%s cannot be written: %s", directory, strerror(errno));
    close(file);
    unlink(trial);
}

static void make_directories(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777); /* opening the file will tell if this failed */
        *slash = '/';
    }
}

void cs_write_frame(cube_scope *scope, const char *directory, uint32_t number, const uint8_t *grid,
                    uint32_t side)
{
    static const uint8_t colours[][3] = {
        [CS_EMPTY] = {255, 255, 255}, [CS_RIGHTWARD] = {0, 0, 255}, [CS_DOWNWARD] = {255, 0, 0}};
    char *path = cube_format(scope, "%s/%05u.ppm", directory, number);
    uint8_t *pixels = cube_alloc(scope, side, sizeof *colours);
    if (number == 0)
        make_directories(path);
    FILE *file = fopen(path, "wb");
    bool written = file && fprintf(file, "P6\n%u %u\n255\n", side, side) > 0;
    for (uint32_t row = 0; written && row < side; row++) {
        for (size_t i = 0; i < side; i++)
            memcpy(pixels + i * sizeof *colours, colours[*grid++], sizeof *colours);
        written = fwrite(pixels, sizeof *colours, side, file) == side;
    }
    if ((file && fclose(file) != 0) || !written)
        cube_fail(scope, CUBE_ERROR, "cannot write %s: %s", path, strerror(errno));
    cube_release(scope, pixels);
    cube_release(scope, path);
}
