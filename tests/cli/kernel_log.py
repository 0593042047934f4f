# SPDX-License-Identifier: GPL-2.0-or-later
"""A machine whose kernel log grows between checks, and the lines that drivers write there."""
from machines import shapes

DAY = 86400
DRIVER_LOADED = "NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64  570.133.20"


def xid(gpu, code, text="pid=4242, name=python, Ch 00000010"):
    return f"NVRM: Xid (PCI:{gpu.address[:-2]}): {code}, {text}"


def recovery(gpu, action):
    return xid(gpu, 154, f"GPU recovery action changed from 0x3 (Drain P2P) to {action:#x} (Any)")


def link_error(gpu, severity, lead=""):
    return xid(gpu, 149, f"{lead}NETIR_LINK_EVT  {severity:8}XC0 i0 Link 01 (0x021425c6 0x0)")


def mlx5(nic, text):
    return f"mlx5_core {nic.address}: {text}"


class LoggingNode:
    def __init__(self, railhead, shape=shapes.pcie_cards):
        self.railhead, self.machine = railhead, shape()
        self.gpus, self.rails = self.machine.gpus, self.machine.rails
        self.gpu, self.rail = self.gpus[1], self.rails[1]
        self.state = railhead.path("state")
        self.policy = None
        self.records, self.sequence = [], 0

    def log(self, *texts, priority=4):
        for text in texts:
            header = f"{priority},{self.sequence},{self.machine.uptime}000000,-"
            self.records.append(f"{header};{text}\n")
            self.sequence += 1
        self.machine.files["dev/kmsg"] = "".join(self.records)

    def check(self, *texts, after=0):
        self.machine.uptime += after
        self.log(*texts)
        return self.railhead.check(self.machine, self.policy, "--state-dir", self.state)

    def clear(self, *device):
        self.railhead.text("clear", self.machine, None, "--state-dir", self.state, *device)

    def overwrite(self):
        self.records = []

    def reboot(self):
        self.machine.boot_id = f"{int(self.machine.boot_id[:8]) + 1}{self.machine.boot_id[8:]}"
        self.machine.uptime = 100
        self.records, self.sequence = [], 0
