# SPDX-License-Identifier: GPL-2.0-or-later
"""A policy means what a clean one does, or is refused with its file, its line and the cause."""
import os

import pytest

from machines import shapes

from .report import fail, warn

MACHINE = shapes.pcie_cards()
RAIL = MACHINE.rails[1].address
CLEAN = f"""\
gpus = {{ count = 6; }};
rails = {{ link_type = "infiniband"; affinity = "PIX"; }};
ports = ( {{ address = "{RAIL}"; link_type = "ethernet"; rate = 400; }} );
fix = [ "modules", "roce" ];
"""
SPELLINGS = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Latin-1 comment": ("# café\n" + CLEAN).encode("latin-1"),
    "letter case": CLEAN.replace("infiniband", "InfiniBand").replace("PIX", "pix"),
    "ib and eth": CLEAN.replace("infiniband", "ib").replace("ethernet", "ETH"),
    "short address": CLEAN.replace("0000:", ""),
    "address as nvidia-smi prints it": CLEAN.replace(RAIL, "0000" + RAIL.upper()),
    "trailing commas": CLEAN.replace('"roce" ]', '"roce", ]').replace("} )", "}, )"),
    "comment on the last line": CLEAN + "# the end",
    "comment marks in comments": '# a " and a /* and 99999999999\n' + CLEAN,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spelling_means_what_the_clean_policy_does(railhead, small, spelling):
    report = railhead.check(small, SPELLINGS[spelling])
    assert report.problems == [fail("gpu.count"), fail("port.link_type", MACHINE.rails[0]),
                               fail("port.rate", RAIL)]
    assert railhead.check(report).findings == report.findings


@pytest.mark.parametrize("line, cause", [
    ("gpu = { count = 8; };", "gpus"),
    ("gpus = { cuont = 8; };", "count"),
    ('rails = { linktype = "ib"; };', "link_type"),
    ('rails = { link_type = "ethernt"; };', "ethernet"),
    ('rails = { affinity = "PIXX"; };', "PIX"),
    ('gpudirect = "peer_mem";', "peermem"),
    ('roce = { mode = "losless"; };', "lossless"),
    ('fix = [ "link_typ" ];', "link-type"),
    ('checks = { off = [ "pcie.lnk" ]; };', "pcie.link"),
    ('ports = ( { address = "0000:1b:00.0"; role = "storge"; } );', "storage"),
    ('ports = ( { address = "mlx5_0"; role = "storage"; } );', "address"),
    ('ports = ( { role = "storage"; } );', "address"),
    ('profiles = ( { match = { host = "none"; }; rails = { rat = 400; }; } );', "rate"),
    ('profiles = ( { match = { gpus = 8; }; } );', "gpus"),
    ('gpus = { count = "eight"; };', "count"),
    ("gpus = 8;", "gpus"),
    ("gpus = { count = -1; };", "count"),
    ("gpus = { count = 8.5; };", "count"),
    ("gpus = { count = 4294967304; };", "4294967304"),
    ("gpus = { count = 4294967304L; };", "4294967304"),
    ("gpus = { count = 0x100000008; };", "0x100000008"),
    ("pcie = { width = 15; };", "width"),
    ("roce = { dscp = 64; };", "dscp"),
    ("roce = { priority = 8; };", "priority"),
    ('rails = { firmware = "latest"; };', "firmware"),
    ("/* gpus = { count = 8; };", "comment"),
    ('reboot = "never"; "gpus = { count = 8; };', "quote"),
    ('@include "other.conf"', "include"),
    ("gpus = { count = 8; count = 4; };", "duplicate"),
    ("gpus = { count == 8; };", "syntax"),
    ("slurm = { }; slurm = { };", "into one section"),
    ("rails = { rate = 400G; };", "no unit"),
    ('slurm.action = "log";', "section = { key = value; };"),
])
def test_mistake_is_refused_with_file_line_and_cause(railhead, small, line, cause):
    path = railhead.file(f"# line 1\n\n{line}\n", "policy")
    message = railhead.refusal("check", "--root", small, "--policy", path)
    assert f"{path}:3" in message
    assert cause in message.partition(f"{path}:3")[2]


def test_nul_byte_does_not_end_the_policy(railhead, small):
    options = railhead.options(small, b'reboot = "never";\n\0gpus = { count = 6; };\n')
    assert options[-1].name in railhead.refusal("check", *options)


@pytest.mark.parametrize("policy", ["", "\n", "# nothing yet"])
def test_empty_policy_is_the_default_one(railhead, small, policy):
    assert railhead.check(small, policy).findings == railhead.check(small).findings


