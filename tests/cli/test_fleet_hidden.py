# SPDX-License-Identifier: GPL-2.0-or-later
"""Nothing bad is hidden: by a wrapper, by another report, or by a report that proves little."""
import gzip
import json
import time

import pytest

from .fleets import (accepted, aligned, bare_report, causes, clone, clones, compare, crossed,
                     fleet_of, functions, hosts, named, rotate, save, standings, wired, with_fault)

GOOD = json.dumps(bare_report("gpu002", 1), indent=1)
BAD = json.dumps(with_fault(bare_report("gpu003", 1), "pcie.link"), indent=1)
RULE = "-" * 15


def prefixed(**texts):
    """Line by line in turn, as they arrive."""
    lines = [(index, f"{host}: {line}\n") for host, text in texts.items()
             for index, line in enumerate(text.splitlines())]
    return "".join(line for _, line in sorted(lines))


def clush(host, text):
    return f"{RULE}\n{host}\n{RULE}\n{text}\n"


def with_file(railhead, name, content):
    folder = save(railhead, [bare_report("gpu001", 1)])
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return compare(railhead, folder)


WRAPPED = {
    "gpu003.json.gz": gzip.compress(BAD.encode()),
    "report.json.gpu003": BAD,
    "pdsh.out": prefixed(gpu002=GOOD, gpu003="Welcome\n" + BAD)
    + "pdsh@head: gpu003: ssh exited with exit code 1\n",
    "srun.json": prefixed(**{" 9": GOOD, "10": BAD}) + "srun: error: gpu003: task 10: Exited\n",
    "clush.out": "clush: gpu003: exited with exit code 1\n" + clush("gpu002", GOOD)
    + clush("gpu003", BAD),
    "ansible.txt": f"gpu002 | CHANGED | rc=0 >>\n{GOOD}\n"
                   f"gpu003 | FAILED | rc=1 >>\n{BAD}non-zero return code\n",
    "module.txt": f'gpu003 | FAILED! => {{\n"failed": true, "report": {BAD}}}\n',
    "gpu003": json.dumps({"rc": 1, "stdout": BAD, "stdout_lines": BAD.splitlines()}),
    "login.log": f"Warning: Permanently added 'gpu003'\n{{ motd }}\n{RULE}\nNotice\n{RULE}\n"
                 f"{BAD}\nlogout\n",
}


@pytest.mark.parametrize("name", WRAPPED)
def test_a_wrapped_report_is_read(railhead, name):
    fleet = with_file(railhead, name, WRAPPED[name])
    assert (causes(fleet), fleet["unread"]) == ({"pcie.link": "gpu003"}, [])
    assert ("gpu002" in hosts(fleet)) == ("gpu002" in str(WRAPPED[name]))


LOST = {
    "gpu003.empty": ("", "empty"),
    "gpu003.out": ("ssh: connect to host gpu003 port 22: No route to host\n", "holds no report"),
    "cut.json.gz": (gzip.compress(BAD.encode())[:-20], "cut short"),
    "gpu003.json.xz": (b"\xfd7zXZ\0", "an archive"),
    "pdsh.out": (prefixed(gpu002=GOOD) + "pdsh@head: gpu003: connect: timed out\n",
                 "gpu003: it gave no report: connect: timed out"),
    "cut.out": (prefixed(gpu002=GOOD, gpu003=BAD[:90]), "gpu003: line"),
    "clush.out": (clush("gpu002", GOOD) + clush("gpu[003-004] (2)", "railhead: not found"),
                  "gpu[003-004] (2): it gave no report"),
    "ansible.txt": (f'gpu002 | CHANGED | rc=0 >>\n{GOOD}\ngpu003 | UNREACHABLE! => {{\n'
                    '"msg": "no route", "unreachable": true}\n', "gpu003: it gave no report: no"),
    "play.json": (json.dumps({"tasks": [{"hosts": {
        "gpu002": {"changed": True, "stdout": GOOD},
        "gpu003": {"changed": False, "unreachable": True}}}]}), "gpu003: it gave no report"),
}


@pytest.mark.parametrize("name", LOST)
def test_a_node_that_left_no_whole_report_is_named(railhead, name):
    fleet = with_file(railhead, name, LOST[name][0])
    row, = fleet["unread"]
    assert fleet["verdict"] == "not-ready" and LOST[name][1] in row["reason"]


def test_an_empty_log_beside_a_report_is_no_fault(railhead):
    assert with_file(railhead, "gpu001.log", "")["verdict"] == "ready"


def machine_report(serials, boot, clock, uptime=60):
    report = {**bare_report("ubuntu", 2), "boot_id": boot, "time": f"2026-01-05T{clock}Z"}
    report["facts"]["host"]["uptime"] = uptime
    for function, serial in zip(functions(report, "nic"), serials):
        function["serial"] = serial
    return report


