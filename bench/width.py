"""Every algorithm, topology, model option, file reader and command."""

import math
import re

import inputs
from harness import Bench, Run, format_number, measure_medians, print_row, print_table

MIN_HOP_RATE = 2  # million hops a second
CUBE = "dimension={n} algorithm=total-exchange/partition"
ROUTED = "dimension={n} algorithm=transposition/direct"

# In these keys n is raised until the run is large enough, and k is 2^n. A size above 1 gives the algorithms
# that split a block something to split. What is not listed, by name, collective or technique, gets
# ANY_ALGORITHM.
ANY_ALGORITHM = "dimension={n} size=1024"
RAILS = "topology=product shape=8x{k} size=1MB"
ALGORITHMS = {
    "send/routed": "topology=ring nodes={k}",
    "send/parallel-paths": "topology=complete nodes={k} size={k}",
    "pattern": "base=4 dimension=4 count={k}",
    "synthesized": "dimension={half} size=1024",
    "rail-chains": RAILS,
    "rail-rings": RAILS,
    "rail-trees": RAILS,
    "torus-rings": "topology=torus shape={k}x8 size=1MB",
    "swing": "topology=torus shape={k}x8 size=1MB",
    "shift": "dimension={n} distance=11",
    "tree-max": "dimension={n} levels={n}",
    "tree-map": "dimension=4 levels={n}",
    "farm": "dimension=6 tasks={k}",
    "dot-product": "dimension={n} length={k}",
    "traffic": "dimension=6 side=64 steps={k}",
}
TOPOLOGIES = {
    "hypercube": "base=4 dimension={half} algorithm=transposition/direct",
    "binary": ROUTED,
    "torus": "shape={n}x{n}x4 algorithm=transposition/direct",
    "mesh": "shape={n}x{n}x4 algorithm=transposition/direct",
    "switch": "nodes={k} algorithm=transposition/pairwise",
    "product": "shape=8x{k} algorithm=allreduce/ring size=1MB",
    "fat-tree": "shape=4x4x{k} algorithm=transposition/pairwise",
    "dragonfly": "shape=2x4x{k} algorithm=allreduce/ring size=1MB",
    "tree": "arity=2 depth={n} algorithm=transposition/direct",
}
OPTIONS = [
    "ports=one", "send_mode=synchronous", "send_mode=ready", "send_mode=standard eager_limit=4",
    "switching=cut-through", "flight=3", "jitter=0.1", "failed_links=8", "placement=random", "placement=gray",
    "switching=flow", "overhead=2", "setup=5",
    'links=[{{"dimension":0,"beta":1}},{{"between":[0,2],"mu":3}}]',
]
OTHER_MODELS = [
    "base=16 dimension={quarter} algorithm=total-exchange/partition",
    "shape={k}x{k} algorithm=total-exchange/partition",
    "shape={k}x{k} algorithm=transposition/partition ports=one",
    CUBE + " window=16",
    "dimension={n} algorithm=allreduce/partition gamma=1",
    "topology=torus shape={k}x16 radix=2 algorithm=total-exchange/partition",
    "dimension={n} algorithm=total-exchange/partition jitter=0.1 ports=one send_mode=synchronous",
]


