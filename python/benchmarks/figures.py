"""Runs benchmarks, and writes their figures into the manual, the README and its chart.

Nothing else should use the machine meanwhile. A benchmark that fails, or whose answers differ,
leaves its section as it was.
"""

import argparse
import os
import platform
import re
import shlex
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

from manual import Manual
from tables import TABLE, Table

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Section:
    command: str
    # Whether the manual has only the last row, which sums up the others.
    brief: bool = False


SECTIONS = {
    "small": Section("bin/bench small"),
    "lookup": Section("bin/bench lookup"),
    "tpch": Section("bin/bench tpch 0.1"),
    "single-task": Section("SPARK=4.3 bin/bench small"),
    "cold": Section("bin/bench cold"),
    "large": Section("bin/bench large"),
    "tpch-small": Section("bin/bench tpch 0.01", brief=True),
    "reporting": Section("bin/bench reporting", brief=True),
    "crossover": Section("bin/bench crossover 1"),
    "rewrites": Section("bin/bench rewrites"),
    "rewrites-worst": Section("bin/bench rewrites-worst"),
    "rule-time": Section("bin/bench rule-time"),
    "frame": Section("bin/bench frame"),
    "sliding": Section("bin/bench sliding 1 2 3"),
    "notebooks": Section("bin/python benchmarks/race.py"),
    "loops": Section("bin/python benchmarks/loops.py"),
    "udfs": Section("bin/python benchmarks/udfs.py"),
    "rolling": Section("bin/python benchmarks/rolling.py"),
}
GROUPS = {"headline": ["small", "lookup", "tpch"]}


def output_of(command: str) -> str | None:
    """Shows a benchmark's output as it comes, and returns it if the benchmark succeeds."""
    lines = []
    with subprocess.Popen(command, shell=True, cwd=ROOT, stdout=subprocess.PIPE, text=True) as run:
        for line in run.stdout or ():
            print(line, end="", flush=True)
            lines.append(line)
    return "".join(lines) if run.returncode == 0 else None


def shortened(table: Table, brief: bool) -> Table:
    """Leaves out the checks that came out the same in every row."""
    same = {
        title
        for title in ("answers", "route")
        if len({row.get(title) for row in table.rows} - {""}) == 1
    }
    rows = table.rows[-1:] if brief else table.rows
    return Table(
        [each for each in table.titles if each not in same and any(r[each] for r in rows)], rows
    )


def figures(section: Section, output: str, machine: str) -> str:
    """Returns a benchmark's tables, and after them whatever else it printed."""
    tables = [str(shortened(Table.parse(each), section.brief)) for each in TABLE.findall(output)]
    remarks = [
        line.strip().rstrip(".") + "."
        for line in TABLE.sub("", output).splitlines()
        if line.strip() and not line.startswith("Speed-up, geometric mean")
    ]
    note = " ".join([*remarks, f"From `{section.command}`, on {machine}."])
    return "\n".join([*tables, textwrap.fill(note, 120, break_on_hyphens=False) + "\n"])


def describe_machine() -> str:
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpus.read_text() if cpus.exists() else "")
    java = Path(os.environ["JAVA_HOME"], "bin", "java") if os.getenv("JAVA_HOME") else "java"
    version = subprocess.check_output([java, "--version"], text=True).split()[1]
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()} with JDK {version}"
    )


def main() -> int:
    parser = argparse.ArgumentParser("bin/figures", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="all of them by default")
    parser.add_argument("--list", action="store_true", help="name the sections, and run nothing")
    options = parser.parse_args()
    if options.list:
        for name, section in SECTIONS.items():
            print(f"{name:<16}{section.command}")
        for name, members in GROUPS.items():
            print(f"{name:<16}bin/figures {shlex.join(members)}")
        return 0
    names = [name for word in options.sections or SECTIONS for name in GROUPS.get(word, [word])]
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}; --list names them")

    manual, machine, failed = Manual(ROOT), describe_machine(), []
    pages = {name: manual.page_of(name).relative_to(ROOT) for name in names}
    for name, page in pages.items():
        print(f"\n== {name}: {SECTIONS[name].command}", flush=True)
        start = time.monotonic()
        output = output_of(SECTIONS[name].command)
        if output is None or not TABLE.search(output):
            failed.append(name)
            continue
        manual.write(name, figures(SECTIONS[name], output, machine))
        manual.update_readme()
        print(f"== Wrote {name} to {page}, after {time.monotonic() - start:.0f} s")
    if failed:
        print("These failed, and keep their old figures:", *failed, file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
