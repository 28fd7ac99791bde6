/* Reading a user's text file. */
#ifndef CS_FILE_H
#define CS_FILE_H

#include <cubesim/text.h>

/* Refuses a file that cannot be read, is longer than `limit` bytes, or is UTF-16 or binary. */
cube_text cs_read_text_file(cube_scope *scope, const char *path, size_t limit);

#endif
