# SPDX-License-Identifier: GPL-2.0-or-later
"""The lint that keeps includes pointing down."""
import subprocess

import pytest

from .runner import REPOSITORY


@pytest.mark.parametrize("source, include, allowed", [
    ("agent/fleet/a.c", '"fixups/plan.h"', True),
    ("probes/a.c", '"probes/base/text.h"', True),
    ("probes/base/a.h", "<netlink/attr.h>", True),
    ("fixups/a.c", '"agent/session.h"', False),
    ("policy/checks/a.h", '"fixups/plan.h"', False),
    ("probes/import/a.c", "<policy/policy.h>", False),
    ("probes/base/a.c", '"probes/image/image.h"', False),
    ("probes/a.c", '"../policy/policy.h"', False),
    ("probes/base/a.c", '"probes/base/../node.h"', False),
    ("agent/a.c", '"tests/unit/unit.h"', False),
])
def test_include_points_down(scratch, source, include, allowed):
    for folder in ("agent/fleet", "fixups", "policy/checks", "probes/base", "probes/import"):
        (scratch / folder).mkdir(parents=True)
    (scratch / source).write_text(f"#include {include}\n")
    done = subprocess.run([REPOSITORY / "tests/check-layers"], cwd=scratch, text=True,
                          capture_output=True)
    assert (done.returncode == 0, f"{source}:1:" in done.stderr) == (allowed, not allowed)
