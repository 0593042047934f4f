# SPDX-License-Identifier: GPL-2.0-or-later
"""A made-up machine whose checks keep their state, so that it has a history."""
import json

from machines import ReusedTree, shapes

DMI = "sys/devices/virtual/dmi/id"


def labelled(machine):
    """With the numbers that a vendor asks for."""
    machine.files.update({f"{DMI}/product_serial": "7XK2Q04", f"{DMI}/bios_version": "2.4.4",
                          f"{DMI}/chassis_serial": "CH-0815"})
    for rail in machine.rails:
        rail.vpd.update(PN="MCX75310AAS-NEAT     ", EC="AB")
    return machine


class RecordedNode:
    def __init__(self, railhead, shape=shapes.pcie_cards):
        self.railhead, self.machine = railhead, labelled(shape())
        self.tree = ReusedTree(railhead.path("tree"))
        self.state_dir = railhead.path("state")
        self.file = self.state_dir / "history.json"

    @property
    def options(self):
        return ["--root", self.tree.show(self.machine), "--state-dir", self.state_dir]

    def check(self, *arguments, **how):
        self.machine.uptime += 60
        return self.railhead.run("check", *self.options, *arguments, **how)

    def reboot(self):
        """The run folder is empty again."""
        self.machine.boot_id = f"{int(self.machine.boot_id[:8]) + 1}{self.machine.boot_id[8:]}"
        self.machine.uptime = 0
        (self.state_dir / "history-head.json").unlink(missing_ok=True)

    def history(self):
        return json.loads(self.railhead.output("history", "--state-dir", self.state_dir, "--json"))

    def events(self, kind=None):
        return [event for event in self.history()["events"] if kind in (None, event["kind"])]

    def texts(self, kind=None):
        return [event["text"] for event in self.events(kind)]

    def evidence(self, *arguments):
        return " ".join(self.railhead.output("evidence", *self.options, *arguments).split())


def cabled(report, rail, serial="MT2329FT05511", **facts):
    """Adds what only a running machine tells."""
    report.nic(rail.address).update({
        "module_kind": "optical", "module_vendor": "NVIDIA", "module_part": "MMA4Z00-NS400",
        "module_serial": serial, "module_temperature": 51250, "module_rx_power": [7586, 10000],
        "switch_id": "b0:cf:0e:00:00:01", "switch_name": "su1-leaf1", "switch_port": "swp5",
        **facts})
    return report
