# SPDX-License-Identifier: GPL-2.0-or-later
"""What systemd-analyze says of the installed units, among the stand-ins. Needs no guest."""

import os
import shutil
import subprocess

import pytest

from lab.install import install
from lab.rig import SOURCES

SERVICES = ["railhead.service", "railhead-early.service", "railhead-reapply.service",
            "railhead-check.service"]


@pytest.fixture
def units(tmp_path):
    """The folder of units, with a boot.target that wants them all."""
    shutil.copy("/bin/true", tmp_path / "railhead")
    folder = tmp_path / "units"
    install(tmp_path / "railhead", f"PREFIX={tmp_path}/usr", f"UNITDIR={folder}")
    for unit in SOURCES.glob("standins/units/*"):
        (folder / unit.name).write_text(unit.read_text())
    wanted = " ".join(path.name for path in folder.iterdir() if path.is_file())
    (folder / "boot.target").write_text(f"[Unit]\nWants=multi-user.target {wanted}\n")
    return folder


def analyze(units, *arguments):
    return subprocess.run(["systemd-analyze", *arguments], text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT,
                          env={"PATH": os.defpath, "SYSTEMD_UNIT_PATH": f"{units}:"})


def complaints(units):
    """The exit status is 0 after a misspelt key, and after a cycle that it could break."""
    done = analyze(units, "verify", "--man=no", "boot.target", "railhead-check.timer", *SERVICES)
    return [line for line in done.stdout.splitlines()
            if "railhead" in line.replace(str(units.parent), "") or "cycle" in line
            ] + [f"exit status {done.returncode}"] * bool(done.returncode)


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_no_cycle_and_no_unknown_key(units):
    assert complaints(units) == []


def test_default_dependencies_would_be_a_cycle_with_cloud_init(units):
    replace_in(units / "railhead-early.service", "DefaultDependencies=no", "")
    assert any("ordering cycle" in line for line in complaints(units))


def test_a_misspelt_key_in_the_sandbox_would_be_seen(units):
    replace_in(units / "railhead-.service.d/10-sandbox.conf", "ProtectHome=", "ProtectHomes=")
    assert any("ProtectHomes" in line for line in complaints(units))


@pytest.mark.parametrize("service", SERVICES)
def test_each_service_is_confined(units, service):
    """Exposure is out of 100, and an unconfined service has 96."""
    limit = 30 if service == "railhead-check.service" else 43
    done = analyze(units, "security", "--offline=true", f"--threshold={limit}", units / service)
    assert done.returncode == 0, done.stdout
