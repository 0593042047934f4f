# SPDX-License-Identifier: GPL-2.0-or-later
"""`make bench`: each figure beside its target. docs/performance.md has the method."""
