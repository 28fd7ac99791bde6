/* Writing a fitted model as a machine file. */
#ifndef CS_CALIBRATION_CONFIG_H
#define CS_CALIBRATION_CONFIG_H

#include "experiment/calibration_model.h"

/* Sets the `config` and `costs` of `machine`. */
void cs_describe_machine(cube_scope *scope, const cs_model *model, const char *const *arguments,
                         cube_machine *machine);

#endif
