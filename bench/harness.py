"""Measures programs and prints Markdown tables."""

import csv
import json
import math
import shlex
import signal
import statistics
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

BENCH_DIRECTORY = Path(__file__).resolve().parent
Argument = Union[str, Path]


@dataclass(frozen=True)
class Run:
    """One process. A failed one has NaN for its costs, so that it can meet no target."""

    cpu: float
    wall: float
    mib: float
    output: str
    error: str = ""

    def get_cell(self, column: str) -> str:
        """A cell in the first row of cubesim's CSV; empty if there is no such column."""
        row: dict[str, str] = next(csv.DictReader(self.output.splitlines()), {})
        return row.get(column) or ""

    def get_number(self, column: str) -> float:
        return float(self.get_cell(column) or math.nan)

    def get_last_number(self) -> float:
        """The output's last word, which is a peer's simulated time."""
        try:
            return float(self.output.split()[-1])
        except (IndexError, ValueError):
            return math.nan


def get_median_run(runs: Sequence[Run]) -> Run:
    failed = [run for run in runs if run.error]
    if failed:
        return failed[0]
    return replace(runs[0], cpu=statistics.median(run.cpu for run in runs),
                   wall=statistics.median(run.wall for run in runs), mib=max(run.mib for run in runs))


def measure_medians(rounds: int, *measures: Callable[[], Run]) -> list[Run]:
    """Takes the measures in turn, so that a temporary slowdown of the machine affects all of them."""
    runs_by_round = [[measure() for measure in measures] for _ in range(rounds)]
    return [get_median_run(runs) for runs in zip(*runs_by_round)]


def format_number(value: float) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def print_row(*cells: Union[str, float]) -> None:
    print("| " + " | ".join(c if isinstance(c, str) else format_number(c) for c in cells) + " |", flush=True)


def print_table(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


class Bench:
    def __init__(self, build: Path, work_directory: Path, quick: bool, yardstick: Optional[str],
                 peers: dict[str, str]) -> None:
        self.build, self.work_directory, self.quick = build, work_directory, quick
        self.yardstick, self.peers = yardstick, peers
        self.failures: list[str] = []
        commands = json.loads((build / "compile_commands.json").read_text())
        command = shlex.split(commands[0]["command"])
        self.compiler = command[:next(i for i, word in enumerate(command) if word.startswith("-"))]
        self.optimisation = [word for word in command if word.startswith(("-O", "-flto", "-fsanitize"))]
        # The headers and configs must be those of the build, which may come from another checkout.
        info = json.loads((build / "meson-info/meson-info.json").read_text())
        self.source_directory = Path(info["directories"]["source"])
        self.launcher = self.compile("measure.c")

    def get_size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def compile(self, source: str, *flags: str) -> Path:
        program = self.work_directory / Path(source).stem
        compiler = ["g++", "-std=c++23"] if source.endswith(".cpp") else [*self.compiler, "-std=c23"]
        subprocess.run([*compiler, "-O2", "-D_GNU_SOURCE", BENCH_DIRECTORY / source, "-o", program, *flags],
                       check=True)
        return program

    def measure(self, *command: Argument, timeout: int = 30) -> Run:
        """Runs a program in the work directory, for at most `timeout` seconds."""
        report = self.work_directory / "usage"
        done = subprocess.run([self.launcher, report, str(timeout), *command], cwd=self.work_directory,
                              capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode == 0:
            cpu, wall, kib = map(float, report.read_text().split())
            return Run(max(cpu, 1e-6), wall, kib / 1024, done.stdout)
        if done.returncode == 128 + signal.SIGALRM:
            error = f"over {timeout} s"
        else:
            last = (done.stderr or done.stdout).strip().rpartition("\n")[2]
            error = f"exit status {done.returncode}: {last}"
        self.failures.append(f"`{shlex.join([Path(command[0]).name, *map(str, command[1:])])}`: {error}")
        return Run(math.nan, math.nan, math.nan, "", error)

    def run_cubesim(self, arguments: str, jobs: int = 1, timeout: int = 30) -> Run:
        return self.measure(self.build / "cubesim", *arguments.split(), "--jobs", str(jobs), timeout=timeout)

    def simulate(self, keys: str, timeout: int = 30) -> Run:
        """Simulates every rank, so that the cost is that of the hops that the row counts."""
        return self.simulate_reduced(f"{keys} symmetry=never", timeout)

    def simulate_reduced(self, keys: str, timeout: int = 30) -> Run:
        """Simulates one period of the ranks, if the run has a symmetry."""
        return self.run_cubesim(f"run {keys} verify=never", timeout=timeout)

    def run_yardstick(self, arguments: str) -> Run:
        if self.yardstick is None:
            return Run(math.nan, math.nan, math.nan, "")
        return self.measure(self.yardstick, *arguments.split())

    def judge_target(self, value: float, maximum: float = math.inf, minimum: float = -math.inf) -> str:
        """Targets are for the full sizes, so a quick run is not judged."""
        if self.quick or math.isnan(value):
            return "-"
        return "met" if minimum <= value <= maximum else "**missed**"
