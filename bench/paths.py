"""Routings, traffic patterns, phases and exports."""

import json

import inputs
from harness import Bench, print_row, print_table
from width import scale_workload, print_rate_row, print_rate_table

COSTS = "beta=1us bandwidth=50GB/s"
ROUTINGS = ["routing=fixed switching=flow", "routing=hash switching=flow", "routing=spread switching=flow",
            "routing=hash switching=cut-through", "routing=valiant switching=cut-through"]


def measure_routings(bench: Bench) -> None:
    print_rate_table("Switched networks and routings")
    side = bench.get_size(64, 2)
    for network in (f"topology=fat-tree shape=8x8x{side}", f"topology=dragonfly shape=4x8x{2 * side}",
                    f"topology=product shape=8x{8 * side}", f"shape=8x{side} endpoints=8"):
        for routing in ROUTINGS:
            keys = f"{network} {routing} algorithm=allreduce/halving-doubling size=64MiB {COSTS}"
            print_rate_row(bench, keys, bench.simulate(keys), exempt=True)
    print("\nThese runs are short, so the floor does not apply. Under `spread`, a hop stands for many links.")


def measure_patterns(bench: Bench) -> None:
    print_rate_table("Traffic at half load")
    for switching in ("cut-through", "flow"):
        for name in ("uniform", "permutation", "tornado"):
            keys = (f"base=8 dimension=2 switching={switching} algorithm=pattern/{name} load=0.5 size=10 "
                    "beta=0 count={k}")
            print_rate_row(bench, *scale_workload(bench, keys))
    side = bench.get_size(32, 8)
    inputs.write_flows(bench.work_directory / "many.tsv", side**2, bench.get_size(500_000, 2_000))
    keys = (f"topology=fat-tree shape={side}x{side} switching=cut-through beta=1us bandwidth=100Gb/s "
            "algorithm=pattern/file flows=many.tsv")
    print_rate_row(bench, keys, bench.simulate(keys))


def measure_phases(bench: Bench) -> None:
    (bench.work_directory / "step.json").write_text(json.dumps({
        "topology": "product", "wiring": "switch", "beta": "1us", "bandwidth": "300GB/s",
        "links": [{"dimension": 1, "bandwidth": "25GB/s"}],
        "phases": [
            {"work": "20ms"},
            {"name": "layers", "algorithm": "allreduce/ring", "along": "0", "size": "64MiB", "times": 16},
            {"name": "backward", "work": "40ms"},
            {"name": "sum", "algorithm": "allreduce/ring", "along": "1", "size": "1GiB", "after": ["layers"]},
            {"work": "2ms", "after": ["backward", "sum"]},
        ],
    }))
    print_rate_table("Groups and phases")
    for keys in ("step.json shape=8x{k}", "step.json shape=8x{k} switching=cut-through",
                 "shape=16x{k} along=0 algorithm=allreduce/ring size=1024"):
        print_rate_row(bench, *scale_workload(bench, keys))
    print("\n`step.json` is a training step: 16 allreduces within servers, and one between them.")


def measure_exports(bench: Bench) -> None:
    def format_cube_keys(full: int) -> str:
        return f"dimension={bench.get_size(full, 4)} algorithm=total-exchange/partition"

    side = bench.get_size(16, 4)
    shared = f"topology=fat-tree shape={side}x{side} algorithm=transposition/direct size=1MB {COSTS}"
    print_table("Explaining and exporting", "Command", "CPU s", "MiB", "Output MB")
    for command in (
        f"explain {format_cube_keys(16)}", f"explain {shared}",
        f"export trace {format_cube_keys(14)}", f"export trace {shared}",
        f"export goal {format_cube_keys(16)}", f"export dot {format_cube_keys(13)}",
        f"export network {format_cube_keys(8)}",
        f"export svg {format_cube_keys(6)}", f"export html {format_cube_keys(8)}",
        f"export msccl topology=ring nodes={4 * side} algorithm=allreduce/ring size=1MiB",
    ):
        run = bench.run_cubesim(command)
        print_row(f"`{command}`", run.cpu, run.mib, len(run.output) / 1e6)
