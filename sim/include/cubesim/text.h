/* Reading users' files and the quantities in them. */
#ifndef CUBESIM_TEXT_H
#define CUBESIM_TEXT_H

#include <cubesim/scope.h>

/* A whole file, without its byte-order mark and ending in a NUL. Its reader may write to it. */
typedef struct cube_text {
    const char *path;
    char *bytes;
    size_t length;
    const char *options; /* the library's, for its built-in readers */
} cube_text;

/* A number that is at least 0, and also a fraction in lowest terms unless `denominator` is 0. */
typedef struct cube_number {
    double value;
    uint64_t numerator, denominator;
    bool has_unit; /* the value is then in seconds, bytes or bytes a second */
} cube_number;

typedef enum cube_measure { CUBE_PLAIN, CUBE_SECONDS, CUBE_BYTES, CUBE_BYTES_PER_SECOND } cube_measure;

/* Cuts the next line off `*rest`, in place and without its ending. NULL after the last. */
CUBE_API char *cube_next_line(char **rest);

/* Reads "2.5", "2 us", "1KiB" or "400Gb/s". Returns NULL, or what is wrong and what would do. */
CUBE_API const char *cube_parse_number(const char *text, cube_measure measure, cube_number *out);

/* Folds bytes into a running 64-bit digest. It guards against accidents, not forgery. */
CUBE_API uint64_t cube_digest(uint64_t digest, const void *bytes, size_t length);

#endif
