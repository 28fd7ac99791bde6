/* Network formats that are not read. */
#ifndef CS_OTHER_FORMATS_H
#define CS_OTHER_FORMATS_H

#include <cubesim/scope.h>

/* Refuses a file whose extension shows such a format, and says how to convert it. */
void cs_refuse_other_formats(cube_scope *scope, const char *path);

#endif
