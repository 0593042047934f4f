# SPDX-License-Identifier: GPL-2.0-or-later
"""The program under test, and the table of figures."""
import operator
import os
from pathlib import Path

RAILHEAD = Path(os.environ.get("RAILHEAD")
                or Path(__file__).resolve().parents[2] / "build/railhead").resolve()
RELATIONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt,
             "exactly": operator.eq}


class Figures:
    def __init__(self, title):
        self.missed = False
        print(f"\n{title}", flush=True)

    def show(self, name, value, unit="", remark=""):
        number = f"{value:.2f}" if isinstance(value, float) else str(value)
        print(f"  {name:<58}{number:>9} {unit:<3} {remark}".rstrip(), flush=True)

    def hold(self, name, value, unit, relation, target):
        met = RELATIONS[relation](value, target)
        self.missed |= not met
        self.show(name, value, unit, f"{'ok' if met else 'MISSED':<7}{relation} {target}")
