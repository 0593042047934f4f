# SPDX-License-Identifier: GPL-2.0-or-later
"""Time and memory of `railhead fleet` with a plan: cd tests && python3 -B -m bench.fleet [NODES]

The larger run has ten times the nodes, and by default needs about 4 GB in the temporary folder.
"""
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cli.fleets import aligned, leaf_id, nics, rotate
from cli.runner import BINARY
from machines import shapes, write_tree

NODES, GROUP = 4096, 32
MOST_SECONDS, MOST_MEGABYTES = 30, 200
# Of the processor time, which a busy machine disturbs less than the wall clock.
TIMES, MOST_GROWTH = 10, 12


def template_of(machine, tree):
    """A report's text, with a %(field)s for everything that differs between nodes."""
    report = json.loads(subprocess.run([BINARY, "check", "--json", "--root",
                                        write_tree(machine, tree)], stdout=subprocess.PIPE).stdout)
    report["host"] = report["facts"]["host"]["name"] = report["boot_id"] = "<host>"
    for rail, nic in enumerate(nics(report)):
        nic.update({fact: f"<{fact}{rail}>" for fact in (
            "switch_id", "switch_name", "switch_port", "subnet", "addresses", "traffic_sent",
            "traffic_latency", "packet_seq_err")})
    return re.sub(r'"<(\w+)>"', r"%(\1)s", json.dumps(report, indent=1).replace("%", "%%"))


def fields_of(index, leaves, rng):
    fields = {"host": f"gpu{index + 1:05}"}
    for rail, leaf in enumerate(leaves):
        network = f"10.{rail * 8 + index // GROUP // 256}.{index // GROUP % 256}"
        fields.update({f"{fact}{rail}": value for fact, value in dict(
            switch_id=leaf_id(leaf), switch_name=f"leaf{leaf}", switch_port=str(index % GROUP + 1),
            subnet=f"{network}.0/24", addresses=f"{network}.{index % GROUP + 1}/24",
            traffic_sent=rng.randint(386000, 394000), traffic_latency=rng.randint(1700, 1900),
            packet_seq_err={"value": 900, "rise": rng.randrange(9), "seconds": 600}).items()})
    return {name: json.dumps(value) for name, value in fields.items()}


def write_cluster(folder, count, healthy, faulty):
    """Each group has one swap and one faulty node, and every rail figures of its own."""
    rng = random.Random(count)
    wiring = aligned([GROUP] * (count // GROUP))
    folder.mkdir()
    with folder.with_suffix(".csv").open("w") as plan:
        plan.write("host,rail,switch,port\n")
        plan.writelines(f"gpu{index + 1:05},{rail},leaf{leaf},{index % GROUP + 1}\n"
                        for index, leaves in enumerate(wiring) for rail, leaf in enumerate(leaves))
    for first in range(0, count, GROUP):
        rotate(wiring, (first + 3, 1), (first + 3, 6))
    return sum((folder / f"{index}.json").write_text(
        (faulty if index % GROUP == 9 else healthy) % fields_of(index, leaves, rng))
        for index, leaves in enumerate(wiring))


def check_result(folder, count):
    fleet = json.loads(folder.with_suffix(".out").read_text())
    wrong = 2 * count // GROUP
    if (len(fleet["nodes"]), len(fleet["miscabled"]), fleet["plan"]["right"],
            len(fleet["causes"])) != (count, wrong, 8 * count - wrong, 1):
        sys.exit(f"fleet: a wrong result for {count} nodes")


def measure(folder):
    start = time.monotonic()
    with folder.with_suffix(".out").open("w") as out:
        child = subprocess.Popen([BINARY, "fleet", "--json", "--html", folder.with_suffix(".html"),
                                  "--plan", folder.with_suffix(".csv"), folder], stdout=out)
        _, child.returncode, usage = os.wait4(child.pid, 0)
    seconds = time.monotonic() - start
    # The peak is never below this script's own size, which the child has until it starts.
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main():
    nodes = int(sys.argv[1]) // GROUP * GROUP if sys.argv[1:] else NODES
    figures = []
    with tempfile.TemporaryDirectory(prefix="railhead-bench-") as name:
        scratch = Path(name)
        machine = shapes.hgx_h100()
        healthy = template_of(machine, scratch / "healthy")
        machine.rails[2].train(width=8)
        faulty = template_of(machine, scratch / "faulty")
        sizes = {count: write_cluster(scratch / str(count), count, healthy, faulty)
                 for count in (nodes, TIMES * nodes)}
        os.sync()
        # The short run comes before and after the long one, as a shared machine's speed drifts.
        for count in (nodes, TIMES * nodes, nodes):
            figures.append(measure(scratch / str(count)))
            print("fleet: {:5} reports ({:.0f} MB) in {:.1f} s, {:.1f} s of processor time, {:.0f} "
                  "MB at the peak".format(count, sizes[count] / 1e6, *figures[-1]), flush=True)
        # Last, since this makes the script large.
        for count in sizes:
            check_result(scratch / str(count), count)
    seconds, processor, megabytes = map(statistics.mean, zip(*figures[::2]))
    more_processor = figures[1][1]
    print(f"fleet: {TIMES} times the nodes take {more_processor / processor:.1f} times the "
          "processor time")
    if seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES:
        sys.exit(f"fleet: past the limit of {MOST_SECONDS} s and {MOST_MEGABYTES} MB")
    if more_processor > MOST_GROWTH * processor:
        sys.exit("fleet: the time grows faster than the nodes")


if __name__ == "__main__":
    main()
