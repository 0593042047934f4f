# SPDX-License-Identifier: GPL-2.0-or-later
"""The history under a kill at each step of its writing, and on a real full file system."""
import itertools
import json
import shutil
import subprocess

import pytest

from cli.recorded_node import RecordedNode
from cli.runner import Railhead

from harness import BINARY, run

WHOLE = ["start", "ready", "change", "not-ready"]


def spoil(node):
    node.machine.kernel = "6.11.0"
    node.machine.rails[0].train(width=8)


def kinds(events):
    return [event.get("verdict", event["kind"]) for event in events]


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("call", ["openat", "write", "fsync", "rename"])
@pytest.mark.parametrize("file", ["history.json.new", "history-head.json.new"])
@pytest.mark.parametrize("reboots", [False, True])
def test_kill_at_any_step_loses_and_repeats_nothing(tmp_path, call, file, reboots):
    railhead = Railhead(tmp_path)
    for occurrence in itertools.count(1):
        node = RecordedNode(railhead)
        node.check()
        spoil(node)
        trace = subprocess.run(
            ["strace", "-f", "-P", node.state_dir / file, "-e", f"trace=/^{call}", "-e",
             f"inject=/^{call}:signal=KILL:when={occurrence}", BINARY, "check", *node.options],
            capture_output=True, text=True, timeout=60).stderr
        assert kinds(node.events()) in (WHOLE[:2], WHOLE)
        if reboots:
            node.reboot()
        node.check()
        stored = kinds(json.loads(node.file.read_text())["events"])
        assert [kind for kind in stored if kind != "boot"] == WHOLE
        assert len(list(node.state_dir.glob("history*"))) <= 4
        if "killed by SIGKILL" not in trace:
            break
    assert occurrence > 1 or (call, file) == ("fsync", "history-head.json.new")


def test_full_disk_keeps_the_old_record_and_catches_up(memory, tmp_path):
    node = RecordedNode(Railhead(tmp_path))
    node.state_dir.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", node.state_dir)
    try:
        node.check()
        spoil(node)
        # A run removes the files that it cannot bring up to date, which would make room.
        (node.state_dir / "history-head.json").unlink()
        (node.state_dir / "report.json").unlink()
        subprocess.run(["cp", "/dev/zero", node.state_dir / "filler"], capture_output=True)
        assert "No space" in node.check().err
        assert kinds(node.events()) == WHOLE[:2]
        (node.state_dir / "filler").unlink()
        node.check()
        assert kinds(node.events()) == WHOLE
    finally:
        run("umount", node.state_dir)
