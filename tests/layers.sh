#!/usr/bin/env bash
# Dependencies run one way: between the directories of sim/, between its files, and from parameters to typed
# structures.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"
cd "$source"

# Each directory includes only itself and those before it in sim/meson.build.
allowed=none
while read -r directory; do
    allowed="$allowed|$directory"
    stray=$(grep -E '^#include "[a-z]+/' "sim/$directory"/*.[ch] | grep -Ev "\"($allowed)/" || true)
    [ -z "$stray" ] || fail "an include of a later layer: $stray"
done < <(sed -n "s/^subdir('\(.*\)')/\1/p" sim/meson.build)

# Besides the public headers, built-in topologies and algorithms include only these of sim/.
allowed='engine/max_min_solver|formats/(table|xml)|plugin/builtin_api|util/(fields|number|random|shape|string_table|text)'
directories=$(sed -n "s/^subdir('\(.*\)')/\1/p" sim/meson.build | paste -sd'|')
stray=$(grep -rE "^#include [\"<](\.\./|($directories)/)" algorithms topologies | grep -Ev "\"($allowed)\.h\"" || true)
[ -z "$stray" ] || fail "a built-in includes a private header: $stray"

# A source file and its header are one module, and the modules' includes have no cycle.
list_sources() { find sim algorithms topologies cli -name '*.[ch]' -not -path 'sim/include/*'; }
list_sources | xargs grep -H '^#include "' |
    sed -E 's/^(sim\/|algorithms\/|topologies\/|cli\/)(.*)\.[ch]:#include "(.*)\.h".*/\2 \3/' |
    tsort >/dev/null || fail "the includes have a cycle"

# Only the layers that declare and resolve parameters name a key of the library, or index a point's values. The
# engine and the platform come before those layers, so they cannot even include them.
keys=$(sed -n '/^enum/,/CS_CORE_KEYS/s/^ *\(CS_[A-Z_]*\).*/\1/p' sim/plugin/keys.h | paste -sd'|')
[ -n "$keys" ] || fail "found no keys in sim/plugin/keys.h"
stray=$(find sim -name '*.[ch]' -not -path 'sim/plugin/*' -not -path 'sim/config/*' -not -path 'sim/workload/resolve_*' -print0 |
    xargs -0 grep -nE "\b($keys)\b|point->(values|derived)\[" || true)
[ -z "$stray" ] || fail "a parameter is read outside config/ and workload/resolve_*: $stray"
stray=$(grep -nE 'cube_(given|integer|real|string|chosen|list)\(' sim/{platform,engine}/*.[ch] sim/experiment/{sweep,rows,best}*.c || true)
[ -z "$stray" ] || fail "the engine, the platform or the sweep reads a key by name: $stray"
