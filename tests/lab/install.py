# SPDX-License-Identifier: GPL-2.0-or-later
"""`make install` of a program that is already built."""

from lab.kernel import run
from lab.rig import REPOSITORY


def install(railhead, *variables):
    run("make", "-C", REPOSITORY, f"BUILD={railhead.parent}", f"--old-file={railhead}", "install",
        *variables)
