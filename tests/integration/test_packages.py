# SPDX-License-Identifier: GPL-2.0-or-later
"""The .deb and a clone's `make install` in a bare Debian root, the .rpm, and the arm64 build.

The node is made up, and mstconfig's stand-in comes before the real one in its PATH.
"""
import json
import re

import pytest

from harness import BINARY, documented, run
from nodes import POLICY

pytestmark = pytest.mark.slow


def assert_does_its_job(node, prefix):
    """From a rail in the wrong mode, through a reboot, to a published verdict and a policy."""
    node.write_policy()
    assert node.shell(f"{prefix}/libexec/railhead/slurm-prolog", status=1)
    assert node.slurm[1].startswith("railhead: mlx5_0 port.link_type")
    assert node.report("apply", status=3)["changed"] and node.firmware_writes == 1
    node.shell("shutdown -r now")
    assert node.report("apply --wait 0")["verdict"] == node.report("status")["verdict"] == "ready"

    node.shell(documented("packages.md", "After installing")[0])
    assert re.search(r"count = 4", node.file("/etc/railhead/policy.conf").read_text())
    assert "mstconfig" in node.shell("/usr/bin/mstconfig --version")


def test_lintian_finds_nothing(deb):
    assert run("lintian", "--allow-root", "--fail-on=error,warning", deb) == ""


def test_deb_in_a_bare_root(site, bare_root, deb):
    node = site.add("gpu1", "infiniband", system=bare_root)
    node.put(deb, "/build")
    node.shell(documented("packages.md", "A .deb for one release")[1], network=True)
    assert node.shell("ls -A /etc/railhead; find /etc/systemd -name 'railhead*'") == ""

    assert_does_its_job(node, "/usr")

    node.write_policy()
    node.shell("dpkg --purge railhead")
    assert node.shell("cat /etc/railhead/policy.conf") == POLICY
    assert node.shell("find /usr /lib/ /var/lib -name '*railhead*'") == ""


def test_deb_starts_nothing_under_systemd(site, deb):
    """The maintainer scripts believe that systemd runs; a stand-in notes what they ask of it."""
    node = site.add("gpu1")
    node.put(deb, "/build")
    node.shell("""mkdir -p /run/systemd/system; rm -f /usr/sbin/policy-rc.d
        printf '#!/bin/sh\\necho "$@" >>/mnt/events\\n' >/usr/local/bin/systemctl
        chmod +x /usr/local/bin/systemctl
        dpkg --no-triggers -i /build/*.deb; dpkg --no-triggers -i /build/*.deb""")
    assert set(site.take_events()) <= {"--system daemon-reload"}
    node.shell("dpkg --no-triggers --remove railhead")
    assert any("stop railhead-check.timer" in event for event in site.take_events())

    node.shell("""rm /usr/local/bin/systemctl; rmdir /run/systemd/system
        dpkg --no-triggers -i /build/*.deb""")
    assert node.shell("systemctl is-enabled railhead.service", status=1) == "disabled\n"

    node.shell(documented("packages.md", "After installing")[1])
    node.shell("dpkg --no-triggers -i /build/*.deb")
    assert node.shell("systemctl is-enabled railhead.service") == "enabled\n"


def test_make_install_from_a_clone_in_a_bare_root(installed_clone):
    assert_does_its_job(installed_clone, "/usr/local")


def test_rpm(rpm, tmp_path):
    def query(what):
        return run("rpm", "--query", "--package", what, rpm, env={"HOME": str(tmp_path)})

    files = {path.removesuffix(".gz") for path in query("--list").split()}
    assert files >= {"/usr/bin/railhead", "/usr/libexec/railhead/slurm-health",
                     "/usr/lib/systemd/system/railhead.service",
                     "/usr/lib/udev/rules.d/90-railhead.rules",
                     "/usr/share/man/man5/railhead.conf.5", "/usr/share/man/man8/railhead.8",
                     "/usr/share/bash-completion/completions/railhead",
                     "/usr/share/doc/railhead/examples/hgx-h100-roce.conf"}
    assert {path for path in files if path.startswith("/etc")} == {"/etc/railhead"}
    assert "libibverbs.so.1" in query("--requires")
    verbs = set(re.findall(r"^ *systemctl (?:--\S+ )*(\S+)", query("--scripts"), re.M))
    assert verbs == {"daemon-reload", "disable", "stop"}


def test_arm64_build_gives_the_same_report(arm64_build, trees):
    program, sysroot = arm64_build
    arguments = ("check", "--json", "--root", trees["narrow"].parent)
    foreign = json.loads(run("qemu-aarch64", "-L", sysroot, program, *arguments, status=1))
    native = json.loads(run(BINARY, *arguments, status=1))
    assert foreign["reason"].startswith("pcie.link")
    assert {**foreign, "time": ""} == {**native, "time": ""}
