# SPDX-License-Identifier: GPL-2.0-or-later
"""`apply` on eight rails, in the lab."""
import collections
import platform
import shutil
import sys

from lab import rig, scenario
from lab.kernel import LabError, run

from .figures import RAILHEAD, Figures

CASES = [scenario.Case("bench/apply", name) for name in ("speed", "boot")]


def why_not():
    if platform.machine() != "x86_64" or not shutil.which("dpkg-query"):
        return "the lab needs Debian on x86-64"
    packages = (rig.SOURCES / "packages.txt").read_text().split()
    try:
        states = run("dpkg-query", "-W", "-f", "${db:Status-Status}\n", *packages).split()
    except LabError:
        states = ["unknown"]
    return None if set(states) == {"installed"} else "install tests/lab/packages.txt"


def measure():
    """{name: the least of its figures}. Emulation and a busy host only ever add time."""
    out, found = rig.FOLDER / "bench", collections.defaultdict(list)
    for case, result in scenario.run(rig.prepare(), out, CASES, RAILHEAD).items():
        if not result.passed:
            sys.exit(result.log)
        for line in (out / case.folder / "figures").read_text().splitlines():
            name, number = line.split()
            found[name].append(int(number))
    return {name: min(numbers) for name, numbers in found.items()}


def main():
    figures = Figures("apply, on 8 rails in the lab (the best round of each)")
    if reason := why_not():
        print(f"  SKIPPED: {reason}")
        return False
    found = measure()
    for name, title in [("apply", "apply, up to the wait for links"),
                        ("start", "  of which starting the program"),
                        ("careful", "a dcb script that also compares and reads back"),
                        ("blind", "a dcb script that only writes")]:
        figures.show(title, found[name] // 1000, "ms")
    figures.hold("the script that compares and reads back / apply",
                 found["careful"] / found["apply"], "x", "at least", 5)
    figures.show("the script that only writes / apply", found["blind"] / found["apply"], "x")
    waited = found["apply_and_wait"] - found["apply"]
    figures.show(f"the wait for 8 links that take {found['retrain'] // 1000} ms each",
                 waited // 1000, "ms")
    figures.hold("  in units of one link", waited / found["retrain"], "x", "under", 2)
    figures.hold("runs of mstconfig by apply --boot on a node that is right", found["mstconfig"],
                 "", "exactly", 0)
    return figures.missed


if __name__ == "__main__":
    sys.exit(main())
