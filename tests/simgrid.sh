#!/usr/bin/env bash
# SimGrid times the executor. Where no link carries two messages at once and each message takes one hop, its
# model is ours, and the times must be equal.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

# Links of 2 us and 1 GB/s. SMPI adds 16 bytes to each message, which is 0.016 us more of beta.
compare_times() {
    local ranks=$1 network=$2
    shift 2
    # shellcheck disable=SC2086 # several keys
    "$source/scripts/simgrid-platform" 2us 1GBps $network >platform.xml
    seq -f 'node%.0f' 0 $((ranks - 1)) >hosts
    # shellcheck disable=SC2086
    smpirun -np "$ranks" -platform platform.xml -hostfile hosts --log=root.thres:critical \
        --cfg=network/model:CM02 --cfg=network/TCP-gamma:0 --cfg=network/crosstraffic:0 \
        --cfg=smpi/simulate-computation:no --cfg=smpi/wtime:0 --cfg=smpi/bw-factor:0:1 --cfg=smpi/lat-factor:0:1 \
        --cfg=surf/precision:1e-13 "$build/tests/cubesim-smpi" execute $network beta=2.016us bandwidth=1GB/s "$@" -o times.jsonl
    /usr/bin/python3 - <<'END'
import json
import math

rows = [json.loads(line) for line in open("times.jsonl")]
assert rows
for row in rows:
    print(row["algorithm"], row["size"], row["time"], row["wall_time"])
    assert row["matches_mpi"] == "yes" and math.isclose(row["time"], row["wall_time"], rel_tol=1e-6)
END
}

symmetric=allgather/partition,allgather/rotated,allgather/ring,alltoall/partition,alltoall/rotated,allreduce/partition,allreduce/rotated,allreduce/ring,reduce-scatter/rotated,scan
rooted=broadcast/simultaneous,broadcast/recursive,scatter/recursive,multicast
compare_times 9 'base=3 dimension=2' "algorithm=$symmetric,$rooted" size=72B,144kB
compare_times 8 'dimension=3' "algorithm=$symmetric,$rooted" size=72B,144kB
compare_times 8 'dimension=3' algorithm=gather/recursive,reduce/recursive,broadcast/pipelined,scatter/rotated,scatter/simultaneous send_mode=synchronous size=9kB
compare_times 5 'topology=ring nodes=5' algorithm=allgather/ring,allgather/ring-parity send_mode=synchronous size=1kB
# Each step waits for its send. SMPI completes a send below 64 KiB at once.
compare_times 8 'topology=complete nodes=8' algorithm=broadcast/binomial size=144kB
