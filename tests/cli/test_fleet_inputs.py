# SPDX-License-Identifier: GPL-2.0-or-later
"""Whatever lies among the reports is named, and the rest still count."""
import json
import os

import pytest

from .fleets import bare_report, compare, hosts, save


def text(host="gpu003", **changes):
    return json.dumps({**bare_report(host, 2), **changes}, indent=1)


@pytest.fixture
def folder(railhead):
    return save(railhead, [bare_report("gpu001", 2), bare_report("gpu002", 2)])


def write(content):
    return lambda path: path.write_bytes(content.encode())


def huge(path):
    path.touch()
    os.truncate(path, 1 << 30)


BAD_FILES = {
    "truncated": (write(text()[:300]), "damaged JSON"),
    "empty": (write(""), "empty"),
    "capture": (write("0000:00:00.0 Host bridge: Intel Corporation\n"), "check --from FILE --json"),
    "newer": (write(text(schema=2, rails={})), "schema 2 is newer"),
    "other JSON": (write("[1, 2]"), "not a railhead report"),
    "image": (write(text(source="image")), "of an image"),
    "bad fact": (write(text(facts={"host": {"kernel": 6}})), "kernel"),
    "bad rail": (write(text(rails=[{"nic": "0000:77:00.0"}])), "names no NIC"),
    "binary": (write("\0\1"), "not a text file"),
    "huge": (huge, "larger than the limit"),
    "pipe": (os.mkfifo, "not a regular file"),
    "dangling": (lambda path: path.symlink_to("nowhere"), "No such file"),
    "loop": (lambda path: path.symlink_to(path.name), "symbolic links"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_named(railhead, folder, kind):
    make, words = BAD_FILES[kind]
    make(folder / "bad.json")
    fleet = compare(railhead, folder)
    row, = fleet["unread"]
    assert (hosts(fleet), fleet["verdict"]) == (["gpu001", "gpu002"], "not-ready")
    assert row["path"] == str(folder / "bad.json") and words in row["reason"]
    assert words in railhead.refusal("fleet", folder / "bad.json")


def test_the_stub_of_a_node_without_a_report_gives_its_reason(railhead, folder, small):
    (folder / "stub.json").write_text(railhead.run("status", "--root", small, "--json").out)
    assert "there is no report of this boot" in compare(railhead, folder)["unread"][0]["reason"]


def test_nothing_to_read(railhead):
    assert "no report could be read" in railhead.refusal("fleet", save(railhead, []))
    assert "nowhere: No such file" in railhead.refusal("fleet", "nowhere")
    assert "railhead" in railhead.refusal("fleet")


@pytest.mark.parametrize("name", ("0-first.json", "z-last.json"))
def test_the_newer_report_of_a_host_counts(railhead, folder, name):
    (folder / name).write_text(text("gpu001", time="2025-01-01T00:00:00Z", verdict="not-ready"))
    fleet = compare(railhead, folder)
    row, = fleet["unread"]
    assert (hosts(fleet), fleet["verdict"]) == (["gpu001", "gpu002"], "ready")
    assert (row["path"], row["duplicate"]) == (str(folder / name), True)


@pytest.mark.parametrize("time", ("2026-01-05 11:00:00Z", "2026-01-05T06:00:00-05:00",
                                  "2026-01-04T23:30:00.250-1130"))
def test_a_time_counts_as_its_instant(railhead, folder, time):
    (folder / "later.json").write_text(text("gpu001", time=time, verdict="not-ready"))
    node = compare(railhead, folder)["nodes"][0]
    assert (node["verdict"], node["time"]) == ("not-ready", "2026-01-05T11:00:00Z")


def test_a_file_named_twice_counts_once(railhead, folder):
    (folder / "nameless.json").write_text(text(""))
    fleet = compare(railhead, folder, folder / "nameless.json", folder)
    assert (len(fleet["nodes"]), fleet["verdict"]) == (3, "ready")
    assert ["already read" in row["reason"] for row in fleet["unread"]] == [True, True]


def test_reports_without_a_host_name_count_under_their_files(railhead, folder):
    for name, host in (("rack7.json", ""), ("a/report.json", ""), ("b/report.json", "localhost")):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text(host))
    assert set(hosts(compare(railhead, folder))) == {
        "gpu001", "gpu002", "rack7", f"{folder}/a/report.json", f"{folder}/b/report.json"}


def test_folders_are_walked_and_other_files_passed_over(railhead, folder):
    nested = folder / "gpu003" / "run" / "railhead"
    nested.mkdir(parents=True)
    (nested / "report.json").write_text(text())
    (nested / "up").symlink_to(folder)
    (folder / "gpu004.out").write_text(text("gpu004"))
    for name in (".hidden.json", "0.json.Ab12Cd", "0.json~"):
        (folder / name).write_text(text()[:50])
    (folder / "slurm-17.log").write_text("srun: job 17 queued\n")
    os.mkfifo(folder / "pipe")
    fleet = compare(railhead, folder)
    assert (len(fleet["nodes"]), fleet["unread"], fleet["verdict"]) == (4, [], "ready")
    assert str(folder / "slurm-17.log") in fleet["ignored"]


def test_a_cut_report_is_named_whatever_its_suffix(railhead, folder):
    (folder / "gpu003.out").write_text(text()[:100])
    assert "damaged JSON" in compare(railhead, folder)["unread"][0]["reason"]


@pytest.mark.parametrize("encoding", ("utf-8-sig", "utf-16"))
def test_a_report_saved_on_windows(railhead, folder, encoding):
    (folder / "GPU003.JSON").write_bytes(text().replace("\n", "\r\n").encode(encoding))
    assert "gpu003" in hosts(compare(railhead, folder))


@pytest.mark.parametrize("name", ("+first.json", "z-last.json"))
def test_of_two_reports_of_one_time_the_worse_counts(railhead, folder, name):
    (folder / name).write_text(text("gpu001", verdict="not-ready"))
    assert compare(railhead, folder)["nodes"][0]["verdict"] == "not-ready"
