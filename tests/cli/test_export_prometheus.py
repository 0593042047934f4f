# SPDX-License-Identifier: GPL-2.0-or-later
"""The metrics, and the file that publishing runs leave. promtool has its say in integration/."""
import json
import os
import re
import time

import pytest

from machines import shapes
from machines.example import example_node


def samples(text):
    rows = [line.rpartition(" ") for line in text.splitlines() if not line.startswith("#")]
    series = {name.removeprefix("railhead_"): float(value) for name, _, value in rows}
    assert len(series) == len(rows)
    return series


def export(railhead, source, policy=None):
    return samples(railhead.text("export", source, policy, "prometheus"))


@pytest.fixture
def prom(scratch):
    (scratch / "textfile").mkdir()
    return scratch / "textfile" / "railhead.prom"


def naming(prom):
    return f'prometheus = {{ folder = "{prom.parent}"; }};'


def publish(railhead, source, prom, *arguments, command="check", **how):
    return railhead.run(command, *railhead.options(source, naming(prom)), "--state-dir", "state",
                        *arguments, **how)


def test_metrics_agree_with_check(railhead, faulty):
    before, rails = int(time.time()), example_node().rails
    series = export(railhead, faulty)
    assert before <= series["last_check_timestamp_seconds"] <= time.time()
    assert (series["ready"], series['verdict{verdict="not-ready"}']) == (0, 1)
    assert (series["gpus"], series["rails"]) == (8, 8)
    problems = railhead.check(faulty).problems
    assert {name for name, value in series.items() if name.startswith("findings") and value} == {
        f'findings{{check="{check}",status="{status}"}}' for check, status, _ in problems}
    assert {name for name in series if name.startswith("device_fault")} == {
        f'device_fault{{address="{subject}",check="{check}",status="{status}"}}'
        for check, status, subject in problems if subject != "node"}
    at = [f'{{address="{rail.address}"}}' for rail in rails]
    assert [series["rail_up" + labels] for labels in at] == [1, 1, 1, 1, 1, 0, 1, 1]
    assert series["pcie_link_lanes" + at[1]] == 8
    assert series["rail_rate_bytes_per_second" + at[0]] == 50 * 10**9


def test_a_fault_changes_values_and_adds_one_series(railhead, healthy, machine):
    machine.rails[2].train(width=4)
    before, after = export(railhead, healthy), export(railhead, machine)
    assert (before["ready"], after["ready"]) == (1, 0)
    assert [name.partition("{")[0] for name in before.keys() ^ after.keys()] == ["device_fault"]


def test_warnings_leave_the_node_ready(railhead):
    series = export(railhead, shapes.switchless())
    assert (series["ready"], series['verdict{verdict="degraded"}']) == (1, 1)


def test_unread_state_is_no_sample(railhead, small):
    report, rails = railhead.check(small), shapes.pcie_cards().rails
    report.nic(rails[0])["ports"][0]["state"] = {"unreadable": "", "errno": 5}
    assert [name for name in export(railhead, report) if name.startswith("rail_up")] == [
        f'rail_up{{address="{rails[1].address}"}}']


def test_labels_are_escaped_and_json_has_them_plain(railhead):
    machine = shapes.pcie_cards()
    machine.rails[0].rdma = name = 'a"b\\c'
    tree = railhead.tree(machine)
    series = export(railhead, tree)
    assert any(r'rdma="a\"b\\c"' in each for each in series)
    metrics = json.loads(railhead.text("export", tree, None, "prometheus", "--json"))["metrics"]
    labels = [sample["labels"] for metric in metrics for sample in metric["samples"]]
    assert len(labels) == len(series) and any(each.get("rdma") == name for each in labels)


def test_each_publishing_run_replaces_the_file(railhead, small, faulty, prom):
    assert publish(railhead, small, prom, umask=0o077).status == 0
    assert prom.stat().st_mode & 0o777 == 0o644
    with prom.open() as reader:
        assert publish(railhead, faulty, prom).status == 1
        assert samples(reader.read())["ready"] == 1
    assert samples(prom.read_text()).keys() == export(railhead, faulty).keys()
    assert os.listdir(prom.parent) == [prom.name]


def test_runs_that_do_not_publish_leave_the_file_alone(railhead, small, faulty, prom):
    publish(railhead, faulty, prom)
    prom.write_text("as it was")
    report = railhead.check(small, naming(prom))
    publish(railhead, small, prom, "--only", "gpu.count")
    publish(railhead, small, prom, command="plan")
    publish(railhead, small, prom, "prometheus", command="export")
    earlier = shapes.pcie_cards()
    earlier.uptime -= 60
    publish(railhead, earlier, prom)
    railhead.output("check", *railhead.options(report), "--state-dir", "other")
    assert prom.read_text() == "as it was"


@pytest.mark.parametrize("plant", [os.mkfifo, lambda path: path.symlink_to("../precious")])
def test_link_or_pipe_is_replaced_and_not_written_through(railhead, small, prom, scratch, plant):
    (scratch / "precious").write_text("kept")
    plant(prom)
    publish(railhead, small, prom)
    assert samples(prom.read_text())["ready"] == 1
    assert (scratch / "precious").read_text() == "kept"


@pytest.mark.parametrize("command", ["check", "slurm-prolog"])
def test_missing_folder_changes_no_result(railhead, small, prom, command):
    publish(railhead, small, prom)      # the first run has no counter baselines, and says so
    usual = publish(railhead, small, prom, command=command)
    prom.unlink()
    prom.parent.rmdir()
    result = publish(railhead, small, prom, command=command)
    assert (result.status, result.out) == (0, usual.out)
    assert re.fullmatch("railhead: cannot write the metrics to .*\n", result.err)


def test_closed_folder_keeps_no_old_ready(railhead, small, faulty, prom):
    publish(railhead, small, prom)
    prom.parent.chmod(0o555)
    as_anyone = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    result = publish(railhead, faulty, prom, wrapper=as_anyone)
    prom.parent.chmod(0o755)
    assert result.status == 1 and "Permission denied" in result.err
    assert prom.read_text() == ""


def test_metrics_go_when_the_report_cannot_be_published(railhead, small, prom, scratch):
    publish(railhead, small, prom)
    (scratch / "state/report.json").unlink()
    (scratch / "state/report.json").mkdir()
    assert publish(railhead, small, prom).status == 2
    assert not prom.exists()
