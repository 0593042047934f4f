# SPDX-License-Identifier: GPL-2.0-or-later
"""The node that `make demo` shows."""
import subprocess
import sys

from machines.example import example_node

from .report import fail
from .runner import REPOSITORY


def write_example(directory):
    return subprocess.run([sys.executable, "-m", "machines.example", directory], text=True,
                          cwd=REPOSITORY / "tests", capture_output=True)


def test_example_shows_its_three_faults_and_plans_for_two(railhead, scratch):
    for _ in range(2):
        assert write_example(scratch).returncode == 0
    assert "made up" in (scratch / "README").read_text()

    rails = example_node().rails
    report = railhead.plan(scratch, scratch / "policy.conf")
    assert report.problems == [fail("gdr.path"), fail("pcie.link", rails[1]),
                               fail("port.link_type", rails[5])]
    assert [change for change in report.changes if change[0] != "roce"] == [
        ("link-type", rails[5].address, "link_type", "planned"),
        ("modules", "node", "nvidia_peermem", "planned")]


def test_example_does_not_replace_other_files(scratch):
    (scratch / "policy.conf").write_text("# mine\n")
    assert "already holds" in write_example(scratch).stderr
    assert [path.read_text() for path in scratch.iterdir()] == ["# mine\n"]
