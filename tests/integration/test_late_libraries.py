# SPDX-License-Identifier: GPL-2.0-or-later
"""A running node on which a library is missing, damaged or old."""
import socket
from pathlib import Path

import pytest

from cli.report import Report, fail, unknown
from machines import shapes, write_tree


def library(soname):
    [link] = Path("/usr/lib").glob(f"*-linux-gnu/{soname}")
    return link.resolve()


def replace(node, soname, content):
    path = node.file(str(library(soname)))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


@pytest.fixture
def node(site):
    node = site.add("gpu1").with_railhead()
    node.write_policy("")
    return node


def test_missing_libibverbs_is_one_failure_that_names_it(node):
    node.hide(str(library("libibverbs.so.1")))
    report = Report(node.report("check", status=1))
    assert report.problems == [fail("host.verbs")]
    assert "ibverbs-providers" in report.words("host.verbs")

    node.shell("railhead check --json >/report.json || true")
    assert Report(node.report("check --from /report.json", status=1)).problems == report.problems


def test_libibverbs_that_does_not_load_drains_nothing(node):
    replace(node, "libibverbs.so.1", b"")
    assert Report(node.report("check", status=1)).problems == [unknown("host.verbs")]
    node.shell("for run in 1 2 3; do railhead slurm-health || true; done")
    assert node.slurm == ("IDLE", "")


@pytest.mark.parametrize("soname", ["libibmad.so.5", "libibumad.so.3"])
def test_fabric_is_not_asked_without(site, soname):
    machine = shapes.dgx_h100()
    site.trees = {**site.trees, "dgx": write_tree(machine, site.folder / "dgx") / "sys"}
    node = site.add("gpu1", "dgx").with_railhead()
    node.write_policy("")
    node.hide(str(library(soname)))
    report = Report(node.report("check --only ib.sm"))
    assert report.statuses("ib.sm") == {"skip"}
    assert "install libibmad5" in report.words("ib.sm", machine.rail_of(machine.gpus[0]))


def test_libsystemd_239_still_tells_the_status(node, site):
    modern = library("libsystemd.so.0").read_bytes()
    assert b"set_method_call_timeout" in modern
    replace(node, "libsystemd.so.0",
            modern.replace(b"set_method_call_timeout", b"set_method_call_unknown"))
    node.write_policy()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as manager:
        manager.bind(str(site.shared / "notify"))
        node.shell("NOTIFY_SOCKET=/mnt/notify railhead apply --wait 0")
        assert manager.recv(4096).startswith(b"STATUS=")
