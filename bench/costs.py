"""What larger inputs, checking, many points and the C API cost."""

import math

import inputs
from harness import Bench, Run, measure_medians, print_row, print_table


def measure_scaling(bench: Bench) -> None:
    nodes, megabytes, side = bench.get_size(50_000, 500), bench.get_size(10, 1), bench.get_size(1000, 100)
    inputs.write_goal(bench.work_directory / "small.goal", megabytes)
    inputs.write_goal(bench.work_directory / "large.goal", 10 * megabytes)
    inputs.write_graph(bench.work_directory / "small.edges", nodes)
    inputs.write_graph(bench.work_directory / "large.edges", 10 * nodes)
    digits = bench.get_size(4, 2)
    cases: list[tuple[str, object, object]] = [
        ("base=10 dimension={} algorithm=total-exchange/partition", digits, digits + 1),
        ("base=10 dimension={} algorithm=total-exchange/partition jitter=0.1", digits, digits + 1),
        ("base=10 dimension={} algorithm=scatter/recursive", digits + 1, digits + 2),
        ("topology=complete nodes={} algorithm=barrier/dissemination", nodes, 10 * nodes),
        ("topology=ring nodes={} algorithm=total-exchange/ring", side, round(side * math.sqrt(10))),
        ("dimension=6 tasks={} algorithm=farm/on-demand", 2 * nodes, 20 * nodes),
        ("topology=graph file={}.edges algorithm=broadcast/spanning-tree", "small", "large"),
        ("schedule={}.goal", "small", "large"),
    ]
    print_table("Ten times the input, median of 3", "Keys", "Hops", "CPU s", "MiB", "Times the hops",
                "Times the CPU", "Times the memory")
    for keys, first, second in cases:
        small, large = measure_medians(3, lambda: bench.simulate(keys.format(first)),
                                       lambda: bench.simulate(keys.format(second)))
        print_row("`" + keys.format(f"{{{first},{second}}}") + "`",
                  large.get_number("hops"), large.cpu, large.mib,
                  large.get_number("hops") / small.get_number("hops"),
                  large.cpu / small.cpu, large.mib / small.mib)
    print("\nHops, CPU and MiB are those of the larger run.")


def measure_checking(bench: Bench) -> None:
    few, many = bench.get_size(10, 6), bench.get_size(16, 8)
    print_table("Checking, median of 3", "Keys", "Unchecked s", "Checked s", "Checked MiB", "Ratio",
                "ns a block", "Target: ratio 3, or 100 ns")
    for keys in (
        f"dimension={few + 2} algorithm=total-exchange/partition",
        f"dimension={few} size={few} algorithm=total-exchange/rotated",
        f"topology=ring nodes={2 << few} algorithm=total-exchange/ring",
        f"dimension={few} algorithm=transposition/partition",
        f"dimension={few} algorithm=transposition/direct",
        f"topology=ring nodes={1 << few} algorithm=reduce-scatter/ring",
        f"topology=ring nodes={1 << few} size={1 << few} algorithm=allreduce/ring",
        f"dimension={many} algorithm=allreduce/partition",
        f"dimension={many} algorithm=prefix-sum/partition",
        f"dimension={many} algorithm=broadcast/recursive",
        f"dimension={many} algorithm=scatter/recursive",
        f"dimension={many} algorithm=scatter/simultaneous",
        f"dimension={many} algorithm=gather/simultaneous",
    ):
        plain, checked = measure_medians(
            3, lambda: bench.simulate(keys),
            lambda: bench.run_cubesim(f"run {keys} verify=always symmetry=never"))
        # A block, or a piece of one, is a packet in these runs, so the volume counts the blocks moved.
        ratio, cost = checked.cpu / plain.cpu, 1e9 * (checked.cpu - plain.cpu) / plain.get_number("volume")
        print_row(f"`{keys}`", plain.cpu, checked.cpu, checked.mib, ratio, cost,
                  bench.judge_target(min(ratio / 3, cost / 100), 1))
    print("\nThe cost of a block is the time that checking adds, over the blocks that cross a link.")


def run_two_processes(bench: Bench, keys: str) -> Run:
    command = f'"$0" run {keys} --jobs 1 >/dev/null'
    return bench.measure("sh", "-c", f"{command} & {command}; wait", bench.build / "cubesim")


def measure_sweep(bench: Bench) -> None:
    keys = (f"dimension=1..4:1 algorithm=broadcast/recursive,scatter/recursive,total-exchange/partition,"
            f"transposition/partition,allreduce/partition beta=1..{bench.get_size(50, 1)}:1 size=1..100:1")
    rounds = bench.get_size(7, 1)
    one, two, pair = measure_medians(rounds, lambda: bench.run_cubesim(f"run {keys}", 1),
                                     lambda: bench.run_cubesim(f"run {keys}", 2),
                                     lambda: run_two_processes(bench, keys))
    print_table(f"A sweep of small points, median of {rounds}", "Threads", "Points", "Wall s", "CPU s", "MiB",
                "Speed-up", "Target")
    gain = one.wall / two.wall
    print_row(1, len(one.output.splitlines()[1:]), one.wall, one.cpu, one.mib, 1, "")
    print_row(2, len(two.output.splitlines()[1:]), two.wall, two.cpu, two.mib, gain,
              f"1.8: {bench.judge_target(gain, minimum=1.8)}")
    print(f"\nTwo separate processes, which share nothing, get {2 * one.wall / pair.wall:.2f} times as much "
          "done as one on this machine.")
    if one.output != two.output:
        bench.failures.append("the sweep's output differs between one thread and two")


def measure_api(bench: Bench) -> None:
    program = bench.compile("api.c", f"-I{bench.source_directory}/sim/include", f"-L{bench.build}",
                            "-lcubesim", f"-Wl,-rpath,{bench.build}")
    print_table("The C API", "Keys", "Runs", "Microseconds a run",
                "Hops a run", "Million hops a second", "MiB")
    many = bench.get_size(10_000, 100)
    for runs, keys in (
        (many, "dimension=1 algorithm=send/routed"),
        (many, "dimension=3 algorithm=total-exchange/partition"),
        (many, "base=4 dimension=3 algorithm=scatter/recursive"),
        (many, "topology=fat-tree shape=4x4 algorithm=allreduce/ring size=16"),
        (many // 10, "topology=dragonfly shape=2x2x3 routing=spread algorithm=transposition/direct"),
        (many // 10, "shape=4x4 along=1 algorithm=allreduce/ring size=16"),
        (1, f"dimension={bench.get_size(18, 10)} algorithm=total-exchange/partition verify=never"),
    ):
        run = bench.measure(program, str(runs), *keys.split(), "symmetry=never")
        seconds, hops = (math.nan, math.nan) if run.error else map(float, run.output.split())
        print_row(f"`{keys}`", runs, 1e6 * seconds, hops, hops / seconds / 1e6, run.mib)
