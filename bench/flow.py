"""The shared-bandwidth workloads, against the yardstick and SimGrid."""

import math
from dataclasses import dataclass
from pathlib import Path

import inputs
from harness import Bench, format_number, measure_medians, print_row, print_table
from headline import PEER_COLUMNS, build_simgrid_driver, print_comparison


@dataclass(frozen=True)
class Workload:
    name: str  # as simgrid_flow.cpp takes it: a workload's, or a table of flows
    side: int
    uplinks: int

    def format_keys(self) -> str:
        job = {
            "pairwise": "algorithm=transposition/pairwise size=1MB send_mode=synchronous",
            "rings": f"algorithm=allreduce/ring size={self.side**2}MB send_mode=synchronous",
            "all-at-once": "algorithm=transposition/direct size=1MB send_mode=synchronous",
        }.get(self.name, f"algorithm=pattern/file flows={self.name}")
        return (f"topology=fat-tree shape={self.side}x{self.side} uplinks={self.uplinks} beta=1us "
                f"bandwidth=100Gb/s {job}")

    def list_arguments(self) -> list[str]:
        return [self.name, str(self.side), str(self.uplinks)]


def make_random_flows(directory: Path, side: int, uplinks: int, count: int) -> Workload:
    inputs.write_flows(directory / "random.tsv", side**2, count)
    return Workload("random.tsv", side, uplinks)


def list_targets(bench: Bench) -> list[tuple[Workload, float]]:
    """Each with its maximum CPU time in yardsticks, which is a twentieth of SimGrid's."""
    large, small = bench.get_size(32, 8), bench.get_size(16, 4)
    return [(Workload("pairwise", large, large), 0.6), (Workload("rings", large, large), 0.6),
            (Workload("all-at-once", small, small), 0.33),
            (make_random_flows(bench.work_directory, large, large, bench.get_size(20_000, 500)), 3)]


def measure_flow(bench: Bench) -> None:
    cube, side = f"cube {bench.get_size(20, 12)}", bench.get_size(32, 8)
    print_table("Shared bandwidth, median of 3", "Keys", "Messages", "Simulated us", "CPU s", "MiB",
                f"Ratio to yardstick {cube}", "Target")
    for workload, maximum in [*list_targets(bench), (Workload("all-at-once", side, side), 6)]:
        run, yardstick = measure_medians(3, lambda: bench.simulate(workload.format_keys()),
                                         lambda: bench.run_yardstick(cube))
        ratio = run.cpu / yardstick.cpu
        print_row(f"`{workload.format_keys()}`", run.get_number("messages"), 1e6 * run.get_number("time"),
                  run.cpu, run.mib, ratio, f"{format_number(maximum)}: {bench.judge_target(ratio, maximum)}")


def compare_with_simgrid(bench: Bench) -> None:
    driver = build_simgrid_driver(bench, "simgrid_flow.cpp")
    if not driver:
        return
    peer, program = driver
    print_table("SimGrid, with shared bandwidth", *PEER_COLUMNS)
    for workload, _ in list_targets(bench):
        ours = bench.simulate(workload.format_keys())
        theirs = bench.measure(program, *workload.list_arguments(), timeout=600)
        name = f"{workload.name} {workload.side}x{workload.side}"
        reduced = bench.simulate_reduced(workload.format_keys())
        print_comparison(peer, name, theirs, ours, reduced, ours.get_number("time"))
        if not math.isclose(theirs.get_last_number(), ours.get_number("time"), rel_tol=1e-9):
            bench.failures.append(f"SimGrid's simulated time differs on {name}")
    print("\nSimulated times are in seconds. All at once on 32x32 is left out, as SimGrid needs too long.")
