/* Pictures of the traffic grid, as PPM files. */
#ifndef CS_FRAMES_H
#define CS_FRAMES_H

#include <cubesim/scope.h>

/* Refuses a directory in which pictures cannot be written. Leaves nothing behind. */
void cs_check_frames(cube_scope *scope, const char *directory);
void cs_write_frame(cube_scope *scope, const char *directory, uint32_t number, const uint8_t *grid,
                    uint32_t side);

#endif
