#!/usr/bin/env bash
# The shared library exports exactly the functions that the public headers declare, and few of them.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"
max_export_count=110

printf '#include "%s"\n' "$source"/sim/include/cubesim/*.h | cc -E -P -I"$source/sim/include" - | tr '\n;' ' \n' |
    sed -n 's/.*visibility("default")//p' | sed -E 's/^[^=]*\b(cube_[a-z0-9_]+)\(.*/\1/' | sort >declared
sed -n 's/^ *\(cube_.*\);/\1/p' "$source/sim/exports.map" | sort >listed
nm -D --defined-only "$build/libcubesim.so" | awk '{ print $3 }' | sort >exported

diff declared listed || fail "the public headers (<) and sim/exports.map (>) differ"
diff declared exported || fail "the public headers (<) and the library's exports (>) differ"
export_count=$(wc -l <exported)
[ "$export_count" -le "$max_export_count" ] || fail "the library exports $export_count functions; the limit is $max_export_count"

# The program has its own copy of some helpers, but must share the library's scopes with plug-ins.
nm -D --undefined-only "$build/cubesim" >imported
for function in cube_try cube_fail cube_alloc; do
    grep -qw "$function" imported || fail "cubesim does not import $function from the shared library"
done
