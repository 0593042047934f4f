# SPDX-License-Identifier: GPL-2.0-or-later
"""roce.route, roce.gid and roce.arp against the running kernel's routing, in private namespaces.

The node's /sys is made up, and its interfaces are real veth devices: `$a` and `$b` are the rails,
and `mgmt` is the management port. Their cables end at a0, b0 and mgmt0 in the namespace `leaf`.
A datagram from a socket that is bound to a rail's address and interface takes the route that a
queue pair would, so it shows whether the verdict is true.
"""
import ipaddress

import pytest

from cli.report import fail, warn
from machines import shapes

from rack import needs

A, B = shapes.pcie_cards().rails
CABLES = f"""
a={A.netdev} b={B.netdev}
ip netns add leaf
leaf() {{ ip netns exec leaf "$@"; }}
sysctl -qw net.ipv6.conf.default.accept_dad=0 net.ipv4.conf.{{all,default}}.rp_filter=0
leaf sysctl -qw net.ipv6.conf.default.accept_dad=0 net.ipv4.conf.{{all,default}}.rp_filter=0 \\
    net.ipv4.conf.all.arp_ignore=1
leaf ip link set lo up
for cable in $a:a0 $b:b0 mgmt:mgmt0; do
    ip link add name ${{cable%:*}} up type veth peer name ${{cable#*:}} netns leaf
    leaf ip link set ${{cable#*:}} up
done
ip address add 192.0.2.2/24 dev mgmt
ip address add 2001:db8:9::2/64 dev mgmt
leaf ip address add 192.0.2.1/24 dev mgmt0
leaf ip address add 2001:db8:9::1/64 dev mgmt0
ip route add default via 192.0.2.1
ip route add default via 2001:db8:9::1
"""
# Prints whether the peer answers, which it does by saying that nobody listens on the port.
PROBE = """
import socket, sys
netdev, source, peer = sys.argv[1:]
probe = socket.socket(socket.AF_INET6 if ":" in peer else socket.AF_INET, socket.SOCK_DGRAM)
probe.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, netdev.encode())
probe.bind((source, 0))
probe.settimeout(1.5)
try:
    probe.connect((peer, 4791))
    probe.send(b"")
    probe.recv(1)
except OSError as error:
    print(isinstance(error, ConnectionRefusedError))
"""

FLAT = ("198.18.0.11/24", "198.18.0.12/24")
ONE_SWITCH = """
leaf ip link add name br0 up type bridge
leaf ip link set a0 master br0
leaf ip link set b0 master br0
leaf ip address add 198.18.0.99/24 dev br0
"""
OWN_ARP = "sysctl -qw net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2\n"
STRICT = "sysctl -qw net.ipv4.conf.all.rp_filter=1\n"

ROUTED = ("198.18.0.1/31", "198.18.1.1/31")
ROUTERS = """
leaf ip address add 198.18.0.0/31 dev a0
leaf ip address add 198.18.1.0/31 dev b0
leaf ip address add 198.19.0.7/32 dev lo
"""
PEERS = 'rails = { peers = [ "198.18.0.0/15" ]; };'
VIA_A = "ip route add 198.18.0.0/15 via 198.18.0.0\n"
VIA_B = "ip route add 198.18.0.0/15 via 198.18.1.0 metric 2\n"
TABLES = """
ip route add default via 198.18.0.0 table 100
ip route add default via 198.18.1.0 table 101
ip rule add from 198.18.0.1 lookup 100
"""


def set_gid(tree, rail, address):
    ip = ipaddress.ip_interface(address).ip
    gid = ipaddress.IPv6Address(f"::ffff:{ip}") if ip.version == 4 else ip
    for index in (2, 3):
        (tree / f"sys/class/infiniband/{rail.rdma}/ports/1/gids/{index}").write_text(
            gid.packed.hex(":", 2) + "\n")


@pytest.fixture
def check(rack):
    """Gives the report, and for each rail whether `peer` answered."""
    needs("ip", "sysctl")

    def run(addresses, script, policy="", peer=None, afterwards=""):
        rack.add("node", shapes.pcie_cards())
        rack.set_policy(policy)
        (rack.folder / "probe.py").write_text(PROBE)
        given, probes = "", ""
        for rail, address in zip((A, B), addresses):
            set_gid(rack.folder / "node", rail, address)
            given += f"ip address add {address} dev {rail.netdev}\n"
            if peer:
                probes += ("ip neighbour flush all; leaf ip neighbour flush all\n"
                           f"/usr/bin/python3 probe.py {rail.netdev} {address.split('/')[0]} "
                           f"{peer}\n")
        output = rack.shell(f"{CABLES}{given}{script}\non node check\n{probes}{afterwards}")
        return rack.report("node"), [word == "True" for word in output.split()]
    return run


