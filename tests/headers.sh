#!/usr/bin/env bash
# Each public header compiles alone as C99 and as C++11, and the example plug-ins, which expand its macros, as C99.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

options=(-Wall -Wextra -Wno-missing-field-initializers -Wpedantic -Werror -fsyntax-only -I"$source/sim/include")
for header in "$source"/sim/include/cubesim/*.h; do
    echo "#include <cubesim/${header##*/}>" >"${header##*/}.c"
done
cc -std=c99 "${options[@]}" ./*.h.c "$source"/examples/*.c
c++ -std=c++11 "${options[@]}" -x c++ ./*.h.c
