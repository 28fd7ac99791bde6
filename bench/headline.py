"""The three headline workloads, against the yardstick and other simulators."""

import math
import shutil
import subprocess
from pathlib import Path
from typing import Optional

from harness import Bench, Run, Argument, format_number, get_median_run, print_row, print_table

# The links that every peer simulates. Peers have no start-up time that holds a link, hence beta=0.
PEER_LINKS = "beta=0 flight=1000 mu=10"
WORKLOADS = {
    "cube": "dimension={} algorithm=total-exchange/partition",
    "ring": "topology=ring nodes={} algorithm=total-exchange/ring",
    "routed": "dimension={} algorithm=transposition/direct " + PEER_LINKS,
}
PEER_COLUMNS = ("Peer", "Workload", "Peer CPU s", "Peer MiB", "cubesim CPU s", "cubesim MiB", "Times faster",
                "Peer's time", "cubesim's time", "Equal", "CPU s with symmetry=auto")


def print_comparison(peer: str, workload: str, theirs: Run, ours: Run, reduced: Run, our_time: float) -> None:
    """`ours` simulated every rank, as the peer does; `reduced` is the same run with symmetry=auto."""
    their_time = theirs.get_last_number()
    print_row(peer, workload, theirs.cpu, theirs.mib, ours.cpu, ours.mib, theirs.cpu / ours.cpu,
              f"{their_time:.11g}", f"{our_time:.11g}",
              "yes" if math.isclose(their_time, our_time, rel_tol=1e-9) else "no", reduced.cpu)


def run_peer(bench: Bench, peer: str, program: Argument, name: str, size: int, ours: Run) -> None:
    theirs = bench.measure(program, name, str(size), timeout=600)
    keys = WORKLOADS[name].format(size)
    our_time = (ours if PEER_LINKS in keys else bench.simulate(f"{keys} {PEER_LINKS}")).get_number("time")
    print_comparison(peer, f"{name} {size}", theirs, ours, bench.simulate_reduced(keys), our_time)


def measure_largest(bench: Bench, dimension: int, base: Run) -> None:
    large = bench.simulate(WORKLOADS["cube"].format(dimension + 4), timeout=300)
    small_cost, large_cost = (1e9 * run.cpu / run.get_number("messages") for run in (base, large))
    ratio = large_cost / small_cost
    print_table("Sixteen times the nodes", "Workload", "CPU s",
                "ns a message", "Ratio", "Target", "MiB", "Target")
    print_row(f"cube {dimension}", base.cpu, small_cost, 1, "",
              base.mib, f"256: {bench.judge_target(base.mib, 256)}")
    print_row(f"cube {dimension + 4}", large.cpu, large_cost, ratio, f"1.5: {bench.judge_target(ratio, 1.5)}",
              large.mib, f"4,096: {bench.judge_target(large.mib, 4096)}")


def measure_headline(bench: Bench) -> None:
    sizes = {"cube": bench.get_size(20, 12), "ring": bench.get_size(4096, 512),
             "routed": bench.get_size(10, 7)}
    targets = {"cube": ("cube", 1.5), "ring": ("ring", 3.3), "routed": ("cube", 0.58)}
    ours: dict[str, list[Run]] = {name: [] for name in sizes}
    yardsticks: dict[str, list[Run]] = {"cube": [], "ring": []}
    # Interleaved, so that a temporary slowdown of the machine affects both sides of a ratio.
    for _ in range(5):
        for name, size in sizes.items():
            ours[name].append(bench.simulate(WORKLOADS[name].format(size)))
            if name in yardsticks:
                yardsticks[name].append(bench.run_yardstick(f"{name} {size}"))
    print_table("Headline, median of 5", "Workload", "Keys", "Hops", "CPU s", "MiB", "Yardstick", "Its CPU s",
                "Ratio", "Target")
    for name, (against, maximum) in targets.items():
        run, yardstick = get_median_run(ours[name]), get_median_run(yardsticks[against])
        ratio = run.cpu / yardstick.cpu
        print_row(name, f"`{WORKLOADS[name].format(sizes[name])}`", run.get_number("hops"), run.cpu, run.mib,
                  f"{against} {sizes[against]}", yardstick.cpu, ratio,
                  f"{format_number(maximum)}: {bench.judge_target(ratio, maximum)}")
    if bench.peers:
        print_table("Peers", *PEER_COLUMNS)
        for peer, program in bench.peers.items():
            for name, size in sizes.items():
                run_peer(bench, peer, program, name, size, get_median_run(ours[name]))
        print(f"\nSimulated times are with `{PEER_LINKS}`.")
    measure_largest(bench, sizes["cube"], get_median_run(ours["cube"]))


def query_simgrid_config(*options: str) -> list[str]:
    return subprocess.run(["pkg-config", *options, "simgrid"], capture_output=True, text=True).stdout.split()


def build_simgrid_driver(bench: Bench, source: str) -> Optional[tuple[str, Path]]:
    """SimGrid's name and version, and the compiled driver."""
    has_tools = shutil.which("pkg-config") and shutil.which("g++")
    version = query_simgrid_config("--modversion") if has_tools else []
    if not version:
        print("\n## SimGrid\n\nSkipped: it needs libsimgrid-dev, g++ and pkg-config.")
        return None
    return f"SimGrid {version[0]}", bench.compile(source, *query_simgrid_config("--cflags", "--libs"))


def compare_with_simgrid(bench: Bench) -> None:
    driver = build_simgrid_driver(bench, "simgrid_peer.cpp")
    if not driver:
        return
    print_table("SimGrid", *PEER_COLUMNS)
    sizes = {"cube": bench.get_size(14, 8), "ring": bench.get_size(1024, 64), "routed": bench.get_size(7, 4)}
    for name, size in sizes.items():
        ours = bench.simulate(WORKLOADS[name].format(size))
        run_peer(bench, *driver, name, size, ours)
    print(f"\nSimulated times are with `{PEER_LINKS}`. They should differ on routed, where SimGrid's "
          "messages share a link's bandwidth and cubesim's queue for it.")
