#!/usr/bin/env bash
# -o and --save replace a file only with a finished result, and never replace an input.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"
ulimit -c 0

send=(dimension=3 algorithm=send/routed)
faulty=(dimension=1 algorithm=broadcast/faulty)
printf 'bytes,time (us)\n0,2\n25000,3\n' >pingpong.csv
mkdir out

# check_unchanged NAME STATUS TEXT COMMAND...: the failing command leaves out/NAME as it was, and no other file.
check_unchanged() {
    echo old >"out/$1"
    expect "${@:2}"
    assert_equal "$(cat "out/$1")" old
    assert_equal "$(ls -A out)" "$1"
    rm "out/$1"
}

# limit_file_size KIB COMMAND...: the pipe keeps the limit from applying to the command's messages.
limit_file_size() {
    (ulimit -f "$1" && exec "${@:2}") 2>&1 | cat
}

# A failed write.
for name in a.md a.tex a.gp a.txt; do
    check_unchanged $name 1 'cannot write' limit_file_size 1 cubesim run "${send[@]}" size=1..300 -o out/$name
done
for name in a.csv a.jsonl; do
    check_unchanged $name 1 'cannot write' limit_file_size 0 cubesim run "${send[@]}" -o out/$name
done
for kind in svg html network dot trace goal msccl; do
    check_unchanged a 1 'cannot write' limit_file_size 0 cubesim export $kind dimension=2 algorithm=allreduce/ring size=1024 -o out/a
done
check_unchanged a 1 'cannot write' limit_file_size 0 cubesim explain "${send[@]}" -o out/a
check_unchanged a 1 'cannot write' limit_file_size 1 cubesim list -o out/a
check_unchanged a 1 'cannot write' limit_file_size 0 cubesim fit pingpong.csv --save out/a
expect 1 'cannot write' limit_file_size 1 cubesim export html "${send[@]}" -o out/new.html
assert_equal "$(ls -A out)" ''
expect 1 'No space left' cubesim run "${send[@]}" -o /dev/full

# Rows that were written before the disk filled can be resumed.
cubesim run "${send[@]}" size=1..300 -o complete.csv
expect 1 'cannot write' limit_file_size 4 cubesim run "${send[@]}" size=1..300 --jobs 1 -o partial.csv
head -c 4096 complete.csv | cmp - partial.csv
cubesim run "${send[@]}" size=1..300 -o partial.csv --resume
cmp complete.csv partial.csv

# One Ctrl-C, two, a hangup and a crash.
sigint=$(kill -l INT)
sweep=("${faulty[@]}" size=1..9 --jobs 1)
for name in a.md a.tex a.gp a.txt; do
    check_unchanged $name 130 "$name is unchanged" run_with_fault "$sigint" 5 run "${sweep[@]}" -o out/$name
done
check_unchanged a.md 130 'a.md is unchanged' run_with_fault "$sigint" 5 best "${sweep[@]}" -o out/a.md
check_unchanged a.md 134 'crashed' run_with_fault abort 5 run "${sweep[@]}" -o out/a.md
check_unchanged a.csv 134 'crashed' run_with_fault abort 1 run "${sweep[@]}" -o out/a.csv
check_unchanged a.csv 130 'unchanged' run_with_fault "$sigint" 1 run "${faulty[@]}" repeats=9999999 -o out/a.csv
print_status() {
    "$@" || echo "status $?"
}
check_unchanged a.md 0 'status 130' print_status run_with_fault "$sigint $sigint" 5 run "${sweep[@]}" -o out/a.md
check_unchanged a.md 0 'status 129' print_status env --default-signal=HUP FAULT="$(kill -l HUP)" FAULT_SIZE=5 \
    cubesim run "${sweep[@]}" --plugin "$build/tests/fault_plugin.so" -o out/a.md

# The next run removes the temporary file that SIGKILL left.
echo old >out/a.md
expect 0 'status 137' print_status run_with_fault "$(kill -l KILL)" 5 run "${sweep[@]}" -o out/a.md
assert_equal "$(cat out/a.md)" old
cubesim run "${send[@]}" -o out/a.md
assert_equal "$(ls -A out)" a.md

