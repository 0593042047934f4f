# SPDX-License-Identifier: GPL-2.0-or-later
"""Fixtures: a scratch file system, made-up nodes, and the slow builds."""
import ctypes
import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "rack", "slurm_cluster", "cli.runner", "cli.report")

from builds import Builds  # noqa: E402
from cli.runner import Railhead  # noqa: E402
from harness import REPOSITORY, run  # noqa: E402
from nodes import Site, write_trees  # noqa: E402
from rack import Rack  # noqa: E402

CLONE_NEWNS = 0x20000


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: builds a package or downloads from Debian's archive")


@pytest.fixture(scope="session")
def memory():
    """A tmpfs, since an overlay of / cannot keep its changes on /. It ends with this process."""
    if os.geteuid() != 0:
        pytest.skip("needs root, for namespaces and overlays")
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS) != 0:
        pytest.fail(f"cannot make a mount namespace: {os.strerror(ctypes.get_errno())}")
    run("mount", "--make-rprivate", "/")
    with tempfile.TemporaryDirectory(prefix="railhead-") as path:
        run("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", path)
        yield Path(path)
        run("umount", "--lazy", path)


@pytest.fixture(scope="session")
def trees(memory):
    return write_trees(memory / "trees")


@pytest.fixture
def site(memory, trees):
    folder = Path(tempfile.mkdtemp(dir=memory))
    yield Site(folder, trees)
    shutil.rmtree(folder)


@pytest.fixture
def rack(memory):
    folder = Path(tempfile.mkdtemp(dir=memory))
    yield Rack(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def builds(memory, trees):
    builds = Builds(memory, trees)
    yield builds
    builds.pool.shutdown(cancel_futures=True)


@pytest.fixture(scope="session", autouse=True)
def start_builds(request):
    """Those that the selected tests will ask for."""
    wanted = {name for item in request.session.items for name in item.fixturenames}
    for name in Builds.NAMES:
        if name in wanted and os.geteuid() == 0:
            request.getfixturevalue("builds").start(name)


@pytest.fixture
def deb(builds):
    return builds.result("deb")


@pytest.fixture
def bare_root(builds):
    return builds.result("bare_root")


@pytest.fixture
def installed_clone(builds, bare_root):
    if not (REPOSITORY / ".git").exists():
        pytest.skip("needs a git checkout to clone")
    return builds.result("installed_clone")


@pytest.fixture
def arm64_build(builds):
    return builds.result("arm64_build")


@pytest.fixture
def rpm(builds):
    return builds.result("rpm")


@pytest.fixture
def railhead(tmp_path):
    return Railhead(tmp_path)


@pytest.fixture
def portable(builds):
    return builds.result("portable")


@pytest.fixture
def debian_11_root(builds):
    return builds.result("debian_11_root")


@pytest.fixture
def debian_13_root(builds):
    return builds.result("debian_13_root")
