# SPDX-License-Identifier: GPL-2.0-or-later
"""Made-up nodes on which the real programs may install and change whatever they like."""
import json
import os
import shutil
import stat
import uuid
from pathlib import Path

from machines import shapes, write_tree

from harness import BINARY, HERE, REPOSITORY, run

RAILS = [rail.address for rail in shapes.pcie_cards().rails]
# Nothing is behind the made-up /sys, so no device opens through libibverbs.
POLICY = 'rails = { link_type = "ethernet"; };\nchecks = { off = [ "host.verbs" ]; };\n'
DEVICES = {"null": 3, "zero": 5, "random": 8, "urandom": 9}


def write_trees(folder):
    """A healthy server, one with its first rail in InfiniBand mode, and one with a narrow link."""
    machines = {name: shapes.pcie_cards() for name in ("healthy", "infiniband", "narrow")}
    machines["infiniband"].rails[0].boot_as("infiniband")
    machines["narrow"].rails[1].train(width=8)
    for machine in machines.values():
        machine.files["sys/kernel/security/lockdown"] = "[none] integrity confidentiality"
    return {name: write_tree(machine, folder / name) / "sys" for name, machine in machines.items()}


class Site:
    """Some nodes. Their hardware, their state in Slurm and one log of events are at /mnt."""

    def __init__(self, folder, trees):
        self.folder, self.trees, self.nodes = folder, trees, {}
        self.shared = folder / "site"
        self.shared.mkdir()
        (self.shared / "events").touch()

    def add(self, name, tree="healthy", after_reboot="healthy", system=Path("/")):
        self.nodes[name] = Node(self, name, tree, after_reboot, system)
        return self.nodes[name]

    def take_events(self):
        log = self.shared / "events"
        events = log.read_text().splitlines()
        log.write_text("")
        return events


class Node:
    def __init__(self, site, name, tree, after_reboot, system):
        self.name, self.folder, self.state = name, site.folder / name, site.shared / name
        for part in ("upper/dev/shm", "work", "root"):
            (self.folder / part).mkdir(parents=True)
        (self.folder / "lower").symlink_to(system)
        (self.folder / "site").symlink_to(site.shared)
        for device, minor in DEVICES.items():
            os.mknod(self.file(f"/dev/{device}"), stat.S_IFCHR, os.makedev(1, minor))
            self.file(f"/dev/{device}").chmod(0o666)
        self.hide("/etc/railhead")
        self.hide("/var/lib/railhead")
        if system == Path("/"):
            # These make every run of apt and dpkg many seconds slower.
            self.hide("/var/lib/apt/lists")
            self.hide("/var/lib/man-db")

        self.cards = self.state / "run" / "card"
        self.cards.mkdir(parents=True)
        for rail in RAILS:
            kind = "infiniband" if (tree, rail) == ("infiniband", RAILS[0]) else "ethernet"
            (self.cards / rail).write_text(f"infiniband {kind} {kind}\n")
        (self.cards / "calls").touch()
        (self.state / "sys").symlink_to(site.trees[tree])
        (self.state / "next-sys").symlink_to(site.trees[after_reboot])
        self.set(boot_id=uuid.uuid4(), state="IDLE", reason="", jobs="")
        for standin in (REPOSITORY / "tests/lab/standins/mstconfig", HERE / "standins/scontrol",
                        HERE / "standins/squeue"):
            self.put(standin, "/usr/local/sbin")
        self.put(HERE / "standins/shutdown", "/usr/sbin")

    def file(self, path):
        """Where a file is that was written on the node."""
        return self.folder / "upper" / path.lstrip("/")

    def hide(self, path):
        """An overlay's whiteout."""
        self.file(path).parent.mkdir(parents=True, exist_ok=True)
        os.mknod(self.file(path), stat.S_IFCHR, 0)

    def put(self, source, folder, name=None):
        self.file(folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(source, self.file(folder) / (name or source.name))

    def set(self, **values):
        for name, value in values.items():
            (self.state / name).write_text(f"{value}\n")

    def shell(self, script, status=0, network=False):
        return run(HERE / "enter-node", *["--network"] * network, self.folder, "sh", "-ec", script,
                   status=status)

    def write_policy(self, text=POLICY):
        self.shell("mkdir -p /etc/railhead")
        self.file("/etc/railhead/policy.conf").write_text(text)

    def with_railhead(self):
        self.put(BINARY, "/usr/local/bin", "railhead")
        self.write_policy()
        return self

    def report(self, command, status=0):
        return json.loads(self.shell(f"railhead {command} --json", status))

    @property
    def slurm(self):
        """A node in service may still show the reason of its last drain, which means nothing."""
        state, reason = ((self.state / name).read_text().strip() for name in ("state", "reason"))
        return state, "" if state == "IDLE" else reason

    @property
    def firmware_writes(self):
        return (self.cards / "calls").read_text().count(" set ")
