# SPDX-License-Identifier: GPL-2.0-or-later
"""A check always ends with a report: when a read never returns, and when a link comes up late."""
import contextlib
import os
import threading
from pathlib import Path

import pytest

from machines import STUCK, shapes

from .report import fail


def processes_naming(path):
    found = []
    for command_line in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if os.fsencode(path) in command_line.read_bytes():
                found.append(command_line.parent.name)
    return found


@pytest.mark.parametrize("file, options", [
    ("config", []), ("infiniband/{rdma}/ports/1/state", ["--timeout", 4])])
def test_stuck_read_costs_that_device_alone(railhead, machine, file, options):
    stuck, slow = machine.rails[1], machine.rails[6]
    stuck.files[file.format(rdma=stuck.rdma)] = STUCK
    slow.train(width=8)
    tree = railhead.tree(machine)
    # The run returns only once every holder of its output pipes has closed them.
    report = railhead.check(tree, None, *options)

    assert report.verdict == "not-ready"
    others = [problem for problem in report.problems if problem[2] != stuck.address]
    assert others == [fail("pcie.link", slow)]
    assert [status for _, status, subject in report.problems if subject == stuck.address] == [
        "unknown"]
    assert report.pairs == machine.pairs
    assert report.finding("port.state", machine.rails[7])["status"] == "pass"
    assert processes_naming(tree) == []


def test_timeout_ends_a_run_in_which_every_device_is_stuck(railhead, machine):
    for device in machine.gpus + machine.rails:
        device.files["config"] = STUCK
    report = railhead.check(machine, None, "--timeout", 1)
    assert report.verdict == "not-ready"
    assert {status for _, status in report.kinds} == {"unknown"}


def test_wait_lets_a_link_come_up(railhead):
    machine = shapes.pcie_cards()
    rail = machine.rails[0]
    tree = railhead.tree(machine)
    device = tree / rail.path / "infiniband" / rail.rdma
    away = device.rename(railhead.path("away"))
    assert railhead.check(tree).verdict == "not-ready"

    arrival = threading.Timer(0.3, away.rename, [device])
    arrival.start()
    report = railhead.check(tree, None, "--wait", 30)
    arrival.join()
    assert report.verdict == "ready"


def test_wait_ends_with_the_last_state(railhead):
    machine = shapes.gh200()
    machine.rails[0].ports[0].state = "2: INIT"
    report = railhead.check(machine, None, "--wait", 1)
    assert report.problems == [fail("port.state", machine.rails[0])]
    assert "subnet manager" in report.words("port.state", machine.rails[0])
