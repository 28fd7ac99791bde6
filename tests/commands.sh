#!/usr/bin/env bash
# The command line: exit statuses, plug-ins, resuming and fitting.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

send=(run dimension=3 algorithm=send/routed)
expect 0 ',ok,33,' cubesim "${send[@]}"
expect 0 '"time":33' cubesim "${send[@]}" --format jsonl
expect 1 'deadlock' cubesim run topology=ring nodes=3 algorithm=allgather/ring-blocking send_mode=synchronous
expect 2 'unknown option --frobnicate' cubesim "${send[@]}" --frobnicate
expect 2 'no command' cubesim
expect 2 "is a sweep; choose one value of dimension, as in 'dimension=2'" cubesim explain dimension=2,3 algorithm=send/routed
expect 0 'destination' cubesim list send/routed
expect 0 'k-1,yes' cubesim table nodes=16
expect 0 '(k-1)/(b-1) - 1,no' cubesim table nodes=16
expect 0 '16 to 4096: allreduce/rotated' cubesim best dimension=3 algorithm=allreduce/partition,allreduce/rotated size=1..4096:x16 --format table
cubesim list --format markdown | diff - <(tail -n +5 "$source/docs/reference.md")

# The configs give what results/ shows.
"$source/scripts/results" --check "$build/cubesim" >&2

for config in "$source"/configs/*.json; do # whatever command it is meant for, run accepts it
    (cubesim run "$config" --jobs 1 || true) | head -n 1 | grep -q ',status,' || fail "run refuses $config"
done

# Each command has its own help, whose examples work. Those of fit and compare need logs.
for command in run table list best explain export fit compare; do
    expect 0 "Usage: cubesim $command" cubesim "$command" --help
    sed '1,/^Example:/d' stdout.txt >example.sh
    grep -q "cubesim $command" example.sh
    [[ $command = fit || $command = compare ]] || bash -e example.sh >/dev/null
done
expect 0 'cubesim/configs' cubesim list
expect 0 'the links of a node' cubesim list broadcast/pipelined

# Plug-ins.
build_plugin "$source/examples/chain.c" chain.so
sed 's/CUBE_PLUGIN(.*/const cube_plugin cubesim_plugin = {99, NULL, algorithms};/' "$source/examples/chain.c" >old.c
build_plugin old.c old.so
echo 'int nothing;' >empty.c
build_plugin empty.c empty.so
expect 0 'broadcast/chain' cubesim list --plugin chain.so
expect 2 'ABI version 99' cubesim list --plugin old.so
expect 2 'cubesim_plugin is missing' cubesim list --plugin empty.so
expect 2 'already taken' cubesim list --plugin chain.so --plugin ./chain.so

# check_mutant SED_SCRIPT STATUS TEXT: the example plug-in, so edited, exits with STATUS and prints TEXT.
check_mutant() {
    sed "$1" "$source/examples/chain.c" >mutant.c
    build_plugin mutant.c mutant.so
    expect "$2" "$3" cubesim run --plugin mutant.so topology=complete nodes=3 algorithm=broadcast/chain
}
check_mutant 's/&chain, NULL/\&chain/' 0 ',ok,22,'
check_mutant '/plan->steps/d' 1 'has not set plan->steps'
check_mutant 's/goal.ranks - 1/goal.ranks/' 1 'it took 22, but its closed form (k-1)(β + mμ) gives 33'

# --resume refuses the rows of another sweep or plug-in.
printf '{"topology":"ring"}' >foreign.json
expect 2 'another sweep' cubesim "${send[@]}" -o foreign.json --resume
cubesim best dimension=2 algorithm=scatter -o best.csv
expect 2 'other candidates' cubesim best dimension=2 algorithm=gather -o best.csv --resume
expect 2 'gnuplot > figure.svg' cubesim "${send[@]}" -o figure.svg
expect 1 'cannot write' bash -c 'cubesim --version >/dev/full'
cubesim run dimension=2 algorithm=broadcast/chain --plugin chain.so -o chain.csv
build_plugin "$source/examples/chain.c" chain.so -O2
expect 2 'another version' cubesim run dimension=2 algorithm=broadcast/chain --plugin chain.so -o chain.csv --resume

