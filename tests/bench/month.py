# SPDX-License-Identifier: GPL-2.0-or-later
"""A month of checks, once a minute, on a busy node whose every port has errors all the time."""
import os
import shutil
import sys
import tempfile
from pathlib import Path

from machines import shapes, write_tree

from .check import race, seconds
from .figures import RAILHEAD, Figures

MINUTES_A_DAY = 24 * 60
DAYS = 30
# Each rises by one at every check. That is the most that the state can have to hold.
COUNTERS = ["counters/link_downed", "counters/link_error_recovery", "counters/symbol_error",
            "counters/port_rcv_errors", "counters/local_link_integrity_errors",
            "counters/excessive_buffer_overrun_errors", "counters/port_xmit_packets",
            "counters/port_rcv_packets", "hw_counters/packet_seq_err",
            "hw_counters/out_of_sequence"]
# So that every check exits with 0.
POLICY = 'checks = { warn = [ "port.errors" ]; };'


class Node:
    def __init__(self, folder):
        self.folder, self.machine = folder, shapes.hgx_h100()
        self.tree = write_tree(self.machine, folder / "tree")
        self.counters = [self.tree / rail.path / name for rail in self.machine.rails for name in
                         [f"infiniband/{rail.rdma}/ports/1/{name}" for name in COUNTERS]
                         + [f"net/{rail.netdev}/statistics/rx_crc_errors"]]
        for path in [*self.counters, self.tree / "dev/kmsg"]:
            path.parent.mkdir(exist_ok=True)
        (folder / "policy").write_text(POLICY)

    def go_to(self, minute):
        uptime = self.machine.uptime + 60 * minute
        (self.tree / "proc/uptime").write_text(f"{uptime}.00 0.00\n")
        for path in self.counters:
            path.write_text(f"{1000 + minute}\n")
        (self.tree / "dev/kmsg").write_text(
            f"4,{minute},{uptime * 10**6},-;NVRM: Xid (PCI:{self.machine.gpus[0].address[:-2]}): "
            "13, pid=1, name=job, Graphics Exception\n")


def check(folder):
    return [RAILHEAD, "check", "--periodic", "--root", folder / "tree", "--policy",
            folder / "policy", "--state-dir", folder / "state"]


def state_bytes(folder):
    return sum(path.stat().st_size for path in (folder / "state").iterdir())


def main(days=DAYS):
    figures = Figures(f"{days} days of checks, once a minute, with errors on every port")
    with tempfile.TemporaryDirectory(prefix="railhead-", dir="/dev/shm") as name:
        last, first = Path(name, "last"), Path(name, "first")
        os.mkdir(last)
        node, peak = Node(last), 0
        for minute in range(1, int(days) * MINUTES_A_DAY + 1):
            node.go_to(minute)
            seconds(check(last))
            peak = max(peak, state_bytes(last))
            if minute == MINUTES_A_DAY:
                shutil.copytree(last, first, symlinks=True)
        figures.hold("the most state at any time", peak / 1e6, "MB", "under", 2)
        at_first, at_last = race(check(first), check(last))
        figures.show("the check that ends the first day", at_first, "ms")
        figures.show("the last check", at_last, "ms")
        # Two runs of one command differ by about this much.
        figures.hold("the last / the first day's", at_last / at_first, "x", "at most", 1.05)
    return figures.missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