@pytest.mark.parametrize("earlier, later, count", (
    (("AB", "a", "10:00:00"), ("CD", "b", "11:00:00"), 2),
    (("AB", "a", "10:00:00"), ("AB", "b", "10:00:01"), 2),
    (("", "a", "10:00:00"), ("", "b", "11:00:00", 86400), 2),
    (("AB", "a", "10:00:00"), ("AC", "b", "11:00:00"), 1),
    (("", "a", "10:00:00"), ("", "b", "11:00:00"), 1)))
def test_two_machines_of_one_name_both_count(railhead, earlier, later, count):
    fleet = fleet_of(railhead, [with_fault(machine_report(*earlier), "pcie.link"),
                                machine_report(*later)])
    assert len(fleet["nodes"]) == count
    if count == 2:
        assert set(causes(fleet)) == {"pcie.link", "fleet.name"}
    else:
        assert fleet["verdict"] == "ready" and "says not-ready" in fleet["unread"][0]["reason"]


def at(hour, report):
    return {**report, "time": f"2026-01-05T{hour}:00:00Z"}


@pytest.mark.parametrize("names, expected", [
    ("gpu1 gpu1.example.com", "gpu1.example.com"), ("gpu1.example.com GPU1", "GPU1"),
    ("gpu1.east gpu1.west", "gpu1.east gpu1.west"), ("10.0.0.1 10.0.0.2", "10.0.0.1 10.0.0.2"),
    ("gpu1.east gpu1.west gpu1", "gpu1.east gpu1.west gpu1")])
def test_short_and_full_name_are_one_node_unless_domains_differ(railhead, names, expected):
    fleet = fleet_of(railhead, [at(10 + index, bare_report(name, 2))
                                for index, name in enumerate(names.split())])
    assert sorted(hosts(fleet)) == sorted(expected.split())


@pytest.mark.parametrize("old, new, new_serial, count", [
    ("gpu1", "gpu1.east", "B", 2), ("gpu1.localdomain", "gpu1.east", "A", 1)])
def test_cards_decide_between_two_forms_of_a_name(railhead, old, new, new_serial, count):
    reports = [at(10, bare_report(old, 2)), at(11, bare_report(new, 2))]
    for report, serial in zip(reports, ("A", new_serial)):
        for card in functions(report, "nic"):
            card["serial"] = serial
    fleet = fleet_of(railhead, reports)
    assert (len(hosts(fleet)), causes(fleet)) == (count, {})


def test_a_shared_serial_joins_no_two_domains_that_were_up_at_once(railhead):
    east = {**machine_report("AB", "1", "10:00:00", 86400), "host": "gpu1.east"}
    west = {**machine_report("AC", "2", "11:00:00", 86400), "host": "gpu1.west"}
    assert sorted(hosts(fleet_of(railhead, [east, west]))) == ["gpu1.east", "gpu1.west"]


@pytest.mark.parametrize("check, expected", (("accept.bandwidth", "accept.bandwidth"),
                                             ("pcie.link", "fleet.accept")))
def test_a_failed_accept_stands_until_another_passes(railhead, check, expected):
    reports = [at(10, with_fault(accepted(bare_report("gpu006", 2)), check, 1)),
               at(11, bare_report("gpu006", 2)), at(13, bare_report("gpu006", 2))]
    fleet = fleet_of(railhead, reports)
    assert (standings(fleet), causes(fleet)) == (["not-ready"], {expected: "gpu006"})
    assert standings(fleet_of(railhead, reports + [at(12, accepted(bare_report("gpu006", 2)))])) \
        == ["ready"]


def test_a_later_check_keeps_the_switches_and_figures_of_an_accept(railhead):
    tests = [accepted(report, mbps=300000 if index == 2 else 390000)
             for index, report in enumerate(wired(rotate(aligned([4], 4), (0, 0), (0, 1))))]
    fleet = fleet_of(railhead, tests + [at(11, report) for report in wired([[None] * 4] * 4)])
    assert (crossed(fleet), fleet["unread"]) == (named((0, 0), (0, 1)), [])
    assert {(row["host"], row["fact"]) for row in fleet["outliers"]} == {("gpu003", "bandwidth")}


def test_idle_cables_are_told(railhead):
    reports = wired(aligned([4], 2))
    for report, peer in zip(reports, ("gpu002", "gpu001", None)):
        accepted(report, peer)
    folder = save(railhead, reports)
    fleet = compare(railhead, folder)
    assert (fleet["traffic"], causes(fleet)) == ({"peer": 2, "loopback": 1, "none": 1},
                                                 {"fleet.traffic": "gpu[003-004]"})
    result = railhead.run("fleet", "--strict", folder)
    assert result.status == 1 and "2 with a peer, 1 in loopback, 1 with an untested" in result.out
    assert standings(compare(railhead, folder, "--require-peer")) == [
        "ready", "ready", "not-ready", "not-ready"]


def test_one_tested_node_puts_no_other_in_doubt(railhead):
    reports = wired(aligned([4], 2))
    accepted(reports[0])
    assert fleet_of(railhead, reports)["verdict"] == "ready"


