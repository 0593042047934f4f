# SPDX-License-Identifier: GPL-2.0-or-later
"""Other people's views of a tree, made by their own programs."""
import os
import subprocess


def _output(command, env=None):
    return subprocess.run(command, env=env, check=True, text=True, timeout=60,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def lspci(tree, *flags):
    return _output(["lspci", "-A", "linux-sysfs", "-O", f"sysfs.path={tree}/sys/bus/pci", *flags])


def hwloc_xml(tree):
    # Without "stop", hwloc fills in what the tree lacks from the machine that it runs on.
    env = dict(os.environ, HWLOC_FSROOT=str(tree), HWLOC_COMPONENTS="linux,stop")
    return _output(["lstopo-no-graphics", "--whole-io", "--of", "xml", "-"], env)
