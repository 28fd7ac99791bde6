#!/usr/bin/env python3
"""Benchmarks cubesim and prints Markdown tables.

Times are whole-process CPU seconds on one thread, and memory is the peak, with verify=never and
symmetry=never unless a table says otherwise. The exit status is 1 if a run failed; a missed target is only
reported. To choose sections through make: make bench BENCH_OPTIONS='--only headline,flow'.

The yardstick is a program that gauges the machine, called as `PROGRAM cube D` and `PROGRAM ring N`. A peer is
another simulator, called so or as `PROGRAM routed D`. It simulates links of beta=0 flight=1000 mu=10 and
prints the simulated time as its last word; simgrid_peer.cpp is an example.
"""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import costs
import flow
import headline
import paths
import scale
import synthesis
import width
from harness import Bench

SECTIONS = {
    "headline": headline.measure_headline,
    "simgrid": headline.compare_with_simgrid,
    "flow": flow.measure_flow,
    "simgrid-flow": flow.compare_with_simgrid,
    "scale": scale.measure_scale,
    "algorithms": width.measure_algorithms,
    "topologies": width.measure_topologies,
    "models": width.measure_models,
    "routings": paths.measure_routings,
    "patterns": paths.measure_patterns,
    "phases": paths.measure_phases,
    "files": width.measure_files,
    "commands": width.measure_commands,
    "exports": paths.measure_exports,
    "synthesis": synthesis.measure_synthesis,
    "scaling": costs.measure_scaling,
    "checking": costs.measure_checking,
    "sweep": costs.measure_sweep,
    "api": costs.measure_api,
}


def parse_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise argparse.ArgumentTypeError(f"cannot run {name}")
    return os.path.abspath(path)


def parse_peer(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if not name or not path:
        raise argparse.ArgumentTypeError(f"{text} is not NAME=PROGRAM")
    return name, parse_program(path)


def parse_sections(text: str) -> list[str]:
    for name in text.split(","):
        if name not in SECTIONS:
            raise argparse.ArgumentTypeError(f"there is no section {name}; there are {', '.join(SECTIONS)}")
    return text.split(",")


def read_first_line(*command: str) -> str:
    return subprocess.check_output(command, text=True).splitlines()[0]


def print_environment(bench: Bench) -> None:
    info = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.*)", info.read_text() if info.exists() else "", re.MULTILINE)
    print(f"# {read_first_line(str(bench.build / 'cubesim'), '--version')}\n")
    print(f"- Processor: {model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores")
    print(f"- Compiler: {read_first_line(*bench.compiler, '--version')}, {' '.join(bench.optimisation)}")
    if bench.quick:
        print("- A quick run: sizes are reduced, and targets are not judged")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"), metavar="DIR",
                        help="meson's build directory (build)")
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that everything runs")
    parser.add_argument("--only", type=parse_sections, default=list(SECTIONS), metavar="SECTION,...",
                        help=", ".join(SECTIONS))
    parser.add_argument("--yardstick", type=parse_program, metavar="PROGRAM",
                        help="what the targets are ratios to")
    parser.add_argument("--peer", type=parse_peer, action="append", default=[], metavar="NAME=PROGRAM",
                        help="run once on each headline workload; may be repeated")
    options = parser.parse_args()
    if not all((options.build / name).is_file() for name in ("cubesim", "compile_commands.json")):
        parser.error(f"{options.build} holds no build of cubesim; make one, or give --build")

    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="cubesim-bench-") as work_directory:
        bench = Bench(options.build.resolve(), Path(work_directory), options.quick, options.yardstick,
                      dict(options.peer))
        print_environment(bench)
        for name in options.only:
            began = time.monotonic()
            try:
                SECTIONS[name](bench)
            except subprocess.CalledProcessError:
                bench.failures.append(f"the driver of section {name} did not compile")
            print(f"\nThe section {name} took {time.monotonic() - began:.0f} s.")
    if bench.failures:
        print("\n## Failures\n\n" + "\n".join(f"- {failure}" for failure in bench.failures))
    print(f"\nThe benchmark took {time.monotonic() - start:.0f} s.")
    return 1 if bench.failures else 0


if __name__ == "__main__":
    sys.exit(main())
