"""usage: run_page.py PAGE

Runs the examples of one Markdown page in the current directory; manual.sh has the rules.
"""
import contextlib
import os
import re
import subprocess
import sys
import tempfile
import tty
from pathlib import Path


def run_in_terminal(command: str) -> tuple[str, str]:
    """Returns the standard output and the standard error of a shell command.

    Standard output is a terminal, so that tables are the default format. Standard error is not, because a
    terminal there gets a progress line whenever a command is slow.
    """
    master, slave = os.openpty()
    tty.setraw(slave)
    with open(master, "rb", buffering=0) as terminal, tempfile.TemporaryFile() as error_file:
        with subprocess.Popen(["bash", "-c", command], stdin=subprocess.DEVNULL, stdout=slave,
                              stderr=error_file):
            os.close(slave)
            output = b""
            with contextlib.suppress(OSError):  # Linux reports the end of a terminal's output as EIO
                while chunk := terminal.read(1 << 16):
                    output += chunk
        error_file.seek(0)
        return output.decode(), error_file.read().decode()


def check_console_block(page: Path, block: str) -> None:
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        output, errors = run_in_terminal(command)
        pattern = "".join("(?:.*\n)*" if line == "..." else re.escape(line) + "\n"
                          for line in expected.splitlines())
        # Notes precede the standard output, and errors follow it.
        lines = errors.splitlines(keepends=True)
        if not any(re.fullmatch(pattern, "".join([*lines[:split], output, *lines[split:]]))
                   for split in range(len(lines) + 1)):
            sys.exit(f"{page}: {command}\nexpected:\n{expected}\nstdout:\n{output}\nstderr:\n{errors}")


def main() -> None:
    page = Path(sys.argv[1])
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S):
        if language == "console":
            check_console_block(page, block)
        elif language in ("sh", "python"):
            interpreter = ["bash", "-eo", "pipefail"] if language == "sh" else [sys.executable]
            subprocess.run([*interpreter, "-c", block], check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
