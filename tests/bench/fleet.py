# SPDX-License-Identifier: GPL-2.0-or-later
"""Time and memory of `railhead fleet`: cd tests && python3 -B -m bench.fleet"""
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cli.fleets import aligned, cable, nics, rotate
from cli.runner import BINARY
from machines import shapes, write_tree

FEW, MANY = 512, 4096
GROUP = 32
MOST_SECONDS, MOST_MEGABYTES = 30, 200
# Of the processor time for one node, which a busy machine disturbs less than the wall clock.
MOST_GROWTH = 1.6


def report_of(machine, tree):
    return json.loads(subprocess.run([BINARY, "check", "--json", "--root",
                                      write_tree(machine, tree)], stdout=subprocess.PIPE).stdout)


def write_cluster(folder, count, healthy, faulty):
    """Each group has one swap and one faulty node, and every rail a figure of its own."""
    rng = random.Random(count)
    wiring = aligned([GROUP] * (count // GROUP))
    folder.mkdir()
    for first in range(0, count, GROUP):
        rotate(wiring, (first + 3, 1), (first + 17, 6))
    for index, leaves in enumerate(wiring):
        report = cable(faulty if index % GROUP == 9 else healthy, leaves, index % GROUP + 1)
        report["host"] = report["facts"]["host"]["name"] = f"gpu{index + 1:04}"
        for nic in nics(report):
            nic.update(traffic_sent=rng.randint(386000, 394000),
                       traffic_latency=rng.randint(1700, 1900))
        (folder / f"{report['host']}.json").write_text(json.dumps(report, indent=1))
    return sum(path.stat().st_size for path in folder.iterdir())


def measure(folder, count):
    result = folder.with_suffix(".out")
    start = time.monotonic()
    with result.open("w") as out:
        child = subprocess.Popen([BINARY, "fleet", "--json", "--html", folder.with_suffix(".html"),
                                  folder], stdout=out)
        _, child.returncode, usage = os.wait4(child.pid, 0)
    seconds = time.monotonic() - start
    fleet = json.loads(result.read_text())
    if (len(fleet["nodes"]), len(fleet["miscabled"])) != (count, 2 * count // GROUP):
        sys.exit(f"fleet: a wrong result for {count} nodes")
    # The peak is never below this script's own size, which the child has until it starts.
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main():
    processor = {}
    with tempfile.TemporaryDirectory(prefix="railhead-bench-") as name:
        scratch = Path(name)
        machine = shapes.hgx_h100()
        healthy = report_of(machine, scratch / "healthy")
        machine.rails[2].train(width=8)
        faulty = report_of(machine, scratch / "faulty")
        for count in (FEW, MANY):
            size = write_cluster(scratch / str(count), count, healthy, faulty)
            seconds, processor[count], megabytes = measure(scratch / str(count), count)
            print(f"fleet: {count:4} reports ({size / 1e6:.0f} MB) in {seconds:.1f} s, "
                  f"{processor[count]:.1f} s of processor time, {megabytes:.0f} MB at the peak")
    ratio = processor[MANY] / processor[FEW]
    print(f"fleet: {MANY // FEW} times the nodes take {ratio:.1f} times the processor time")
    if seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES:
        sys.exit(f"fleet: past the limit of {MOST_SECONDS} s and {MOST_MEGABYTES} MB")
    if ratio > MOST_GROWTH * MANY / FEW:
        sys.exit("fleet: the time grows faster than the nodes")


if __name__ == "__main__":
    main()
