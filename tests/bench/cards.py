# SPDX-License-Identifier: GPL-2.0-or-later
"""Eight cards on the real driver in the lab, beside the first release."""
import collections
import os
import platform
import shutil
import subprocess
import sys

from lab import rig, scenario
from lab.kernel import LabError, run

from .figures import RAILHEAD, Figures

FIRST_RELEASE = "2521530"
CASES = [scenario.Case("bench/cards", name)
         for name in ("infiniband", "ethernet", "first_apply", "boot")]
COMMAND_MS = 10  # as in the scenario
MOST_APPLY_COMMANDS = 221


def why_not():
    if platform.machine() != "x86_64" or not shutil.which("dpkg-query"):
        return "the lab needs Debian on x86-64"
    packages = (rig.SOURCES / "packages.txt").read_text().split()
    try:
        states = run("dpkg-query", "-W", "-f", "${db:Status-Status}\n", *packages).split()
    except LabError:
        states = ["unknown"]
    return None if set(states) == {"installed"} else "install tests/lab/packages.txt"


def build_release():
    folder = rig.REPOSITORY / "build" / f"release-{FIRST_RELEASE}"
    if not (folder / "build/railhead").exists():
        folder.mkdir(parents=True, exist_ok=True)
        source = subprocess.run(["git", "-C", rig.REPOSITORY, "archive", FIRST_RELEASE],
                                stdout=subprocess.PIPE, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=source, check=True)
        run("make", "-C", folder, f"-j{os.cpu_count()}")
    return folder / "build/railhead"


def measure():
    """{name: the least of its figures}. Emulation and a busy host only ever add time."""
    out, found = rig.FOLDER / "bench", collections.defaultdict(list)
    prepared = rig.prepare()
    shutil.copy(build_release(), prepared.folder / "released")
    for case, result in scenario.run(prepared, out, CASES, RAILHEAD).items():
        if not result.passed:
            sys.exit(result.log)
        for line in (out / case.folder / "figures").read_text().splitlines():
            name, number = line.split()
            found[name].append(int(number))
    return {name: min(numbers) for name, numbers in found.items()}


def hold_link_type(figures, found, link, title, prolog_gain):
    def both(run_and_figure):
        return (found[f"{link}.{program}.{run_and_figure}"] for program in ("released", "new"))

    def show_both(name, run_and_figure, unit, scale=1):
        old, new = both(run_and_figure)
        figures.show(name, round(new * scale), unit, f"the release: {round(old * scale)}")
        return old, new

    old, new = show_both(f"{title}: slurm-prolog", "prolog.time", "ms", 1 / 1000)
    figures.hold("  the release / this", old / new, "x", "at least", prolog_gain)
    show_both("  the lock of networking is held for", "prolog.locked", "ms", 8 * COMMAND_MS)
    old, new = show_both(f"{title}: commands of check, a card", "check.commands", "")
    figures.hold("  this / the release", new / old, "x", "at most", 2)
    show_both("  the lock of networking is held for", "check.locked", "ms", 8 * COMMAND_MS)
    figures.show("  its time", found[f"{link}.new.slow_check.time"] // 1000, "ms")
    figures.show("  the usual tools' time", found[f"{link}.tools.time"] // 1000, "ms",
                 f"with {found[f'{link}.tools.commands']} commands a card")


def main():
    figures = Figures(f"8 cards in the lab, with {COMMAND_MS} ms a firmware command")
    if reason := why_not():
        print(f"  SKIPPED: {reason}")
        return False
    found = measure()
    hold_link_type(figures, found, "infiniband", "InfiniBand", 3)
    hold_link_type(figures, found, "ethernet", "Ethernet", 2)
    figures.hold("commands of the first apply, a card", found["apply.new.commands"], "",
                 "at most", MOST_APPLY_COMMANDS)
    figures.show("  the release", found["apply.released.commands"])
    figures.show("  where the firmware owns DCBX", found["takeover.new.commands"], "",
                 f"the release: {found['takeover.released.commands']}")
    figures.show("  where the links take 3 s to return", found["slow_links.commands"])
    waited = found["slow_links.time"] - found["apply.new.time"]
    figures.hold("the wait for 8 slow links, in units of one", waited / found["retrain"], "x",
                 "under", 2)
    figures.hold("runs of mstconfig by apply --boot on a node that is right", found["mstconfig"],
                 "", "exactly", 0)
    return figures.missed


if __name__ == "__main__":
    sys.exit(main())