def scale_workload(bench: Bench, pattern: str) -> tuple[str, Run]:
    """The first size with over a million hops, or the last that is likely to take under two seconds."""
    enough, n = bench.get_size(1_000_000, 5_000), 4
    before, previous = 0.0, ""
    while True:
        keys = pattern.format(n=n, k=1 << n, half=n // 2, quarter=n // 4)
        n += 1
        if keys == previous:
            continue
        run = bench.simulate(keys, timeout=10)
        hops = run.get_number("hops")
        growth = max(hops / before, 1) if before else 2
        if not hops <= enough or run.cpu * growth > 2 or n > bench.get_size(22, 14):
            return keys, run
        # Leaving out the size just under the final one saves a quarter of the time.
        skip = "{n}" in pattern and before > 0 and hops * growth <= enough and run.cpu * growth**2 < 1
        n += skip
        before, previous = hops * growth if skip else hops, keys


def print_rate_table(title: str) -> None:
    print_table(title, "Keys", "Hops", "CPU s", "MiB", "Million hops a second", f"Floor of {MIN_HOP_RATE}")


def print_rate_row(bench: Bench, keys: str, run: Run, exempt: bool = False) -> None:
    hops = run.get_number("hops")
    rate = hops / run.cpu / 1e6
    verdict = bench.judge_target(rate, minimum=MIN_HOP_RATE)
    if run.error or math.isnan(hops):
        verdict = "**failed**"
    elif exempt:
        verdict = "exempt"
    elif hops <= 1e6 and not bench.quick:
        verdict += ", under a million hops"
    print_row(f"`{keys}`", hops, run.cpu, run.mib, rate, verdict)


def list_names(bench: Bench, heading: str) -> list[str]:
    """The first column of the table in `cubesim list` that has this heading there."""
    text = bench.measure(bench.build / "cubesim", "list").output
    block = re.split(rf"^{heading}  .*", text, flags=re.MULTILINE)[1].partition("\n\n")[0]
    return re.findall(r"^\S+", block, re.MULTILINE)


def measure_algorithms(bench: Bench) -> None:
    print_rate_table("Algorithms")
    for name in list_names(bench, "algorithm"):
        collective, technique = name.split("/")
        if collective == "schedule" or name == "pattern/file":  # these need files, and have rows elsewhere
            continue
        keys = ALGORITHMS.get(name, ALGORITHMS.get(collective, ALGORITHMS.get(technique, ANY_ALGORITHM)))
        exempt = technique == "synthesized" or collective in ("tree-map", "traffic")
        print_rate_row(bench, *scale_workload(bench, f"algorithm={name} {keys}"), exempt)
    print("\nSynthesis, and workloads whose own computing dominates, are exempt from the floor.")


def measure_topologies(bench: Bench) -> None:
    print_rate_table("Topologies")
    for name in list_names(bench, "topology"):
        if name != "graph":
            keys = TOPOLOGIES.get(name, "nodes={k} algorithm=transposition/direct")
            print_rate_row(bench, *scale_workload(bench, f"topology={name} {keys}"))
    small, large = bench.get_size(10_000, 200), bench.get_size(50_000, 500)
    for nodes in (small, large):
        inputs.write_graph(bench.work_directory / f"{nodes}.edges", nodes)
    for nodes, algorithm in ((small, "barrier/dissemination"), (small, "transposition/direct window=20"),
                             (large, "barrier/dissemination")):
        keys = f"topology=graph file={nodes}.edges algorithm={algorithm}"
        print_rate_row(bench, keys, bench.simulate(keys))


def measure_models(bench: Bench) -> None:
    print_rate_table("Model options")
    for pattern in [f"{base} {option}" for option in OPTIONS for base in (CUBE, ROUTED)] + OTHER_MODELS:
        print_rate_row(bench, *scale_workload(bench, pattern))


def measure_files(bench: Bench) -> None:
    inputs.write_goal(bench.work_directory / "rounds.goal", bench.get_size(100, 1))
    inputs.write_msccl(bench.work_directory / "ring.xml", bench.get_size(512, 32))
    cube = f"cube {bench.get_size(20, 12)}"
    synthesis = (f"dimension={bench.get_size(10, 6)} algorithm=total-exchange/synthesized "
                 "beta=0.5us bandwidth=50GiB/s size=1MiB")
    print_table("Schedule files and synthesis, median of 5", "Keys", "File MB", "Hops", "CPU s", "MiB",
                "Million hops a second", f"Ratio to yardstick {cube}", "Target")
    for keys, maximum in (("schedule=rounds.goal", 1.1), ("schedule=ring.xml", None), (synthesis, 2.7)):
        run, yardstick = measure_medians(5, lambda: bench.simulate(keys), lambda: bench.run_yardstick(cube))
        file = keys.partition("schedule=")[2]
        hops, ratio = run.get_number("hops"), run.cpu / yardstick.cpu
        print_row(f"`{keys}`", (bench.work_directory / file).stat().st_size / 1e6 if file else "",
                  hops, run.cpu, run.mib, hops / run.cpu / 1e6, ratio,
                  f"{format_number(maximum)}: {bench.judge_target(ratio, maximum)}" if maximum else "")


def measure_commands(bench: Bench) -> None:
    rows = bench.get_size(100_000, 1_000)
    inputs.write_ping_pong(bench.work_directory / f"{rows}.log", rows)
    print_table("Commands", "Command", "CPU s", "MiB", "Output MB")
    for command in (
        "list", "run " + CUBE.format(n=3), "table", f"table nodes={bench.get_size(1024, 16)}",
        f"best nodes={bench.get_size(4096, 64)} base=8 algorithm=allreduce beta=2us bandwidth=50GB/s "
        "size=1KiB,1MiB,1GiB",
        f"best topology=torus nodes={bench.get_size(512, 16)} shape=* algorithm=allreduce beta=2us "
        "node_bandwidth=300GB/s size=64MiB --over shape,algorithm",
        f"fit {rows}.log",
    ):
        run = bench.run_cubesim(command)
        print_row(f"`{command}`", run.cpu, run.mib, len(run.output) / 1e6)
