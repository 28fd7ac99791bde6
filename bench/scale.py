"""Cluster-sized runs with the default settings: symmetry reduction, irregular sharing and selection."""

import shutil
from dataclasses import dataclass

from harness import Bench, format_number, measure_medians, print_row, print_table

MAX_MIB = 1024
TIMEOUT_SECONDS = 180
H100 = "h100.json topology=product"


@dataclass(frozen=True)
class Workload:
    name: str
    keys: str
    max_yardsticks: float


def list_workloads(bench: Bench) -> list[Workload]:
    small, medium, large = (f"{H100} shape=8x{bench.get_size(full, quick)}"
                            for full, quick in ((128, 4), (2048, 8), (16384, 16)))
    side = bench.get_size(32, 8)
    fat_tree = f"topology=fat-tree shape={side}x{side} beta=1us bandwidth=400Gb/s"
    return [
        Workload("Checked allreduce", f"{small} algorithm=allreduce total_size=1GiB", 8),
        Workload("Allgather", f"{medium} algorithm=allgather total_size=1GiB", 5),
        Workload("Alltoall", f"{medium} algorithm=alltoall total_size=1GiB", 5),
        Workload("Allreduce", f"{medium} algorithm=allreduce total_size=1GiB", 30),
        Workload("Largest ring", f"{large} algorithm=allgather total_size=16GiB protocol=Simple", 15),
        Workload("ECMP", f"{fat_tree} routing=hash algorithm=alltoall/direct size=1MB", 8),
        Workload("Poisson", "shape=8x8 endpoints=4 algorithm=pattern/uniform load=0.9 "
                 f"count={bench.get_size(1000, 20)} size=100 beta=0", 3),
        Workload("Staggered", f"{small} algorithm=alltoall total_size=1GiB protocol=Simple "
                 "symmetry=never", 8),
        Workload("Pipeline", f"{fat_tree} algorithm=broadcast/pipelined size=100MB", 10),
        Workload("Jitter", f"topology=switch nodes={4 * side} algorithm=alltoall/direct size=500000 "
                 "jitter=0.05", 1),
    ]


def measure_scale(bench: Bench) -> None:
    shutil.copy(bench.source_directory / "configs/machines/h100.json", bench.work_directory)
    cube = f"cube {bench.get_size(20, 12)}"
    print_table("Cluster scale, with the default verify and symmetry, median of 3", "Workload", "Keys",
                "Messages", "Simulated ranks", "Approximate", "CPU s", "MiB", f"Target of {MAX_MIB:,}",
                f"Ratio to yardstick {cube}", "Target")
    for workload in list_workloads(bench):
        run, yardstick = measure_medians(
            3, lambda: bench.run_cubesim(f"run {workload.keys}", timeout=TIMEOUT_SECONDS),
            lambda: bench.run_yardstick(cube))
        ratio, maximum = run.cpu / yardstick.cpu, workload.max_yardsticks
        print_row(workload.name, f"`{workload.keys}`", run.get_number("messages"),
                  run.get_number("simulated_ranks"), run.get_cell("approximate") or "-", run.cpu, run.mib,
                  bench.judge_target(run.mib, MAX_MIB), ratio,
                  f"{format_number(maximum)}: {bench.judge_target(ratio, maximum)}")
    print("\n`h100.json` is in `configs/machines`. Simulated ranks are shown if a symmetry reduced the run.")
