# SPDX-License-Identifier: GPL-2.0-or-later
"""Running `image` on a made-up image."""
import json

from machines.image import Image

from .report import Report, validator
from .runner import EXIT_STATUS


def root_of(railhead, image):
    return image.write(railhead.path("image")) if isinstance(image, Image) else image


def judge(railhead, image, *arguments, **how):
    result = railhead.run("image", root_of(railhead, image), "--json", *arguments, **how)
    assert result.status != 2, result.err
    report = Report(json.loads(result.out))
    validator().validate(report.json)
    assert result.status == EXIT_STATUS[report.verdict]
    return report


def faults(report):
    return [finding for finding in report.findings if finding["status"] not in ("pass", "skip")]


def assert_one_fault(report, check, status, words):
    [fault] = faults(report)
    assert (fault["check"], fault["status"]) == (f"image.{check}", status)
    assert words in f"{fault['message']} {fault['advice']}"
    assert report.verdict == ("degraded" if status == "warn" else "not-ready")