def test_one_subnet_needs_no_source_rules(check):
    report, answered = check(FLAT, ONE_SWITCH + OWN_ARP, peer="198.18.0.99")
    assert (report.problems, answered) == ([], [True, True])
    assert report.statuses("roce.route") == {"pass"}
    assert [report.nic(rail)["addresses"] for rail in (A, B)] == list(FLAT)


def test_one_subnet_in_which_any_rail_answers_arp(check):
    report, _ = check(FLAT, ONE_SWITCH)
    assert report.problems == [warn("roce.arp", A), warn("roce.arp", B)]
    assert "source" not in report.words("roce.arp", A)


def test_strict_filter_deafens_all_rails_of_a_subnet_but_the_first(check):
    report, answered = check(FLAT, ONE_SWITCH + OWN_ARP + STRICT, peer="198.18.0.99")
    assert (report.problems, answered) == ([fail("roce.route", B)], [True, False])
    assert f"rp_filter of {B.netdev} to 2" in report.words("roce.route", B)


@pytest.mark.parametrize("cure", [
    "sysctl -qw net.ipv4.conf.$b.rp_filter=2",
    "ip route add 198.18.0.0/24 dev $b table 101; ip rule add from 198.18.0.12 lookup 101"],
    ids=["loose", "source rule"])
def test_either_advice_cures_the_strict_filter(check, cure):
    report, answered = check(FLAT, ONE_SWITCH + OWN_ARP + STRICT + cure, peer="198.18.0.99")
    assert (report.problems, answered) == ([], [True, True])


def test_strict_filter_and_a_small_network_at_the_start_of_the_subnet(check):
    report, answered = check(("198.18.5.11/16", "198.19.5.11/16"), STRICT + """
        ip route add 198.18.0.0/28 dev mgmt
        leaf ip address add 198.18.5.99/16 dev a0""", peer="198.18.5.99")
    assert (report.problems, answered[0]) == ([], True)


@pytest.mark.parametrize("accept_local", [0, 1])
def test_sibling_is_not_taken_for_a_peer(check, accept_local):
    """The kernel drops what comes from the node's own address, which no job between nodes sends."""
    report, (accepted,) = check(
        ("198.18.0.1/24", "198.18.0.254/24"),
        ONE_SWITCH + OWN_ARP + f"sysctl -qw net.ipv4.conf.all.accept_local={accept_local}",
        afterwards="ip route get 198.18.0.254 from 198.18.0.1 iif $b &>/dev/null "
                   "&& echo True || echo False")
    assert (report.problems, accepted) == ([], bool(accept_local))


@pytest.mark.parametrize("policy, status", [(PEERS, fail), ("", warn)])
def test_route_through_only_one_rail(check, policy, status):
    report, answered = check(ROUTED, ROUTERS + VIA_A, policy, peer="198.19.0.7")
    assert (report.problems, answered) == ([status("roce.route", B)], [True, False])
    words = report.words("roce.route", B)
    assert f"route to 198.18.0.0/15 through {B.netdev}" in words and "on the link" in words


def test_route_only_through_the_management_port(check):
    report, answered = check(ROUTED, ROUTERS, PEERS, peer="198.19.0.7")
    assert report.problems == [fail("roce.route", A), fail("roce.route", B)]
    assert answered == [False, False]


@pytest.mark.parametrize("policy", [PEERS, ""], ids=["named", "guessed"])
@pytest.mark.parametrize("routes", [
    VIA_A + VIA_B,
    "ip route add 198.18.0.0/15 nexthop via 198.18.0.0 nexthop via 198.18.1.0",
    """ip nexthop add id 1 via 198.18.0.0 dev $a; ip nexthop add id 2 via 198.18.1.0 dev $b
       ip nexthop add id 3 group 1/2; ip route add 198.18.0.0/15 nhid 3""",
    VIA_A + """leaf ip address add fe80::1/64 dev b0
       ip route add 198.18.0.0/15 via inet6 fe80::1 dev $b metric 2""",
    TABLES + "ip rule add from 198.18.1.1 lookup 101",
    TABLES + "ip rule add oif $b lookup 101"],
    ids=["metrics", "multipath", "nexthop group", "via IPv6", "from", "oif"])
def test_every_style_of_routed_rails_passes(check, routes, policy):
    report, answered = check(ROUTED, ROUTERS + routes, policy, peer="198.19.0.7")
    assert (report.problems, answered) == ([], [True, True])
    assert report.statuses("roce.route") == {"pass"}


@pytest.mark.parametrize("rule", ["", "ip rule add fwmark 1 lookup 101",
                                  "ip rule add ipproto udp sport 1-2 lookup 101"])
@pytest.mark.parametrize("policy, status", [(PEERS, fail), ("", warn)])
def test_table_that_no_rule_gives_a_queue_pair(check, rule, policy, status):
    report, answered = check(ROUTED, ROUTERS + TABLES + rule, policy, peer="198.19.0.7")
    assert (report.problems, answered) == ([status("roce.route", B)], [True, False])


