# SPDX-License-Identifier: GPL-2.0-or-later
"""Text from devices and files stays text, whatever it holds."""
import re

import pytest

from machines import shapes

AWKWARD = {
    "escape sequence": b"x\x1b[2J\x1b]0;title\x07\xc2\x9b31m",
    "line breaks": b"x\r\ngpus = { count = 99; };\n#",
    "quotes": b'x"; }; \\" */ <b>&',
    "format string": b"x%s%s%n%999999d",
    "not UTF-8": b"x\xff\xfe\xc3(",
    "very long": b"x" * 5000,
}
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def labelled(text, rename):
    """A machine with this text wherever a device or its firmware supplies one."""
    machine = shapes.pcie_cards()
    name = text.replace(b"/", b"")[:60].decode(errors="surrogateescape")
    rail = machine.rails[0]
    if rename:
        rail.rdma = name
    rail.vpd["SN"] = text[:200].decode("ascii", errors="ignore")
    for nic in machine.rails:
        nic.files.update({f"infiniband/{nic.rdma}/{file}": text for file in ("board_id", "fw_ver")})
    machine.files.update({
        "proc/sys/kernel/hostname": text, "sys/devices/virtual/dmi/id/product_name": text,
        f"sys/bus/pci/slots/{name}/address": rail.address[:-2],
        f"sys/bus/pci/slots/{rail.parent.slot}": None,
        f"{rail.path}/infiniband_verbs": None,
    })
    return machine


@pytest.mark.parametrize("kind", AWKWARD)
def test_text_adds_no_setting_to_the_policy_of_init(railhead, kind):
    tree = railhead.tree(labelled(AWKWARD[kind], rename=False))
    policy = railhead.output("init", "--root", tree)
    assert not CONTROL.search(policy.expandtabs())
    assert railhead.check(tree, policy).problems == []


@pytest.mark.parametrize("kind", AWKWARD)
def test_text_stays_text_in_every_output(railhead, kind):
    machine = labelled(AWKWARD[kind], rename=True)
    machine.rails[0].train(width=8)
    tree = railhead.tree(machine)
    report = railhead.check(tree)
    assert report.kinds == {("pcie.link", "fail")}
    assert not re.search(CONTROL.pattern + r"|\n", report.json["reason"])
    assert railhead.check(report).findings == report.findings
    for command in ("check", "plan", "topo"):
        text = railhead.text(command, tree)
        assert not CONTROL.search(text), command
        assert not re.search("(?m)^gpus", text), command

    dot = railhead.text("topo", tree, None, "--format", "dot")
    unquoted = re.sub(r'"(?:[^"\\\n]|\\.)*"', "", dot)
    assert '"' not in unquoted and "<b>" not in unquoted


def test_text_in_a_saved_report_stays_text(railhead, faulty):
    report = railhead.check(faulty)
    text = AWKWARD["escape sequence"].decode()
    report.json["host"] = report.host["name"] = text
    for rail in report.rails:
        report.function(rail)["slot"] = report.nic(rail)["rdma"] = text
    assert not CONTROL.search(railhead.text("check", report))


def test_text_in_a_policy_error_stays_text(railhead, small):
    message = railhead.refusal("check", *railhead.options(small, 'gpudirect = "\\x1b[2J%s%n";'))
    assert "%s%n" in message
    assert not CONTROL.search(message)
