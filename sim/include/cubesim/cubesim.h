/* All of libcubesim. It is licensed under the GPL, version 3 or later, as is GSL, which it uses. */
#ifndef CUBESIM_CUBESIM_H
#define CUBESIM_CUBESIM_H

#include <cubesim/balance.h>
#include <cubesim/fit.h>
#include <cubesim/inspect.h>
#include <cubesim/machine.h>
#include <cubesim/network.h>
#include <cubesim/plugin.h>
#include <cubesim/report.h>
#include <cubesim/sweep.h>

#endif
