# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the jq filters that a case noted down with `expect`."""

import subprocess

from lab.rig import SOURCES


def jq(program, report, rails=""):
    program = f'include "report"; ($list / " ") as $rails | {program}'
    return subprocess.run(["jq", "-c", "-L", SOURCES, "--arg", "list", rails, program, report],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def unmet(folder):
    """A description of those that are not true, or nothing."""
    fields = iter((folder / "expectations").read_text().split("\0"))
    text, reports = "", {}
    for place, name, rails, program in zip(fields, fields, fields, fields):
        answer = jq(program, folder / name, rails)
        if answer != "true\n":
            text += f"FAILED at {place}: {program}\n  on {name} gives {answer.strip()}\n"
            reports[name] = f"{name}:\n{jq('summary', folder / name)}"
    return text + "".join(reports.values())