def test_route_to_only_a_part_of_the_prefix(check):
    report, _ = check(ROUTED, ROUTERS + VIA_A + VIA_B.replace("/15", "/16"), PEERS)
    assert report.problems == [fail("roce.route", B)]


@pytest.mark.parametrize("policy", [
    "", 'rails = { peers = [ "198.18.0.0/24", "198.18.1.0/24", "fd00::/8" ]; };'])
def test_isolated_rails_each_route_their_own_prefix(check, policy):
    report, _ = check(ROUTED, ROUTERS + """ip route add 198.18.0.0/24 via 198.18.0.0
        ip route add 198.18.1.0/24 via 198.18.1.0""", policy)
    assert (report.problems, report.statuses("roce.route")) == ([], {"pass"})


def test_default_route_on_one_flat_rail_is_no_pattern_for_the_others(check):
    report, _ = check(("198.18.0.11/24", "198.18.1.11/24"),
                      "ip route replace default via 198.18.0.1")
    assert report.problems == []


def test_lone_peer_must_be_reached_by_every_rail(check):
    report, _ = check(("198.18.0.11/24", "198.18.1.11/24"), "",
                      'rails = { peers = [ "198.18.0.99" ]; };')
    assert report.problems == [fail("roce.route", B)]


@pytest.mark.parametrize("second_route", [False, True])
def test_ipv6_falls_back_on_the_management_port(check, second_route):
    report, answered = check(("fd00:0:0:1::2/64", "fd00:0:0:2::2/64"), """
        leaf ip address add fd00:0:0:1::1/64 dev a0
        leaf ip address add fd00:0:0:2::1/64 dev b0
        leaf ip address add fd00:0:0:7::7/128 dev lo
        ip route add default via fd00:0:0:1::1 table 100
        ip -6 rule add from fd00:0:0:1::2 lookup 100
        """ + second_route * """
        ip route add default via fd00:0:0:2::1 table 101
        ip -6 rule add from fd00:0:0:2::2 lookup 101
        """, 'rails = { peers = [ "fd00::/48" ]; };', peer="fd00:0:0:7::7")
    assert answered == [True, second_route]
    assert report.problems == ([] if second_route else [fail("roce.route", B)])
    assert second_route or "leaves by mgmt" in report.words("roce.route", B)


def test_gateway_that_does_not_answer(check):
    report, _ = check(ROUTED, ROUTERS + VIA_A + VIA_B + """
        leaf ip address flush dev b0
        sysctl -qw net.ipv4.neigh.$b.retrans_time_ms=10
        echo >/dev/udp/198.18.1.0/9
        timeout 30 sh -c 'until ip neighbour | grep -q FAILED; do sleep 0.05; done'""", PEERS)
    assert report.problems == [warn("roce.route", B)]
    assert "gateway 198.18.1.0" in report.words("roce.route", B)


def test_link_local_address_is_one_finding(check):
    report, _ = check((ROUTED[0], "169.254.7.9/16"), ROUTERS + VIA_A, PEERS)
    assert report.problems == [fail("roce.gid", B)]


def test_one_address_on_two_rails(check):
    report, _ = check((FLAT[0], FLAT[0]), ONE_SWITCH + OWN_ARP)
    assert report.problems == [fail("roce.gid", A), fail("roce.gid", B)]


def test_rails_address_on_another_interface(check):
    report, _ = check(("198.18.0.11/24", "198.18.1.11/24"), """
        ip address add 198.18.0.11/32 dev lo
        ip address add 198.18.1.11/24 dev mgmt""")
    assert report.problems == [warn("roce.gid", B)]
    assert "so has mgmt" in report.words("roce.gid", B)


def test_report_is_judged_again_only_on_what_was_asked(check, rack):
    report, _ = check(ROUTED, ROUTERS + VIA_A, PEERS)
    for peers, statuses in ((PEERS, {"pass", "fail"}), (PEERS.replace("/15", "/14"), {"skip"})):
        rack.set_policy(peers)
        rack.shell("AS=again on node check --from node.json")
        assert rack.report("again").statuses("roce.route") == statuses


CHURN = """
for n in $(seq 1000); do echo "address add 10.9.$((n / 250)).$((n % 250))/32 dev mgmt"; done |
    ip -batch -
yes $'address add 10.8.0.1/32 dev lo\\naddress del 10.8.0.1/32 dev lo' | ip -batch - &
for n in $(seq 12); do AS=run$n on node check; done
kill $!
"""


def test_addresses_that_come_and_go_elsewhere_leave_the_rails_readable(check, rack):
    """As pods' do. The kernel then marks its list of addresses as interrupted."""
    check(FLAT, ONE_SWITCH + OWN_ARP + CHURN)
    assert [rack.report(f"run{n}").problems for n in range(1, 13)] == [[]] * 12
