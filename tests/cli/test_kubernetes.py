# SPDX-License-Identifier: GPL-2.0-or-later
"""The feature file for node-feature-discovery, and the line for node-problem-detector."""
import json
import shutil
import time

import pytest

from machines import UNREADABLE

from .kubernetes_node import KubernetesNode, expiry_of, labels_in, short
from .runner import is_sanitized
from .test_container_drivers import CONTAINER, unload_driver

STRICTER = 'rails = { firmware = "99.1"; };'


@pytest.fixture
def node(railhead):
    return KubernetesNode(railhead)


def spoil_read(node):
    node.machine.files = {f"{node.machine.rails[0].path}/aer_dev_fatal": UNREADABLE}


def test_ready_label_is_there_only_while_the_node_is_ready(node):
    assert node.check() == {"ready": "true", "verdict": "ready"}
    assert node.file.stat().st_mode & 0o777 == 0o644
    assert 800 < expiry_of(node.file.read_text()).timestamp() - time.time() <= 900
    assert node.detector()[:2] == (0, "ready: 4 GPUs, 2 rails\n")
    node.machine.rails[1].train(width=8)
    assert node.check() == {"verdict": "not-ready", "check": "pcie.link"}
    assert short(labels_in(node.run("export", "nfd").out)) == node.check()
    result = node.detector()
    assert result.status == 1 and result.out.startswith("not-ready: pcie.link: ")


def test_detector_calls_a_missing_or_stale_report_unknown(node):
    assert node.detector().status == 2
    node.check()
    assert node.detector("--max-age", "900", after=901).status == 2
    node.reboot()
    assert node.detector()[:2] == (
        2, "unknown: the report is from another boot; run `railhead check` as root\n")


def test_reboot_required_is_a_problem_on_one_line(node):
    node.check()
    path = node.state_dir / "report.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "verdict": "reboot-required",
                                "reason": "two\nlines\x1b[2J"}))
    result = node.detector()
    assert result.status == 1 and "\x1b" not in result.out


def test_one_lost_read_keeps_a_node_in_service_and_puts_none_there(node):
    assert node.takes_pods()
    spoil_read(node)
    assert "ready" in short(labels_in(node.run("export", "nfd").out))
    assert node.check() == {"ready": "true", "verdict": "not-ready", "check": "pcie.errors",
                            "excuse": "unconfirmed"}
    assert (node.detector().status, node.detector("--strict").status) == (0, 1)
    assert not node.takes_pods()
    node.reboot()
    assert not node.takes_pods()


def test_ready_that_has_expired_excuses_nothing(node):
    node.check()
    spoil_read(node)
    assert not node.takes_pods(after=901)


def test_new_policy_has_its_grace_and_hides_no_other_fault(node):
    node.check()
    node.set_policy(STRICTER)
    assert node.check()["excuse"] == "new-policy"
    node.machine.rails[1].train(width=8)
    assert not node.takes_pods()
    node.machine.rails[1].train(width=16)
    assert node.takes_pods()
    assert not node.takes_pods(after=86400)


def test_driver_that_is_taken_away_is_no_slow_read(node):
    node.set_policy(CONTAINER)
    assert "ready" in node.check()
    unload_driver(node.machine)
    assert node.check() == {"verdict": "not-ready", "check": "gpu.alive"}


def test_labels_go_with_a_report_that_cannot_be_published(node):
    node.check()
    (node.state_dir / "report.json").unlink()
    (node.state_dir / "report.json").mkdir()
    assert node.run("check").status == 2 and not node.file.exists()


@pytest.mark.parametrize("time", ["2020-01-01T00:00:00Z", "2020-01-01T01:00:00+01:00"])
def test_saved_report_gives_no_fresh_labels(node, railhead, time):
    report = json.loads(node.run("check", "--json").out)
    saved = railhead.file(json.dumps({**report, "time": time}))
    text = railhead.output("export", "nfd", "--from", saved)
    assert text.startswith("# +expiry-time=2020-01-01T00:15:00Z\n")
    node.file.unlink()
    railhead.output("check", "--from", saved, "--policy", node.policy, "--state-dir",
                    railhead.path("state"))
    assert not node.file.exists()


@pytest.mark.skipif(not shutil.which("strace") or is_sanitized(),
                    reason="needs strace, and a build without ASan")
def test_half_written_file_has_a_name_that_nfd_skips(node, scratch):
    node.run("check", wrapper=["strace", "-f", "-o", scratch / "trace", "-e", "trace=/^rename"])
    assert f'"{node.file.parent}/.railhead.' in (scratch / "trace").read_text()


@pytest.mark.parametrize("arguments, words", [
    (["status", "--format", "dot"], "must be npd"),
    (["status", "--format", "npd", "--json"], "--json"),
    (["topo", "--format", "npd"], "matrix")])
def test_format_of_another_command_is_refused(railhead, small, arguments, words):
    assert words in railhead.refusal(*arguments, "--root", small)
