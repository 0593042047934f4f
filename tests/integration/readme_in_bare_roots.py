# SPDX-License-Identifier: GPL-2.0-or-later
"""The README's first commands on a fresh Debian. `make test-distributions` runs this file."""
import re

import pytest

from debian_roots import make_bare_root
from harness import JOBS, REPOSITORY, run


@pytest.mark.parametrize("release", ["bookworm", "trixie"])
def test_first_commands(site, release):
    node = site.add("fresh", system=make_bare_root(site.folder / "system", release))
    run("git", "clone", "--quiet", "--depth=1", REPOSITORY.as_uri(), node.file("/clone"))
    # A fresh machine has no stand-ins.
    node.shell("rm /usr/local/sbin/* /usr/sbin/shutdown")
    node.shell("apt-get -qq install -y --no-install-recommends make mount", network=True)

    readme = (REPOSITORY / "README.md").read_text()
    demo, tests = re.search(r"^```sh\n(.*?)^```", readme, re.M | re.S)[1].splitlines()
    start = f"""mkdir -p /dev/pts; mount -t devpts devpts /dev/pts; ln -sf pts/ptmx /dev/ptmx
        cd /clone; export MAKEFLAGS=-j{JOBS}; """
    assert "NOT READY  example-node" in node.shell(start + demo, network=True)
    assert re.search(r"^\d+ passed", node.shell(start + tests), re.M)
