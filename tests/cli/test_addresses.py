# SPDX-License-Identifier: GPL-2.0-or-later
"""The rails' IP addresses, as a captured tree shows them."""
import ipaddress

import pytest

from machines import shapes

from .report import fail, warn


@pytest.fixture
def machine():
    return shapes.four_gpu_board()


def add_gid(tree, rail, index, address):
    port = tree / "sys/class/infiniband" / rail.rdma / "ports/1"
    (port / f"gids/{index}").write_text(ipaddress.IPv6Address(address).packed.hex(":", 2) + "\n")
    (port / f"gid_attrs/types/{index}").write_text("RoCE v2\n")
    (port / f"gid_attrs/ndevs/{index}").write_text(rail.netdev + "\n")


def test_report_holds_each_address(railhead, machine):
    first, second = machine.rails[:2]
    tree = railhead.tree(machine)
    add_gid(tree, first, 5, "fd00::7")
    report = railhead.check(tree)
    assert report.nic(first)["addresses"] == f"{first.ip}/24 fd00::7"
    assert report.nic(second)["addresses"] == f"{second.ip}/24"
    assert report.problems == []


def test_rail_with_only_a_link_local_address_fails_and_is_left_out(railhead, machine):
    rail = machine.rails[1]
    rail.ip = "169.254.7.9"
    report = railhead.check(machine)
    assert report.problems == [fail("roce.gid", rail)]
    assert "169.254.7.9" in report.words("roce.gid", rail)
    assert f"{rail.rdma}:" not in railhead.output("export", "nccl-env", *railhead.options(report))
    assert railhead.check(report, 'rails = { addresses = "container"; };').problems == []


def test_link_local_address_before_a_proper_one_warns(railhead, machine):
    rail = machine.rails[1]
    rail.ip = "169.254.7.9"
    tree = railhead.tree(machine)
    add_gid(tree, rail, 5, "::ffff:198.18.77.1")
    assert railhead.check(tree).problems == [warn("roce.gid", rail)]


def test_link_local_addresses_on_all_rails_only_warn(railhead, machine):
    for number, rail in enumerate(machine.rails):
        rail.ip = f"169.254.{number}.9"
    assert railhead.check(machine).kinds == {("roce.gid", "warn")}


def test_two_rails_with_one_address_fail_unless_vrfs_part_them(railhead, machine):
    first, second = machine.rails[:2]
    second.ip = first.ip
    machine.sysctl = {"all/arp_ignore": 1, "all/arp_announce": 2}
    report = railhead.check(machine)
    assert report.problems == [fail("roce.gid", first), fail("roce.gid", second)]
    assert second.address in report.words("roce.gid", first)
    report.nic(second)["gid_vrf"] = "rail1"
    assert railhead.check(report).problems == []


def test_shared_address_that_jobs_do_not_use_warns(railhead, machine):
    tree = railhead.tree(machine)
    for rail in machine.rails[:2]:
        add_gid(tree, rail, 5, "fd00::7")
    assert railhead.check(tree).problems == [warn("roce.gid", rail) for rail in machine.rails[:2]]


def test_capture_cannot_show_routes_and_init_keeps_the_peers(railhead, small):
    policy = 'rails = { peers = [ "10.1.2.3/8", "FD00::0:1" ]; };'
    assert railhead.check(small, policy).statuses("roce.route") == {"skip"}
    assert 'peers = [ "10.0.0.0/8", "fd00::1" ];' in railhead.text("init", small, policy)


@pytest.mark.parametrize("peers, cause", [
    ('"10.0.0.0/8"', "must be a list"), ('[ "leaf-3" ]', '"leaf-3" is not an IP address'),
    ('[ "10.0.0.0/33" ]', "is not an IP address"), ("[ 10 ]", "is not an IP address"),
    ("[ " + ", ".join(['"10.0.0.1"'] * 33) + " ]", "limit of 32")])
def test_peers_that_are_no_prefixes_are_refused(railhead, peers, cause):
    policy = railhead.file(f"rails = {{ peers = {peers}; }};")
    assert cause in railhead.refusal("validate", "--policy", policy)


def test_one_interface_over_two_rails_has_one_address(railhead, machine):
    """As with a team, or a card that gives the functions of both its sockets one interface."""
    first, second = machine.rails[:2]
    machine.sysctl = {"all/arp_ignore": 1, "all/arp_announce": 2}
    second.ip = first.ip
    report = railhead.check(machine)
    for rail in (first, second):
        report.nic(rail)["gid_netdev"] = "team0"
    assert railhead.check(report).problems == []