def test_a_partial_run_is_no_ready_node_and_replaces_no_whole_one(railhead, small):
    whole = railhead.check(small).json
    part = railhead.check(small, None, "--only", "gpu.count").json
    fleet = fleet_of(railhead, [at(11, clone(part, "gpu001")), at(11, clone(part, "gpu002")),
                                at(10, with_fault(clone(whole, "gpu002"), "pcie.link")),
                                at(11, with_fault(clone(part, "gpu003"), "gpu.count")),
                                at(10, clone(whole, "gpu003")), at(10, clone(whole, "gpu004"))])
    assert causes(fleet) == {"fleet.partial": "gpu001", "pcie.link": "gpu002",
                             "gpu.count": "gpu003"}
    assert standings(fleet) == ["degraded", "not-ready", "not-ready", "ready"]


def aged(*ages):
    return [{**report, "time": time.strftime("%FT%TZ", time.gmtime(time.time() - age))}
            for report, age in zip(clones(bare_report("", 1), len(ages)), ages)]


@pytest.mark.parametrize("limit", ("7200", "120m", "0.1d"))
def test_max_age(railhead, limit):
    reports = aged(3600, 3 * 3600, -86400, 0, 0)
    reports[3]["time"], reports[4]["source"] = "noon", "file"
    assert standings(compare(railhead, save(railhead, reports), "--max-age", limit)) == [
        "ready", "not-ready", "not-ready", "not-ready", "degraded"]


def test_a_report_far_older_than_the_rest_is_named(railhead):
    result = railhead.run("fleet", "--strict", save(railhead, aged(0, 86400, 730 * 86400 + 60)))
    assert result.status == 1 and "gpu003: its report is 730 days older" in result.out
    assert "CLEAN    gpu[001-002]\n" in result.out and "oldest report is 730 days old" in result.out


def test_expected_hosts_without_a_report(railhead):
    folder = save(railhead, [bare_report(host) for host in ("GPU09.a.org", "r1n2", "x", "y.a.org")])
    fleet = compare(railhead, folder, "--expect", "gpu[09-10,12] r[1-2]n[2],y.b.org,gpu10")
    assert (fleet["missing"], fleet["verdict"]) == (["gpu10", "gpu12", "r2n2", "y.b.org"],
                                                    "not-ready")
    assert "with no report: gpu[10-11]" in railhead.run("fleet", folder, "--expect",
                                                        "gpu[09-11]").out
    fleet = compare(railhead, folder, "--hosts", "x,r1n2.a.org")
    assert (hosts(fleet), fleet["verdict"]) == (["r1n2", "x"], "ready")
    fleet = compare(railhead, save(railhead, []), "--expect", "x", "--html", railhead.path("page"))
    assert fleet["missing"] == ["x"]


@pytest.mark.parametrize("option, value", (
    ("--expect", "gpu[1-"), ("--expect", "gpu[5-1]"), ("--hosts", "a]"), ("--expect", ","),
    ("--expect", "n[0-999999999999]"), ("--max-age", "soon")))
def test_a_bad_term_is_refused(railhead, option, value):
    assert option in railhead.refusal("fleet", "nowhere", option, value)


def test_a_node_under_another_policy_is_named(railhead):
    reports = [{**report, "policy": ""} for report in clones(bare_report("", 1), 3)]
    reports[1]["policy"] = 'checks = { off = [ "pcie.link" ]; };'
    assert [(row["host"], row["fact"]) for row in fleet_of(railhead, reports)["outliers"]] == [
        ("gpu002", "policy")]


@pytest.mark.parametrize("written", ("2024-01-05T10:00:00Z", "2024-01-05 12:00:00.5+02:00"))
def test_a_report_that_is_judged_again_keeps_its_time(railhead, small, written):
    fresh = railhead.check(small).json
    old = railhead.file(json.dumps({**clone(fresh, "gpu002"), "time": written}))
    again = railhead.report("check", "--from", old).json
    assert again["time"] == "2024-01-05T10:00:00Z"
    assert causes(fleet_of(railhead, [clone(fresh, "gpu001"), again])) == {"fleet.age": "gpu002"}
    assert "from a report of 2024-01-05 10:00" in railhead.output("evidence", "--from", old)


@pytest.mark.parametrize("later, standing", (
    (["loopback"], "not-ready"), (["loopback", "check"], "not-ready"),
    (["peer", "loopback"], "degraded"), (["loopback", "peer"], "ready")))
def test_loopback_does_not_undo_a_failure_with_a_peer(railhead, later, standing):
    reports = [at(10 + step, bare_report("gpu001", 1)) for step in range(1 + len(later))]
    with_fault(accepted(reports[0]), "accept.bandwidth", 0)
    for report, run in zip(reports[1:], later):
        if run != "check":
            accepted(report, peer="elsewhere" if run == "peer" else None)
    assert standings(fleet_of(railhead, reports)) == [standing]
