# SPDX-License-Identifier: GPL-2.0-or-later
"""`init` pins a good node in a policy; `explain` tells what a check is for."""
import ctypes
import ctypes.util
import json
import re

import pytest

from machines import shapes, tools
from machines.topology_file import nccl_topology

from .report import addresses

CHECKS = """
    gpu.count gpu.alive nic.count nic.driver nic.firmware nic.model pcie.link pcie.capability
    pcie.affinity pcie.acs pcie.iommu pcie.errors pcie.tuning port.link_type port.state port.rate
    port.mtu port.errors roce.gid roce.qos roce.ecn roce.tos roce.arp gdr.path host.verbs
    host.memlock host.fabric_manager
""".split()


def init(railhead, source, policy=None):
    return railhead.output("init", *railhead.options(source, policy))


@pytest.mark.parametrize("shape", [shapes.hgx_h100, shapes.dgx_a100, shapes.hgx_b300, shapes.gb200,
                                   shapes.gb300, shapes.pcie_cards, shapes.dual_port_rails,
                                   shapes.socket_direct, shapes.mi300x, shapes.switchless,
                                   shapes.hgx_b300_ats, shapes.vera,
                                   shapes.flat_guest, shapes.qemu_guest])
def test_policy_passes_on_its_node_and_fails_without_a_gpu_or_a_rail(railhead, shape):
    machine = shape()
    tree = railhead.tree(machine)
    policy = init(railhead, tree)
    assert policy.startswith("#")
    report = railhead.plan(tree, policy)
    assert (report.verdict, report.changes) == ("ready", [])
    assert report.rails == addresses(machine.rails)

    for devices, check in (("gpus", "gpu.count"), ("rails", "nic.count")):
        machine = shape()
        getattr(machine, devices)[-1].unplug()
        assert railhead.check(machine, policy).kinds == {(check, "fail")}


@pytest.mark.parametrize("check", ["port.rate", "port.link_type", "pcie.capability"])
def test_policy_catches_what_all_rails_get_wrong_together(railhead, small, check):
    policy, machine = init(railhead, small), shapes.pcie_cards()
    for rail in machine.rails:
        if check == "port.rate":
            rail.ports[0].rate = 100
        elif check == "port.link_type":
            rail.ports[0].link_type = "infiniband"
        else:
            rail.parent.gen = 3
    assert railhead.check(machine, policy).kinds == {(check, "fail")}


def test_policy_suits_a_node_of_the_same_build_with_other_addresses(railhead, healthy):
    assert railhead.check(shapes.hgx_h100(seed=3), init(railhead, healthy)).problems == []


def test_policy_from_a_capture_that_shows_no_ports(railhead, healthy):
    listing = tools.lspci(healthy, "-vvv", "-nn")
    policy = init(railhead, listing)
    assert railhead.check(listing, policy).problems == []
    assert railhead.check(healthy, policy).problems == []


def test_cpu_node_is_pinned_once_it_is_declared(railhead):
    tree = railhead.tree(shapes.cpu_node())
    assert railhead.check(tree, init(railhead, tree, "gpus = { count = 0; };")).problems == []


def test_policy_says_that_it_still_only_logs(railhead, small):
    policy = railhead.file('slurm = { action = "log"; };', "policy")
    text = railhead.run("init", "--root", small, "--policy", policy).out
    assert re.search(r'drain no node.*\nslurm = { action = "log";', text)


def test_file_without_from_is_pointed_to_it(railhead):
    assert "--from FILE" in railhead.refusal("init", "lspci.txt")


def test_policy_keeps_the_sites_own_choices(railhead, small):
    choices = ['reboot = "once";', "errors = { link_downed = 7; };",
               'slurm = { action = "log"; resume_after = 0; conf = "/opt/slurm.conf"; };',
               r'prometheus = { folder = "/srv/a\x22b"; };']
    pinned = init(railhead, small, "\n".join(choices) + 'checks = { off = [ "image.tools" ]; };')
    assert set(choices) <= set(pinned.splitlines()) and '"image.tools"' in pinned
    assert init(railhead, small, pinned) == pinned


@pytest.mark.parametrize("role", ["", 'role = "rail"; ', 'role = "storage"; '])
def test_port_keeps_its_rate_and_link_type(railhead, role):
    machine = shapes.hgx_h100()
    rail = machine.rails[0]
    rail.ports[0].rate = 100
    tree = railhead.tree(machine)
    entry = f'{{ address = "{rail.address}"; {role}rate = 100; link_type = "ethernet"; }}'
    pinned = init(railhead, tree, f'ports = ( {entry} ); checks = {{ off = [ "nic.count" ]; }};')
    assert entry in pinned
    assert "\trate = 400;" in pinned


def test_judged_port_that_is_down_is_not_guessed_to_be_unused(railhead):
    machine = shapes.hgx_h100()
    spare = machine.storage[0]
    spare.ports[0].down()
    tree = railhead.tree(machine)
    pinned = init(railhead, tree, f'ports = ( {{ address = "{spare.address}"; rate = 100; }} );'
                  'checks = { warn = [ "port.state" ]; };')
    assert f'{{ address = "{spare.address}"; role = "storage"; rate = 100; }}' in pinned


