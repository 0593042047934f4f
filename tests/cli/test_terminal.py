# SPDX-License-Identifier: GPL-2.0-or-later
"""What an operator sees."""
import os
import pty
import re
import subprocess

import pytest

from machines import shapes
from machines.example import example_node

from .qos import FACTORY, LOSSLESS, with_qos
from .runner import BINARY, HANG_SECONDS, environment

COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def on_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([BINARY, *arguments], stdin=subprocess.DEVNULL, stdout=theirs,
                               stderr=theirs, env=environment(**variables))
    os.close(theirs)
    try:
        shown = subprocess.run(["cat"], stdin=ours, capture_output=True, timeout=HANG_SECONDS)
    finally:
        os.close(ours)
    assert process.wait(HANG_SECONDS) in (0, 1)
    return shown.stdout.decode().replace("\r\n", "\n")


def test_verdict_comes_first_then_a_row_a_rail_then_what_is_wrong(railhead, faulty):
    machine = example_node()
    lines = railhead.text("check", faulty, faulty / "policy.conf").splitlines()
    assert re.search("not.ready", lines[0], re.IGNORECASE)

    rows = [next(number for number, line in enumerate(lines)
                 if re.search(rf"GPU{index}\b.*\b{rail.rdma}\b.*\b{rail.parent.slot}\b.*PIX", line))
            for index, rail in enumerate(machine.rails)]
    assert rows == list(range(rows[0], rows[0] + 8))
    assert "x8" in lines[rows[1]]

    rest = " ".join(" ".join(lines[rows[-1] + 1:]).split())
    report = railhead.check(faulty, faulty / "policy.conf")
    for check, _, subject in report.problems:
        assert check in rest
        assert " ".join(report.finding(check, subject)["advice"].split()) in rest
    assert "gpu.alive" not in rest


def test_healthy_node_fits_on_one_screen(railhead, healthy):
    lines = railhead.text("check", healthy).splitlines()
    assert "ready" in lines[0].lower() and "not" not in lines[0].lower()
    assert len(lines) <= 24


@pytest.mark.parametrize("shape", [example_node, shapes.gb300])
def test_only_a_single_word_passes_100_columns(railhead, shape):
    machine = shape()
    machine.hostname = "a-rather-long-host-name.rack-17.hall-2.cluster.example.com"
    machine.rails[0].rdma = "rdma_" + "x" * 58
    machine.rails[0].ports[0].down()
    machine.gpus[1].parent.acs = machine.gpus[2].bridges[-1].acs = 0x0c
    tree = railhead.tree(machine)
    for command in ("check", "plan", "topo"):
        text = railhead.text(command, tree, 'rails = { link_type = "eth"; }; roce = { };')
        long_lines = [line for line in text.splitlines() if len(line) > 100]
        assert [line for line in long_lines if len(line.split()) > 1] == [], command


def faults_shown(text, check):
    return [" ".join(fault.split()) for fault in re.findall(rf"{check}: .*(?:\n {{10,}}.*)*", text)]


def test_one_fault_on_every_rail_is_said_once(railhead, healthy):
    node = with_qos(railhead.check(healthy), FACTORY)
    text = railhead.text("check", node, LOSSLESS)
    for check in ("roce.qos", "roce.ecn", "roce.tos"):
        (fault,) = faults_shown(text, check)
        assert fault.startswith(f"{check}: each of the 8 rails has ")
    assert "24 failures" in text
    assert len(railhead.check(node, LOSSLESS).problems) == 24


def test_group_names_its_devices_and_leaves_out_one_that_differs(railhead):
    machine = shapes.hgx_h100()
    for rail, rate in zip(machine.rails, (100, 200, 100, 100)):
        rail.ports[0].rate = rate
    group, other = faults_shown(railhead.text("check", machine, "rails = { rate = 400; };"),
                                "port.rate")
    assert "each of 3 devices" in group and "100" in group and "200" in other
    assert [rail for rail in machine.rails if rail.address in group] == [
        machine.rails[0], machine.rails[2], machine.rails[3]]
    assert machine.rails[1].address in other


def test_kernel_argument_stays_in_one_piece(railhead):
    machine = shapes.hgx_h100()
    for device in machine.gpus + machine.rails:
        device.parent.acs = 0x1d
    tree = railhead.tree(machine)
    advice = railhead.check(tree).finding("pcie.acs", machine.gpus[0].parent)["advice"]
    (argument,) = re.findall(r"pci=\S+", advice)
    assert len(argument) > 100
    text = railhead.text("check", tree)
    assert text.split().count(argument) == 1
    assert len(faults_shown(text, "pcie.acs")) == 1


def test_colour_only_on_a_terminal_that_wants_it(railhead, faulty):
    arguments = ("check", "--root", faulty)
    plain = railhead.run(*arguments).out
    assert "\x1b" not in plain

    coloured = on_terminal(*arguments)
    assert COLOUR.search(coloured)
    assert COLOUR.sub("", coloured) == plain
    assert on_terminal(*arguments, NO_COLOR="1") == plain
    assert on_terminal(*arguments, TERM="dumb") == plain
    assert "\x1b" not in on_terminal(*arguments, "--json")


def test_tree_shows_each_device_with_its_link_slot_and_cpus(railhead, faulty):
    machine = example_node()
    text = railhead.text("topo", faulty)
    for device in machine.gpus + machine.rails + machine.storage:
        assert device.address in text
    rail = machine.rails[1]
    assert re.search(f"{rail.address}.*x8", text)
    assert re.search(f"({rail.address}|{rail.parent.address}).*slot {rail.parent.slot}", text)
    assert "0-1" in text and "2-3" in text


def test_matrix_has_a_row_for_each_gpu(railhead, small):
    text = railhead.text("topo", small, None, "--format", "matrix")
    rows = [re.findall(r"\b(?:X|PIX|PXB|PHB|NODE|SYS)\b", line) for line in text.splitlines()
            if re.match(r"GPU\d", line)]
    assert rows[:4] == [row.split() for row in ("X PIX SYS SYS PIX SYS", "PIX X SYS SYS PIX SYS",
                                                "SYS SYS X PIX SYS PIX", "SYS SYS PIX X SYS PIX")]


def test_dot_joins_each_device_to_the_graph(railhead, small):
    machine = shapes.pcie_cards()
    text = railhead.text("topo", small, None, "--format", "dot")
    assert re.match(r"(di)?graph\b", text) and text.rstrip().endswith("}")
    edges = [line for line in text.splitlines() if re.search(" -[->] ", line)]
    for device in machine.gpus + machine.rails:
        assert any(device.address in edge for edge in edges)


@pytest.mark.parametrize("lost", ["rails", "gpus"])
def test_table_has_the_netdevs_and_keeps_the_numbers_around_a_lost_device(railhead, machine, lost):
    rails = dict(enumerate(machine.rails))
    getattr(machine, lost)[2].unplug()
    if lost == "rails":
        del rails[2]
    rows = re.findall(r" (\d+) +(0000:\S+) +mlx5_\d+ +(\S+)", railhead.text("check", machine))
    assert sorted(rows) == [(str(number), rail.address, rail.netdev)
                            for number, rail in rails.items()]
