#!/usr/bin/env python3
"""usage: release.py BUILD_DIRECTORY

Runs the configs in each release-* directory, and compares each row with the one which that release wrote.
plugins.json runs with the example plug-ins of its release and earlier ones, built against today's headers.
Never regenerate or edit those files. A wildcard may gain rows, and synthesis and the default segments may get
faster; all else must stay, except the values in CORRECTED.
"""
import csv
import io
import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

Row = dict[str, str]

TESTS = Path(__file__).resolve().parent
KEPT_WHEN_FASTER = ["degree", "diameter", "status", "unit", "verified", "result"]
KEPT = KEPT_WHEN_FASTER + ["time", "formula", "predicted", "agrees", "messages",
                           "hops", "volume", "speedup", "time_sd"]
# For a saved file and line, the values that replace those of a fault that has since been fixed.
CORRECTED = {
    # A ring that builds on the allgather's no longer shows that one's key `work`.
    **{("release-0.1.0/algorithms.csv", line): {"work": ""} for line in (37, 41)},
    **{("release-0.2.0/flow.csv", line): {"work": ""} for line in (4, 7, 10, 13)},
    # allreduce/halving-doubling sends its longest messages to the nearest partner.
    ("release-0.1.0/algorithms.csv", 42): {"time": "1740", "volume": "8280"},
}


def is_same_cell(old: str, new: str) -> bool:
    try:
        return math.isclose(float(old), float(new), rel_tol=1e-9)
    except ValueError:
        return old.removeprefix("'") == new.removeprefix("'")


def find_differences(old: Row, rows: list[Row]) -> list[str]:
    # A cost that the network's file overrides is no longer shown.
    keys = [key for key in list(old)[:list(old).index("degree")]
            if key != "segments" and not (old.get("file") and key in ("beta", "mu"))]
    # A path is now shown from the working directory, and no longer from its config's.
    rows = [row | {"file": Path(row["file"]).name} if row.get("file") else row for row in rows]
    new = next((row for row in rows if all(is_same_cell(old[key], row[key]) for key in keys)), None)
    if new is None:
        return ["no row has its keys"]
    may_be_faster = old["algorithm"].endswith("synthesized") or old.get("segments") != new.get("segments")
    found = [f"{column} was {old[column]} and is {new[column]}"
             for column in (KEPT_WHEN_FASTER if may_be_faster else KEPT)
             if column in old and not is_same_cell(old[column], new[column])]
    if may_be_faster and old["time"] and not float(new["time"] or "nan") <= float(old["time"]) * (1 + 1e-9):
        found.append(f"time has risen from {old['time']} to {new['time']}")
    return found


def is_resume_refused(command: list[str], saved: Path, directory: Path) -> bool:
    """Rows of two versions are never mixed, so --resume must refuse the old file and leave it unchanged."""
    copy = Path(shutil.copy(saved, directory))
    result = subprocess.run([*command, "-o", copy, "--resume"], capture_output=True)
    return result.returncode == 2 and copy.read_bytes() == saved.read_bytes()


def build_plugin(source: Path, directory: Path) -> Path:
    plugin = directory / f"{source.stem}.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-I", TESTS.parent / "sim/include", source, "-o", plugin],
                   check=True)
    return plugin


def check_config(command: list[str], saved: Path, directory: Path) -> list[str]:
    rows = list(csv.DictReader(io.StringIO(subprocess.check_output(command, encoding="utf-8"))))
    old_rows = list(csv.DictReader(io.StringIO(saved.read_text("utf-8"))))
    name = saved.relative_to(TESTS)
    assert old_rows, name
    print(f"{name}: {len(old_rows)} rows")
    failures = [f"{name}:{line}: {difference}" for line, old in enumerate(old_rows, 2)
                for difference in find_differences(old | CORRECTED.get((str(name), line), {}), rows)]
    if not is_resume_refused(command, saved, directory):
        failures.append(f"{name}: --resume did not refuse it, or changed it")
    return failures


def main() -> int:
    cubesim = str(Path(sys.argv[1]) / "cubesim")
    releases = sorted(TESTS.glob("release-*"))
    assert releases
    failures: list[str] = []
    plugin_options: list[str] = []
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for release in releases:
            for source in sorted(release.glob("*.c")):
                plugin_options += ["--plugin", str(build_plugin(source, directory))]
            for config in sorted(release.glob("*.json")):
                command = [cubesim, "run", str(config), *(plugin_options if config.stem == "plugins" else [])]
                failures += check_config(command, config.with_suffix(".csv"), directory)
    print("\n".join(failures))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