# A run that fails is still exported.
echo old >deadlock.txt
expect 1 deadlock cubesim explain topology=ring nodes=3 algorithm=allgather/ring-blocking send_mode=synchronous -o deadlock.txt
grep -q deadlock deadlock.txt

# Symbolic links and permissions stay.
cubesim run "${send[@]}" -o expected.md
echo old >out/a.md
chmod 640 out/a.md
ln -s a.md out/link.md
ln -s out/link.md chain.md
ln -s out/missing.md dangling.md
for link in chain.md dangling.md; do
    cubesim run "${send[@]}" -o $link
    assert_equal "$(stat -c %F $link)" 'symbolic link'
    cmp expected.md $link
done
assert_equal "$(stat -c '%F %a' out/a.md)" 'regular file 640'

# File descriptors and FIFOs are written in place.
echo old >appended.md
cubesim run "${send[@]}" --format markdown -o /dev/stdout >>appended.md
cat <(echo old) expected.md | cmp - appended.md
cubesim run "${send[@]}" --format markdown -o /dev/stdout | cmp expected.md -
mkfifo fifo.md
cubesim run "${send[@]}" -o fifo.md &
cmp expected.md fifo.md
wait $!
assert_equal "$(stat -c %F fifo.md)" fifo

# A refusal, a lock or a resume from other content leaves the file.
rm out/*
check_unchanged a.csv 2 'beta' cubesim run "${send[@]}" bta=1 -o out/a.csv
check_unchanged a.csv 2 'another sweep' cubesim run "${send[@]}" -o out/a.csv --resume
check_unchanged a.csv 2 'another run is writing' flock out/a.csv cubesim run "${send[@]}" -o out/a.csv
check_unchanged a 2 'name the same file' cubesim fit pingpong.csv -o out/a --save ./out/a
expect 2 'name the same file' cubesim fit pingpong.csv -o new.csv --save new.csv

# No command overwrites an input, under any of its names.
echo '0 1' >pair.edges
ln pair.edges hard-link
ln -s pair.edges symbolic-link
echo '{"topology": "graph", "file": "pair.edges", "algorithm": "send/routed"}' >graph.json
for command in run table best explain 'export dot'; do
    for name in graph.json pair.edges hard-link symbolic-link; do
        # shellcheck disable=SC2086 # export takes an operand
        expect 2 'overwrite an input' cubesim $command graph.json nodes=2 -o $name
    done
done
printf 'algorithm,size,measured\nsend/routed,1,11\nsend/routed,9,19\n' >measured.csv
expect 2 'overwrite an input' cubesim compare graph.json measured.csv -o pair.edges
expect 2 'overwrite an input' cubesim compare graph.json measured.csv -o measured.csv
expect 2 'overwrite an input' cubesim fit measured.csv topology=graph file=pair.edges --save hard-link
mkdir tables
printf 'topology,file,algorithm,size,measured\ngraph,../pair.edges,send/routed,1kB,3us\nring,,send/routed,9kB,7us\n' >tables/networks.csv
echo '{"nodes": 2, "beta": "1us", "bandwidth": "1GB/s"}' >tables/machine.json
for option in -o --save; do
    expect 2 'overwrite an input, tables/../pair.edges' cubesim fit tables/networks.csv nodes=2 $option hard-link
    expect 2 'overwrite an input' cubesim fit tables/networks.csv nodes=2 size=2kB.. $option pair.edges # in a row that is left out
done
expect 2 'overwrite an input' cubesim compare tables/machine.json tables/networks.csv size=2kB.. -o pair.edges
expect 2 'overwrite an input' cubesim fit pingpong.csv --save pingpong.csv
cp "$build/tests/fault_plugin.so" plugin.so
expect 2 'overwrite an input' cubesim list --plugin plugin.so -o ./plugin.so
assert_equal "$(cat pair.edges)" '0 1'
cubesim run "${send[@]}" label=partial.csv -o partial.csv # a label is no path
