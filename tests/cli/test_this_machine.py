# SPDX-License-Identifier: GPL-2.0-or-later
"""`check` on whatever machine runs the tests, which it only reads."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from .report import Report, fail
from .runner import BINARY, EXIT_STATUS, HANG_SECONDS, SANITIZER_OUTPUT, environment

NOBODY = 65534


@pytest.fixture
def live(railhead):
    return railhead.report("check", "--policy", railhead.file(""), "--state-dir", "state")


def test_live_report_names_this_boot_and_can_be_judged_again(railhead, live):
    assert live.json["source"] == "live"
    assert live.json["boot_id"] == Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    assert railhead.check(live).findings == live.findings


def test_machine_without_a_gpu_is_told_so(live):
    if any(device["kind"] == "gpu" for device in live.json["devices"]):
        pytest.skip("this machine has a GPU")
    assert fail("gpu.count") in live.problems
    assert "count = 0" in live.words("gpu.count")


def test_ordinary_user_gets_a_report():
    as_nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o777)
        done = subprocess.run([shutil.copy(BINARY, directory), "check", "--json", "--policy",
                               os.devnull, "--state-dir", directory], env=environment(), text=True,
                              capture_output=True, timeout=HANG_SECONDS, **as_nobody)
    assert not SANITIZER_OUTPUT.search(done.stderr)
    report = Report.parse(done.stdout)
    assert done.returncode == EXIT_STATUS[report.verdict]
    assert report.host["privileged"] is False