def settings(text):
    """Each `key = value;` whose value is no group and no list of groups."""
    return set(re.findall(r"\w+ = [^;{(]+;", re.sub("#.*", "", text)))


def every_key(railhead):
    """A tree, and a policy that sets each key to what `init` pins there or to no default."""
    machine = shapes.hgx_h100(link_type="infiniband")
    tree = railhead.tree(machine)
    topology = railhead.file(nccl_topology(
        {(gpu.address, rail.address) for gpu, rail in zip(machine.gpus, machine.rails)}))
    return tree, """
        gpus = { count = 8; };
        pcie = { gen = 5; width = 16; };
        rails = { count = 8; affinity = "PIX"; link_type = "infiniband"; rate = 400; mtu = 9000;
                  firmware = "%s"; topology_file = "%s"; };
        ports = ( { address = "%s"; role = "rail"; rate = 200; link_type = "infiniband"; } );
        gpudirect = "peermem";
        roce = { mode = "spectrum-x"; cnp_dscp = 47; cnp_priority = 5; ets = true;
                 keep = [ "max_rate", "pause" ];
                 classes = ( { dscp = 24; priority = 2; share = 60; lossless = true;
                               use = [ "nccl" ]; },
                             { dscp = 8; priority = 1; share = 30; lossless = false;
                               use = [ "rdma_cm" ]; } ); };
        infiniband = { pkeys = [ 0x8001, 0x0002 ]; sharp = true; };
        fix = [ "mtu", "acs" ];
        reboot = "once";
        checks = { warn = [ "pcie.errors" ]; off = [ "nic.model", "ib.pkey" ]; };
        errors = { link_downed = 11; link_error_recovery = 12; symbol_error = 13;
                   port_rcv_errors = 14; local_link_integrity_errors = 15;
                   excessive_buffer_overrun_errors = 16; pcie_correctable = 17; };
        slurm = { action = "log"; resume_after = 18; scontrol = "/opt/scontrol";
                  conf = "/opt/slurm.conf"; };
        prometheus = { folder = "/srv/metrics"; };
    """ % (machine.rails[0].firmware, topology, machine.rails[0].address)


def test_every_key_survives(railhead):
    tree, policy = every_key(railhead)
    pinned = init(railhead, tree, policy)
    assert settings(policy) <= settings(pinned)
    assert init(railhead, tree, pinned) == pinned


def test_libconfig_reads_the_policy_unaided(railhead):
    pinned = init(railhead, *every_key(railhead))
    # Only some versions of libconfig refuse a trailing comma.
    assert not re.search(r",\s*[)\]]", re.sub("#.*", "", pinned))
    libconfig = ctypes.CDLL(ctypes.util.find_library("config"))
    config = ctypes.create_string_buffer(1024)  # room for a config_t of any version
    libconfig.config_init(config)
    was_read = libconfig.config_read_string(config, pinned.encode())
    libconfig.config_destroy(config)
    assert was_read


def test_node_with_failures_is_refused(railhead, faulty):
    result = railhead.run("init", "--root", faulty)
    assert result.status != 0
    assert result.out == ""
    assert "pcie.link" in result.err


def test_every_check_is_in_the_report_and_has_its_own_explanation(railhead, healthy):
    reported = {finding["check"] for finding in railhead.check(healthy).findings}
    assert reported >= set(CHECKS)
    texts = {check: railhead.output("explain", check) for check in reported}
    for check, text in texts.items():
        assert check in text
        assert len(text.split()) >= 25, check
        assert max(map(len, text.splitlines())) <= 100, check
    assert len({text.replace(check, "") for check, text in texts.items()}) == len(texts)


def test_each_check_is_explained_under_its_own_id(railhead):
    """The list takes its names from the list of ids, and the JSON from each check's row."""
    listed = re.findall(r"^\S+", railhead.output("explain"), re.MULTILINE)
    assert [row["id"] for row in json.loads(railhead.output("explain", "--json"))] == listed


def test_explain_alone_lists_the_checks(railhead):
    assert set(CHECKS) <= set(railhead.output("explain").split())


def test_explain_suggests_the_nearest_check(railhead):
    assert "pcie.acs" in railhead.refusal("explain", "pcie.asc")


def test_explain_gives_a_keys_values_and_default(railhead):
    lines = railhead.output("explain", "Roce.CNP_priority").splitlines()
    assert lines[0] == "roce.cnp_priority"
    assert lines[-2:] == ["Values   0 to 7", "Default  6"]
    [fix] = json.loads(railhead.output("explain", "fix", "--json"))
    assert fix["default"] == '[ "modules", "link-type", "roce" ]'


def test_explain_gives_a_group_with_its_keys(railhead):
    rows = json.loads(railhead.output("explain", "pcie", "--json"))
    assert [(row["key"], row["default"]) for row in rows] == [
        ("pcie", None), ("pcie.gen", None), ("pcie.width", None)]


def test_explain_suggests_the_nearest_key(railhead):
    assert '"rails.mtu"' in railhead.refusal("explain", "rails.mut")
    assert "--markdown" in railhead.refusal("explain", "rails.mtu", "--markdown")
