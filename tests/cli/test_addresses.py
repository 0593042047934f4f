# SPDX-License-Identifier: GPL-2.0-or-later
"""The rails' IP addresses, as a captured tree shows them."""
import ipaddress

import pytest

from machines import shapes, write_tree


@pytest.fixture
def machine():
    return shapes.four_gpu_board()


def add_gid(tree, rail, index, address):
    port = tree / "sys/class/infiniband" / rail.rdma / "ports/1"
    (port / f"gids/{index}").write_text(ipaddress.IPv6Address(address).packed.hex(":", 2) + "\n")
    (port / f"gid_attrs/types/{index}").write_text("RoCE v2\n")
    (port / f"gid_attrs/ndevs/{index}").write_text(rail.netdev + "\n")


def test_report_holds_each_address(railhead, machine, scratch):
    first, second = machine.rails[:2]
    tree = write_tree(machine, scratch / "tree")
    add_gid(tree, first, 5, "fd00::7")
    report = railhead.check(tree)
    assert report.nic(first)["addresses"] == f"{first.ip}/24 fd00::7"
    assert report.nic(second)["addresses"] == f"{second.ip}/24"
    assert report.problems == []
