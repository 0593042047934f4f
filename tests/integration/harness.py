# SPDX-License-Identifier: GPL-2.0-or-later
"""Running programs, and reading the commands that the manual gives."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
BINARY = Path(os.environ.get("RAILHEAD") or REPOSITORY / "build" / "railhead").resolve()
JOBS = len(os.sched_getaffinity(0))
HANG_SECONDS = 600


def run(*argv, status=0, env=None, cwd=REPOSITORY):
    """Standard output and error together. The make that runs the tests passes nothing on."""
    inherited = {name: value for name, value in os.environ.items()
                 if name in ("PATH", "HOME") or name.lower().endswith("_proxy")}
    done = subprocess.run(list(map(str, argv)), cwd=cwd, text=True, timeout=HANG_SECONDS,
                          env={**inherited, "LC_ALL": "C.UTF-8", **(env or {})},
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    assert done.returncode == status, done.stdout[-8000:]
    return done.stdout


def from_conda_forge(prefix, *packages):
    """Installs them there without their dependencies, or skips the test."""
    if not shutil.which("micromamba"):
        pytest.skip(f"needs micromamba, to fetch {', '.join(packages)} from conda-forge")
    try:
        run("micromamba", "create", "--quiet", "--yes", "--no-deps", "--prefix", prefix,
            "--override-channels", "--channel", "conda-forge", *packages,
            env={**os.environ, "CONDA_REGISTER_ENVS": "false"})
    except AssertionError as error:
        pytest.skip(f"cannot fetch from conda-forge: {str(error).strip().splitlines()[0]}")
    return prefix


def documented(page, heading, language="sh"):
    """The code blocks under one heading of a page in docs/."""
    sections = re.split(r"^#+ ", (REPOSITORY / "docs" / page).read_text(), flags=re.M)
    section = next(text for text in sections if text.startswith(heading + "\n"))
    return re.findall(rf"^```{language}\n(.*?)^```", section, re.M | re.S)


def version():
    return run(BINARY, "--version").split()[1]
