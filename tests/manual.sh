#!/usr/bin/env bash
# Runs the examples in the README and the manual. A block marked sh or python must succeed. In a block marked
# console, each "$ " command must print the lines that follow it, where "..." stands for any lines.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

export PKG_CONFIG_PATH="$build/meson-uninstalled" LD_LIBRARY_PATH="$build" PATH="$PATH:$source/scripts"
mkdir bin
printf '#!/bin/sh\nexec %q "$@"\n' "$(command -v "$2")" >bin/mpiexec
printf '#!/bin/sh\nshift\nexec mpiexec -n 3 "$@"\n' >bin/srun # stands in for Slurm, and drops --mpi
chmod +x bin/*
export PATH="$PWD/bin:$PATH"
for page in "$source/README.md" "$source"/docs/*.md; do
    page_directory=$(mktemp -d -p .)
    cp -r "$source/configs" "$source/examples" "$source/scripts" "$page_directory"
    ln -s "$build" "$page_directory/build"
    (cd "$page_directory" && /usr/bin/python3 "$source/tests/run_page.py" "$page")
done
