#!/usr/bin/python3
"""Under contention, switching=flow takes as long as SimGrid does with max-min sharing.

usage: simgrid_flow.py BUILD
"""

import csv
import math
import subprocess
import sys
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent / "bench"
sys.path.insert(0, str(BENCH))

from flow import Workload, make_random_flows  # noqa: E402
from headline import query_simgrid_config  # noqa: E402


def compare(cubesim: Path, directory: Path, workload: Workload) -> float:
    """Returns the simulated time."""
    def output(*command: str) -> str:
        return subprocess.check_output(command, cwd=directory, text=True)

    theirs = [float(word) for word in output("./simgrid", *workload.list_arguments()).split()]
    row = next(csv.DictReader(output(str(cubesim), "run", *workload.format_keys().split()).splitlines()))
    ours = [float(row[column]) for column in ("latency", "time") if column in row]
    print(workload, theirs, ours)
    assert len(ours) == len(theirs) and all(math.isclose(a, b, rel_tol=1e-9) for a, b in zip(ours, theirs))
    return ours[-1]


def main() -> None:
    cubesim = Path(sys.argv[1]).resolve() / "cubesim"
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        subprocess.run(["g++", "-std=c++23", BENCH / "simgrid_flow.cpp", "-o", directory / "simgrid",
                        *query_simgrid_config("--cflags", "--libs")], check=True)
        for job in ("pairwise", "all-at-once"):
            times = [compare(cubesim, directory, Workload(job, 5, uplinks)) for uplinks in (5, 3, 2)]
            assert times[0] < times[1] < times[2], "fewer uplinks must bring contention"
        compare(cubesim, directory, Workload("rings", 4, 4))
        for side, uplinks, count in ((4, 4, 200), (6, 2, 600), (8, 8, 2000)):
            compare(cubesim, directory, make_random_flows(directory, side, uplinks, count))


if __name__ == "__main__":
    main()