def test_policy_that_was_named_must_exist(railhead, small, scratch):
    message = railhead.refusal("check", "--root", small, "--policy", scratch / "missing.conf")
    assert "missing.conf" in message and "No such file" in message
    assert "directory" in railhead.refusal("check", "--root", small, "--policy", scratch)


def test_check_can_be_turned_to_a_warning_or_off(railhead, small):
    policy = "gpus = { count = 6; };"
    report = railhead.check(small, policy + 'checks = { warn = [ "gpu.count" ]; };')
    assert (report.verdict, report.problems) == ("degraded", [warn("gpu.count")])
    report = railhead.check(small, policy + 'checks = { off = [ "gpu.count" ]; };')
    assert report.verdict == "ready"
    assert "pass" not in report.statuses("gpu.count")


def test_warning_can_be_turned_to_a_failure(railhead):
    machine = shapes.pcie_cards()
    rail = machine.rails[1]
    rail.ports[0].counters["symbol_error"] = 65535
    report = railhead.check(machine)
    assert report.problems == [warn("port.errors", rail)]
    promoted = 'checks = { fail = [ "port.errors" ]; %s };'
    assert railhead.check(report, promoted % "").problems == [fail("port.errors", rail)]
    assert railhead.check(report, promoted % 'warn = [ "port.errors" ];').verdict == "degraded"


PROFILES = """
gpus = { count = 4; };
rails = { rate = 400; count = 2; };
profiles = ( { match = { product = "*XE9680*"; }; gpus = { count = 8; }; rails = { count = 8; }; },
             { match = { host = "cpu*"; }; gpus = { count = 0; }; rails = { count = 1; }; },
             { match = { product = "PowerEdge*"; }; gpus = { count = 99; }; } );
"""


@pytest.mark.parametrize("shape", [shapes.hgx_h100, shapes.cpu_node])
def test_first_matching_profile_overrides_the_top_level(railhead, shape):
    assert railhead.check(shape(), PROFILES).problems == []


def test_top_level_applies_where_no_profile_matches(railhead, small):
    assert railhead.check(small, PROFILES).kinds == {("port.rate", "fail")}


def test_profile_keeps_the_keys_that_it_does_not_set(railhead, machine):
    for rail in machine.rails:
        rail.ports[0].rate = 200
    assert railhead.check(machine, PROFILES).kinds == {("port.rate", "fail")}


def test_profile_needs_all_of_its_match(railhead, healthy):
    policy = """profiles = ( { match = { product = "*XE9680*"; host = "cpu*"; };
                               gpus = { count = 99; }; } );"""
    assert railhead.check(healthy, policy).problems == []


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("policy", ['rails = { topology_file = "/x/topo-é-网-🚀.xml"; };',
                                    "rails\u00a0= { rate = 400; };"])
def test_utf16_keeps_what_is_not_ascii(railhead, small, policy, encoding):
    def run(content):
        path = railhead.scratch / "policy.conf"
        path.write_bytes(content)
        return railhead.run("check", "--root", small, "--policy", path)

    assert run(f"\ufeff{policy}".encode(encoding)) == run(policy.encode())


def test_utf16_may_end_in_a_newline_that_a_shell_added(railhead):
    railhead.output("validate", "--policy", railhead.file(CLEAN.encode("utf-16") + b"\n"))


def test_damaged_utf16_is_refused(railhead):
    policy = railhead.file("# \udc00\n".encode("utf-16", "surrogatepass"))
    assert f"{policy}: damaged UTF-16" in railhead.refusal("validate", "--policy", policy)


def test_key_without_a_value_is_not_blamed_on_the_next_key(railhead):
    policy = railhead.file("gpus =\npcie = { gen = 5; };\n")
    refusal = railhead.refusal("validate", "--policy", policy)
    assert "a value is missing before the key pcie" in refusal


def test_validate_takes_the_file_as_its_argument(railhead):
    good, bad = railhead.file("gpus = { count = 8; };"), railhead.file("gpus = { cuont = 8; };")
    assert "valid" in railhead.output("validate", good)
    assert f"{bad}:1" in railhead.refusal("validate", bad)
    assert "No such file" in railhead.refusal("validate", railhead.path("missing"))
    assert "not both" in railhead.refusal("validate", bad, "--policy", good)


@pytest.mark.skipif(os.path.lexists("/etc/railhead/policy.conf"), reason="a policy is installed")
def test_validate_without_any_policy_says_that_it_checked_nothing(railhead):
    result = railhead.run("validate")
    assert result.status == 0 and "nothing was checked" in result.err
