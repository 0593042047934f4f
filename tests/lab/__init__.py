# SPDX-License-Identifier: GPL-2.0-or-later
"""railhead on a real kernel, in QEMU. docs/lab.md is the manual."""
