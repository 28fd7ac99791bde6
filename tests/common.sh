# shellcheck shell=bash
# Shared by the shell tests. Each takes the build directory as $1, and runs in a temporary directory.
set -euo pipefail
build=$(realpath "$1")
source=$(realpath "$(dirname "$0")/..")
export source PATH="$build:$PATH"
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$temporary_directory"

fail() {
    echo "$*" >&2
    exit 1
}

# expect STATUS TEXT COMMAND...: the command exits with STATUS, and prints TEXT on either stream.
expect() {
    local expected_status=$1 text=$2 status=0
    shift 2
    "$@" >stdout.txt 2>stderr.txt || status=$?
    [ "$status" = "$expected_status" ] || fail "$*: exit status $status, expected $expected_status: $(cat stderr.txt)"
    grep -qF -- "$text" stdout.txt stderr.txt || fail "$*: does not print '$text': $(cat stdout.txt stderr.txt)"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [ "$1" = "$2" ] || fail "line ${BASH_LINENO[0]}: got '$1', expected '$2'"
}

# build_plugin SOURCE OUTPUT [FLAGS...]: compiles against the headers in the source tree.
build_plugin() {
    "${CC:-cc}" -shared -fPIC -I"$source/sim/include" "$1" -o "$2" "${@:3}"
}

# run_with_fault FAULT SIZE ARGUMENT...: runs cubesim with fault_plugin.c, which documents FAULT and SIZE.
run_with_fault() {
    FAULT=$1 FAULT_SIZE=$2 cubesim "${@:3}" --plugin "$build/tests/fault_plugin.so"
}