# A file that ends inside a row is resumed from that row.
sweep=(run topology=ring 'nodes=3..60' 'algorithm=allgather/ring,scatter')
cubesim "${sweep[@]}" -o complete.csv
head -c 5000 complete.csv >partial.csv
cubesim "${sweep[@]}" -o partial.csv --resume
cmp complete.csv partial.csv

# A machine is fitted to a log, and compared with it.
{
    echo '# Collective test starting: all_gather_perf'
    printf '#  Rank %d Group 0 Pid 1 on %s device 0\n' 0 a 1 a 2 b 3 b
    echo '# size count type redop root time algbw busbw'
    printf '%d 1 float none -1 %s 0.00 0.00\n' 4096 20.10 400000 31.00 40000000 1020.00 400000000 10020.0
} >gather.log
expect 0 'bandwidth of dimension 1' cubesim fit gather.log --save machine.json
expect 0 'Over 4 measurements' cubesim compare machine.json gather.log --format table
cubesim compare machine.json gather.log -o complete.csv
tr -d '\r' <complete.csv | awk -F, 'NR > 1 && ($NF > 0.05 || $NF < -0.05 || $NF == "") { exit 1 }'
head -3 complete.csv >partial.csv
cubesim compare machine.json gather.log -o partial.csv --resume
cmp complete.csv partial.csv
expect 0 'marks are measured' cubesim compare machine.json gather.log --format gnuplot
expect 2 'overwrite an input' cubesim fit gather.log --save gather.log
sed 1d gather.log >unnamed.log
expect 2 'no algorithm is given' cubesim compare machine.json unnamed.log
cubesim compare machine.json unnamed.log algorithm=allgather | cmp - complete.csv
expect 2 'did not measure algorithm=allreduce' cubesim compare machine.json unnamed.log algorithm=allreduce
sed 's/none -1 \([0-9.]*\) 0.00 0.00/sum -1 \1 4.00 7.00/' unnamed.log >summed.log
expect 2 'fit only: allreduce' cubesim compare machine.json summed.log algorithm=alltoall
# The ranks of this reduce finish after 1, 1, 2 and 2 messages of 4 µs.
printf '# OSU MPI Reduce Latency Test\n# Size Avg Latency(us)\n1000 6.00\n' >average.log
echo '{"beta": "3us", "bandwidth": "1GB/s", "send_mode": "synchronous"}' >plain.json
average=(cubesim compare plain.json average.log topology=complete nodes=4 algorithm=reduce/binomial)
expect 0 'median error is 0.0%' "${average[@]}" --format table
expect 0 'mean_finish_time' "${average[@]}" --format table
printf 'bytes,time (us)\n0,2\n25000,3\n' >pair.csv
cubesim fit pair.csv --save link.json >/dev/null
expect 0 'median error is 0.0%' cubesim compare link.json pair.csv --format table
for machine in "$source"/configs/machines/*.json; do
    expect 0 ',ok,' cubesim run "$machine" topology=switch nodes=4 algorithm=allreduce,broadcast,alltoall total_size=1MiB
done

# With little memory, limits are still refused, and a run that outgrows it is a row.
(
    ulimit -v 300000
    expect 2 'limit' cubesim run dimension=40 algorithm=send/routed
    expect 2 'limit' cubesim "${send[@]}" size=1..100000 beta=1..100000
    expect 2 'UTF-16 or binary' cubesim run /dev/zero
    expect 1 'out of memory' cubesim run dimension=25,2 algorithm=allgather/partition
    grep -q ',ok,23,' stdout.txt
)
