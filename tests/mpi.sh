#!/usr/bin/env bash
# Every collective on real MPI ranks, and sweeps distributed over them.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"
mpiexec=$2

# check_execution RANKS KEYS...: every row ran, and matched MPI's own collective.
check_execution() {
    "$mpiexec" -n "$1" cubesim-mpi execute "${@:2}" -o real.jsonl
    [ "$(grep -c '"matches_mpi":"yes"' real.jsonl)" = "$(wc -l <real.jsonl)" ] || fail "$*: $(grep -v '"matches_mpi":"yes"' real.jsonl)"
}

collectives=send,multicast,broadcast,scatter,gather,reduce,allreduce,total-exchange,transposition,reduce-scatter,prefix-sum,shift,barrier
check_execution 4 dimension=2 algorithm=$collectives size=13 root=1
for collective in ${collectives//,/ }; do
    grep -q "\"algorithm\":\"$collective/" real.jsonl
done
check_execution 6 shape=3x2 algorithm=alltoall,allreduce,scan size=5000
check_execution 4 dimension=2 window=2 values=5,-2,7,3 op=max,product algorithm=reduce/recursive,scan,scatter/rotated send_mode=synchronous
check_execution 6 shape=2x3 along=1 values=5,-2,7,3,1,4 algorithm=allreduce/ring,scatter/recursive,gather/spanning-tree
check_execution 3 topology=tree depth=1 among=leaves 'algorithm=reduce/spanning-tree,gather/spanning-tree'
build_plugin "$source/examples/chain.c" chain.so
check_execution 3 topology=ring algorithm=broadcast/chain --plugin chain.so
build_plugin "$source/examples/line.c" line.so
check_execution 3 topology=complete algorithm=allreduce/line size=4000 pieces=7 --plugin line.so
check_execution 3 topology=switch nodes=5 down=1 ranks=3 algorithm=allreduce/double-tree,allgather/ring size=300 segments=3
build_plugin "$source/tests/exchange_plugin.c" exchange.so -std=c23
check_execution 2 topology=ring algorithm=allgather/send-first size=4000000 --plugin exchange.so # above any eager limit

# An exported file, on a channel whose number is above the largest tag of any MPI.
cubesim export msccl dimension=2 algorithm=allreduce/rotated size=800 --quiet | sed 's/chan="0"/chan="2147483647"/' >far.xml
check_execution 4 schedule=far.xml size=800
expect 2 'mpiexec -n 8' "$mpiexec" -n 2 cubesim-mpi execute dimension=3 algorithm=scatter/recursive
expect 1 'deadlock' "$mpiexec" -n 2 cubesim-mpi execute topology=ring algorithm=allgather/ring-blocking send_mode=synchronous

# With the checker off, only the comparison with MPI can catch a plug-in that stops a rank short.
sed 's/step->rank > 0)/step->rank == 1)/; s/step->rank + 1 < plan->ranks)/step->rank == 0 \&\& plan)/' "$source/examples/chain.c" >short.c
build_plugin short.c short.so
expect 1 "differs from that of MPI" "$mpiexec" -n 3 cubesim-mpi execute topology=ring algorithm=broadcast/chain verify=never --plugin short.so

sweep=(run 'topology=hypercube,ring' 'nodes=4,8' 'algorithm=*' 'size=1..20' 'jitter=0,0.1')
cubesim "${sweep[@]}" -o local.csv
for ranks in 1 3; do
    "$mpiexec" -n "$ranks" cubesim-mpi "${sweep[@]}" -o distributed.csv
    cmp local.csv distributed.csv
done
truncate -s 100001 distributed.csv
"$mpiexec" -n 3 cubesim-mpi "${sweep[@]}" -o distributed.csv --resume
cmp local.csv distributed.csv
expect 2 'another sweep' "$mpiexec" -n 2 cubesim-mpi "${sweep[@]}" beta=3 -o distributed.csv --resume
expect 1 'No space left' "$mpiexec" -n 3 cubesim-mpi "${sweep[@]}" -o /dev/full
(ulimit -c 0 && FAULT=abort FAULT_SIZE=3 "$mpiexec" -n 2 cubesim-mpi run dimension=1 algorithm=broadcast/faulty size=1..5 \
    --plugin "$build/tests/fault_plugin.so" -o crashed.csv) >crash.txt 2>&1 && fail 'a crash gave exit status 0'
grep -q 'SIGABRT.* at the point: .*size=3' crash.txt
expect 2 'MPI sees only one' env SLURM_STEP_NUM_TASKS=4 cubesim-mpi run dimension=1 algorithm=send/routed
