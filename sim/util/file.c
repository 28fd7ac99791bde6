#include "util/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void close_file(void *file)
{
    fclose(file);
}

[[noreturn]] static void refuse_file_size(cube_scope *scope, const char *path, size_t limit)
{
    cube_fail(scope, CUBE_REFUSED, "%s: larger than the limit of %zu MiB", path, limit >> 20);
}

cube_text cs_read_text_file(cube_scope *scope, const char *path, size_t limit)
{
    constexpr size_t CHUNK = 1 << 18;
    FILE *file = fopen(path, "rb");
    if (!file)
        cube_fail(scope, CUBE_REFUSED, "%s: %s", path, strerror(errno));
    cube_defer(scope, close_file, file);
    struct stat file_status;
    size_t expected = fstat(fileno(file), &file_status) == 0 ? (size_t)file_status.st_size : 0;
    if (expected > limit)
        refuse_file_size(scope, path, limit);

    size_t capacity = 0;
    size_t length = 0;
    char *bytes = cube_grow(scope, nullptr, &capacity, expected + CHUNK + 1, 1);
    for (size_t read_count = CHUNK; read_count == CHUNK; length += read_count) {
        bytes = cube_grow(scope, bytes, &capacity, length + CHUNK + 1, 1);
        read_count = fread(bytes + length, 1, CHUNK, file);
        if (ferror(file))
            cube_fail(scope, CUBE_REFUSED, "%s: %s", path, strerror(errno));
        if (memchr(bytes + length, '\0', read_count))
            cube_fail(scope, CUBE_REFUSED,
                      "%s: holds NUL bytes, so it is UTF-16 or binary; save it as UTF-8 text", path);
        if (length + read_count > limit)
            refuse_file_size(scope, path, limit);
    }
    bytes[length] = '\0'; // NOLINT(clang-analyzer-security.ArrayBound): the capacity exceeds length
    size_t bom_length = strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return (cube_text){path, bytes + bom_length, length - bom_length};
}

char *cube_next_line(char **rest)
{
    char *line = *rest;
    if (!*line)
        return nullptr;
    char *end = line + strcspn(line, "\r\n");
    *rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return line;
}
