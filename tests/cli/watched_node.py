# SPDX-License-Identifier: GPL-2.0-or-later
"""One machine, checked again and again as its clock and its counters move."""
from machines import shapes

from .report import fail


class WatchedNode:
    def __init__(self, railhead):
        self.railhead, self.machine = railhead, shapes.pcie_cards()
        self.rail = self.machine.rails[1]
        self.policy = None

    def after(self, seconds, **counters):
        self.machine.uptime += seconds
        self.rail.ports[0].counters.update(counters)
        return self.railhead.check(self.machine, self.policy,
                                   "--state-dir", self.railhead.scratch / "state")

    @property
    def failure(self):
        return [fail("port.errors", self.rail)]
