# SPDX-License-Identifier: GPL-2.0-or-later
"""A real 8-GPU server: its lspci dump, the tree rebuilt from it, and nvidia-smi's matrix."""
import subprocess

import pytest

from .report import fail

PAIRS = {(f"0000:{bus:02x}:00.0", f"0000:{bus + 1:02x}:00.0")
         for bus in (0x19, 0x3b, 0x4c, 0x5d, 0x9b, 0xbb, 0xcb, 0xdb)}
STORAGE = [f"0000:{bus}:00.{function}" for bus in ("1b", "9d") for function in (0, 1)]
STRICT = """gpus = { count = 8; }; pcie = { gen = 5; width = 16; };
            rails = { count = 8; affinity = "PIX"; link_type = "ethernet"; };"""


@pytest.fixture
def dump(corpus):
    return corpus / "lspci" / "dell-xe9680-8xh100.lspci-vvv.txt"


@pytest.fixture
def tree(corpus, scratch):
    archive = corpus / "sysfs" / "dell-xe9680-8xh100.rebuilt.tar.gz"
    subprocess.run(["tar", "-xf", archive, "-C", scratch], check=True)
    return scratch


@pytest.mark.parametrize("source", ["dump", "tree"])
def test_ready_with_eight_pix_rails_and_no_warning(railhead, request, source):
    for policy in (None, STRICT):
        report = railhead.check(request.getfixturevalue(source), policy)
        assert (report.verdict, report.problems) == ("ready", [])
        assert (report.pairs, report.distances) == (PAIRS, {"PIX"})
        assert report.statuses("pcie.link") == report.statuses("pcie.acs") == {"pass"}
        assert report.json["platform"] == "hgx-h100"


@pytest.mark.parametrize("source", ["dump", "tree"])
def test_distances_equal_all_190_pairs_of_the_published_matrix(railhead, request, corpus, source):
    devices = sorted(gpu for gpu, _ in PAIRS) + sorted([nic for _, nic in PAIRS] + STORAGE)
    matrix = (corpus / "outputs" / "dell-xe9680-8xh100.nvidia-smi-topo-mp.txt").read_text()
    rows = [line.split()[1:21] for line in matrix.splitlines()[1:21]]
    published = {frozenset((a, b)): distance for a, row in zip(devices, rows)
                 for b, distance in zip(devices, row) if a != b}
    assert len(published) == 190
    assert railhead.distances(request.getfixturevalue(source)) == published


def test_nic_at_x8_is_one_failure_that_names_the_card_and_its_slot(railhead, tree):
    (tree / "sys/bus/pci/devices/0000:3c:00.0/current_link_width").write_text("8\n")
    report = railhead.check(tree)
    assert report.problems == [fail("pcie.link", "0000:3c:00.0")]
    for part in ("mlx5_3", "slot 39", "x8", "x16"):
        assert part in report.json["reason"]


def test_nic_at_x8_in_the_dump(railhead, dump):
    before, heading, after = dump.read_text().partition("\n3c:00.0 ")
    after = after.replace("LnkSta:\tSpeed 32GT/s (ok), Width x16 (ok)",
                          "LnkSta:\tSpeed 32GT/s (ok), Width x8 (downgraded)", 1)
    assert "x8 (downgraded)" in after.partition("\n\n")[0]
    report = railhead.check(before + heading + after)
    assert report.problems == [fail("pcie.link", "0000:3c:00.0")]
    assert "slot 39" in report.json["reason"]
