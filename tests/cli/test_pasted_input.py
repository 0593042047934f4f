# SPDX-License-Identifier: GPL-2.0-or-later
"""Captures as people really save them read as the clean file does, or are refused with a cause."""
import json
import re

import pytest

from machines import shapes, tools, write_tree
from machines.topology_file import nccl_topology

COMMENT = "<!-- Copyright 2025 Example.\n     See <https://example.com/licence>. -->\n"
SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no last newline": lambda text: text.rstrip(),
    "blank lines first": lambda text: "\n \n" + text,
}
PASTED_AS = {
    **SAVED_AS,
    "prompts": lambda text: f"Here it is:\n\nroot@gpu017:~# lspci -vvv\n{text}root@gpu017:~# \n",
    "tabs to spaces": lambda text: text.expandtabs(4),
    "tabs to one space": lambda text: text.replace("\t", " "),
    "code fence": lambda text: f"```\n{text}```\n",
    "indented": lambda text: re.sub("(?m)^", "    ", text),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "colour codes": lambda text: re.sub("(?m)^(.+)$", "\x1b[1m\\1\x1b[0m", text),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "trailing blanks": lambda text: text.replace("\n", "  \n"),
    "warnings": lambda text: text.replace(
        "\tCapabilities: [100", "pcilib: sysfs_read_vpd: read failed: Input/output error\n"
        "\tCapabilities: [100"),
}


@pytest.fixture(scope="module")
def views(scratch_root):
    machine = shapes.pcie_cards()
    machine.rails[0].train(width=8)
    machine.gpus[3].parent.acs = 0x1d
    tree = write_tree(machine, scratch_root / "pasted")
    return {"text": tools.lspci(tree, "-vvv"), "hex": tools.lspci(tree, "-xxxx"),
            "hwloc": tools.hwloc_xml(tree), "nccl": nccl_topology(shapes.hgx_h100().pairs)}


def assert_reads_alike(railhead, clean, saved):
    expected, report = railhead.check(clean), railhead.check(saved)
    assert expected.rails
    assert report.json["facts"] == expected.json["facts"]
    assert report.findings == expected.findings


@pytest.mark.parametrize("form", PASTED_AS)
@pytest.mark.parametrize("view", ["text", "hex"])
def test_pasted_lspci(railhead, views, view, form):
    assert_reads_alike(railhead, views[view], PASTED_AS[form](views[view]))


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("view", ["hwloc", "nccl"])
def test_saved_xml(railhead, views, view, form):
    assert_reads_alike(railhead, views[view], SAVED_AS[form](views[view]))


@pytest.mark.parametrize("view", ["hwloc", "nccl"])
def test_xml_with_a_leading_comment(railhead, views, view):
    clean = views[view]
    assert_reads_alike(railhead, clean, COMMENT + clean)
    assert_reads_alike(railhead, clean, re.sub("(?=<topology|<system)", COMMENT, clean, count=1))


@pytest.mark.parametrize("form", ["UTF-16", "BOM"])
def test_report_saved_by_powershell(railhead, faulty, form):
    clean = json.dumps(railhead.check(faulty).json, indent=1)
    assert_reads_alike(railhead, clean, SAVED_AS[form](clean))


@pytest.mark.parametrize("view", ["hwloc", "nccl"])
def test_xml_cut_short_is_refused(railhead, views, view):
    path = railhead.file(views[view][:len(views[view]) // 2])
    assert path.name in railhead.refusal("check", "--from", path)


def test_report_cut_short_is_refused_with_its_line(railhead, small):
    text = "\n".join(json.dumps(railhead.check(small).json, indent=1).splitlines()[:50])
    assert re.search(r"\b5[01]\b", railhead.refusal("check", "--from", "-", stdin=text.encode()))


def test_two_machines_in_one_paste_are_refused(railhead, views):
    assert "twice" in railhead.refusal("check", *railhead.options(views["text"] * 2))


@pytest.mark.parametrize("content", [b"", b"\n\n", b"hello\n", b"{}", b"[1]", b"<html></html>",
                                     b"\x1f\x8b\x08\x00\x00\x00", b"\xff\xfe\x00"], ids=repr)
def test_file_of_no_known_kind_is_refused_by_name(railhead, content):
    path = railhead.file(content)
    assert path.name in railhead.refusal("check", "--from", path)


@pytest.mark.parametrize("frame", ["```json\n%s```\n", "# railhead check --json\n%s# \n"])
def test_report_pasted_into_a_ticket(railhead, faulty, frame):
    text = railhead.run("check", "--root", faulty, "--json").out
    assert_reads_alike(railhead, text, frame % text)
