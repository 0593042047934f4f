# SPDX-License-Identifier: GPL-2.0-or-later
"""`check --json` on a tree of files. An argument names a tree to take for the generated one."""
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from . import server
from .figures import RAILHEAD, Figures
from .trace import Trace

ROUNDS = 41
SCALE = 10


def seconds(command):
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    program = shutil.which(command[0])
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(program, command, os.environ, file_actions=quiet), 0)
    if status:
        sys.exit(f"bench: failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start


def race(*commands):
    """The median of each, in ms. They take turns, so that a busy moment hits them alike."""
    rounds = [[seconds(command) for command in commands] for _ in range(ROUNDS)]
    return [1000 * statistics.median(times) for times in zip(*rounds)]


def peak_megabytes(command):
    """By GNU time, since a child of this process would start with Python's own peak."""
    done = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def check(tree):
    return [RAILHEAD, "check", "--json", "--root", tree]


def hold_counts(figures, trace):
    rails = {rail["nic"] for rail in json.loads(trace.output)["rails"]}
    reads = trace.firmware_reads
    figures.hold("other programs run", trace.other_programs, "", "exactly", 0)
    figures.show(f"reads that are firmware commands, on {len(rails)} rails", len(reads))
    figures.hold("  made twice", len(reads) - len(set(reads)), "", "exactly", 0)
    figures.hold("  on a port that is not judged", len(trace.firmware_reads_outside(rails)), "",
                 "exactly", 0)


def hold_times(figures, tree):
    ours, lspci = race(
        check(tree), ["lspci", "-A", "linux-sysfs", "-O", f"sysfs.path={tree}/sys/bus/pci", "-vvv"])
    figures.show("check --json", ours, "ms")
    figures.show("lspci -vvv", lspci, "ms")
    figures.hold("lspci / check", lspci / ours, "x", "at least", 5)
    figures.hold("peak memory", peak_megabytes(check(tree)), "MB", "under", 16)


def hold_growth(figures, tree, folder):
    larger = [server.write(server.xe9680(boards, SCALE * server.FUNCTIONS), folder / str(boards))
              for boards in (1, SCALE)]
    usual, others, everything = race(*map(check, [tree, *larger]))
    figures.hold(f"{SCALE} times the functions, with the same cards", others / usual, "x",
                 "at most", SCALE)
    figures.hold(f"{SCALE} times the functions, bridges, GPUs and NICs", everything / usual, "x",
                 "at most", SCALE)


def main(given=None):
    for tool in ("lspci", "strace", "time"):
        if not shutil.which(tool):
            sys.exit(f"bench: {tool} is missing: install tests/bench/packages.txt")
    # In memory, as sysfs is; on a disk the large trees take a minute to write.
    roomy = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 1 << 30
    with tempfile.TemporaryDirectory(prefix="railhead-", dir="/dev/shm" if roomy else None) as name:
        folder = Path(name).resolve()
        tree = Path(given).resolve() if given else server.write(server.xe9680(), folder / "tree")
        figures = Figures(f"check, on {len(os.listdir(tree / 'sys/bus/pci/devices'))} PCI "
                          f"functions in a tree of files (medians of {ROUNDS} runs)")
        hold_times(figures, tree)
        hold_counts(figures, Trace(check(tree)))
        if not given:
            hold_growth(figures, tree, folder)
    return figures.missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
