"""How long synthesis takes, and how near the lower bound it comes."""

import csv
import random
import statistics

from harness import Bench, format_number, measure_medians, print_row, print_table

SERVERS = ("topology=product wiring=switch beta=0us bandwidth=300GB/s size=1GB "
           'links=[{"dimension":1,"bandwidth":"25GB/s"}] algorithm=total-exchange/synthesized')
TORUS = "topology=torus beta=0us bandwidth=50GB/s size=1GB algorithm=transposition/synthesized"
KINDS = ("No switches", "Two levels of switches", "Nodes on several switches")
SPEEDS: list[list[float]] = [[10, 25, 50, 100], [25, 50], [5, 50], [12.5, 25, 100, 300], [50],
                             list(range(10, 100, 7))]


def make_random_edges(kind: str, seed: int) -> str:
    """An edge list of 6 to 48 nodes, whose switches' names begin with s."""
    draw = random.Random(seed)
    nodes = [f"n{i}" for i in range(draw.choice([6, 9, 12, 16, 20, 24, 32, 48]))]
    switches = [f"s{i}" for i in range(draw.choice([2, 3, 4, 6]))]
    pairs = [(node, switches[i % len(switches)]) for i, node in enumerate(nodes)]
    if kind == KINDS[0]:
        pairs = [(node, draw.choice(nodes[:i])) for i, node in enumerate(nodes) if i]
        pairs += [(draw.choice(nodes), draw.choice(nodes)) for _ in nodes * draw.choice([1, 2, 4])]
    elif kind == KINDS[1]:
        pairs += [(switch, "spine") for switch in switches]
    else:
        pairs += list(zip(nodes[1:], switches[:-1]))
        pairs += [(draw.choice(nodes), draw.choice(switches)) for _ in nodes * draw.choice([0, 1])]
    speeds = draw.choice(SPEEDS)
    edges = sorted({(min(a, b), max(a, b)) for a, b in pairs if a != b})
    return "from to beta bandwidth\n" + "".join(f"{a} {b} 0us {draw.choice(speeds)}GB/s\n" for a, b in edges)


def measure_gaps(bench: Bench) -> None:
    print_table("Synthesis over the bound on random networks, for every collective but allreduce",
                "Networks", "Runs", "Median", "Worst", "Runs above 1.05")
    for kind in KINDS:
        ratios = []
        for seed in range(bench.get_size(30, 1)):
            (bench.work_directory / "random.edges").write_text(make_random_edges(kind, seed))
            run = bench.simulate("topology=graph file=random.edges size=1GB algorithm=*/synthesized"
                                 + ("" if kind == KINDS[0] else " switch_names=s*"))
            rows = [cells for cells in csv.DictReader(run.output.splitlines())
                    if "allreduce" not in cells["algorithm"]]
            ratios += [float(cells["time"]) / float(cells["lower_bound"]) for cells in rows]
        if ratios:
            print_row(kind, len(ratios), f"{statistics.median(ratios):.3f}", f"{max(ratios):.3f}",
                      sum(ratio > 1.05 for ratio in ratios))


def measure_speed(bench: Bench) -> None:
    cube = f"cube {bench.get_size(20, 12)}"
    side = bench.get_size(8, 4)
    jobs = (
        ("Total exchange, 4 servers of 8 GPUs", f"{SERVERS} shape=8x4", 2, 1.05),
        ("Total exchange, 32 servers", f"{SERVERS} shape=8x{bench.get_size(32, 6)}", 30, 1.05),
        ("Transposition, 8x8x8 torus with 20 links down",
         f"{TORUS} shape={side}x{side}x{side} failed_links={bench.get_size(20, 4)}", 120, 1.15),
    )
    print_table("Synthesis, with its bound and its simulation, median of 3", "Job", "CPU s", "MiB",
                f"Ratio to yardstick {cube}", "Target", "Time over the bound", "Target")
    for name, keys, maximum, max_gap in jobs:
        run, yardstick = measure_medians(3, lambda: bench.simulate(keys), lambda: bench.run_yardstick(cube))
        ratio, gap = run.cpu / yardstick.cpu, run.get_number("time") / run.get_number("lower_bound")
        print_row(name, run.cpu, run.mib, ratio,
                  f"{format_number(maximum)}: {bench.judge_target(ratio, maximum)}",
                  f"{gap:.3f}", f"{format_number(max_gap)}: {bench.judge_target(gap, max_gap)}")


def measure_synthesis(bench: Bench) -> None:
    measure_speed(bench)
    measure_gaps(bench)
