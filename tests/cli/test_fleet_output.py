# SPDX-License-Identifier: GPL-2.0-or-later
"""Host ranges, the text and the page."""
import os
import random
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from .fleets import (accepted, aligned, bare_report, cable, clone, clones, fleet_of, nics,
                     plan_text, rotate, save, wired)

HOSTILE = "<script>\"'&\x1b[2J\u009b%s"


def failing(host, message="it is broken"):
    return {**bare_report(host), "verdict": "not-ready", "findings": [
        {"check": "gdr.path", "status": "fail", "subject": "node", "message": message,
         "advice": message}]}


def hostlist(railhead, names):
    return fleet_of(railhead, map(failing, names))["causes"][0]["hostlist"]


@pytest.mark.parametrize("names, expected", (
    ("gpu1", "gpu1"),
    ("gpu020 gpu002 gpu001 gpu003", "gpu[001-003,020]"),
    ("gpu9 gpu10 gpu11", "gpu[9-11]"),
    ("gpu099 gpu100", "gpu[099-100]"),
    ("gpu8 gpu9 gpu010 gpu011", "gpu[8-9,010-011]"),
    ("gpu01 gpu1 gpu2 gpu02 gpu10", "gpu[1-2,01-02,10]"),
    ("b a a2 a1", "a,a[1-2],b"),
    ("r10n1 r2n1 r2n2", "r2n[1-2],r10n1"),
    ("gpu1.example.com gpu2.example.com", "gpu1.example.com,gpu2.example.com"),
    ("10.0.0.1 10.0.0.2", "10.0.0.[1-2]"),
    (f"n{'9' * 22}8 n{'9' * 23}", f"n{'9' * 22}8,n{'9' * 23}"),
))
def test_host_ranges(railhead, names, expected):
    assert hostlist(railhead, names.split()) == expected


@pytest.mark.skipif(not shutil.which("scontrol"), reason="needs Slurm's scontrol")
@pytest.mark.parametrize("seed", range(8))
def test_host_ranges_are_those_of_slurm(railhead, seed):
    rng = random.Random(seed)
    forms = rng.sample(("gpu{}", "dgx-{:03}", "r2n{:02}", "r10n{}", "cn{}-ib", "h{}.lab"), 3)
    names = [form.format(number) for form in forms for number in range(120) if rng.random() < 0.8]
    rng.shuffle(names)
    configuration = railhead.file("ClusterName=test\nSlurmctldHost=localhost\n")
    slurm = subprocess.run(["scontrol", "show", "hostlistsorted", ",".join(names)], check=True,
                           env={**os.environ, "SLURM_CONF": str(configuration)}, text=True,
                           stdout=subprocess.PIPE)
    assert hostlist(railhead, names) == slurm.stdout.strip()


def test_the_text_tells_each_thing_once(railhead, healthy, machine):
    machine.modules.remove("nvidia_peermem")
    reports = clones(railhead.check(healthy).json, 6) + clones(railhead.check(machine).json, 4, 6)
    for report, leaves in zip(reports, rotate(aligned([10]), (0, 1), (0, 2))):
        cable(report, leaves)
    for nic in nics(reports[1]) + nics(reports[2]):
        nic["firmware"] = "28.1.1"
    folder = save(railhead, reports)
    (folder / "cut.json").write_text("{")
    text = railhead.run("fleet", folder).out
    assert text.startswith(
        "NOT READY  10 nodes: 5 ready, 1 miscabled, 4 not-ready; 2 crossed cables")
    for words in ("gdr.path: 4 nodes", "on gpu[007-010]", "firmware: 28.1.1", "on gpu[002-003]",
                  "CABLE    gpu001 rail 1 is on leaf2", "cut.json", "CLEAN    gpu[004-006]"):
        assert text.count(words) == 1


def test_a_long_host_list_breaks_between_names(railhead):
    numbers = [f"{number:04}" for number in range(0, 400, 2)]
    text = railhead.run("fleet", save(railhead, (failing("gpu" + n) for n in numbers))).out
    assert max(map(len, text.splitlines())) <= 100
    assert all(number in text for number in numbers)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.ids, self.rows, self.open = set(), [], set(), [], []
        self.feed(path.read_text())
        assert self.open == []

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        self.ids.add(attributes.get("id"))
        self.links += [attributes[name] for name in ("href", "src") if name in attributes]
        if tag not in ("meta", "br", "wbr", "input"):
            self.open.append(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("th", "td"):
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if "td" in self.open or "th" in self.open:
            self.rows[-1][-1] += data


def page_of(railhead, folder):
    path = railhead.path("page")
    result = railhead.run("fleet", folder, "--html", path)
    assert result.status != 2, result.err
    return Page(path), result.out


def test_the_page_is_a_grid_that_marks_faults_in_words(railhead):
    page, _ = page_of(railhead, save(railhead, wired(rotate(aligned([4, 4]), (1, 2), (5, 6)))))
    grid = {row[0]: row[2:] for row in page.rows if len(row) == 10 and row[0] != "Node"}
    assert len(grid) == 8
    assert {(host, rail) for host, cells in grid.items() for rail, cell in enumerate(cells)
            if "crossed" in cell} == {("gpu002", 2), ("gpu006", 6)}
    assert page.links and all(link[0] == "#" and link[1:] in page.ids for link in page.links)


def test_text_from_reports_stays_text(railhead, healthy):
    node = railhead.check(healthy).json
    reports = [cable(clone(node, f"{HOSTILE}{index}"), leaves)
               for index, leaves in enumerate(rotate(aligned([4]), (0, 0), (0, 1)))]
    for report in reports:
        report.update(platform=HOSTILE, time=HOSTILE, reason=HOSTILE)
        for nic in nics(report):
            nic.update(switch_name=nic["switch_name"] + HOSTILE, switch_port=HOSTILE, rdma=HOSTILE)
    nics(reports[1])[0]["firmware"] = HOSTILE
    folder = save(railhead, reports + [failing(HOSTILE, HOSTILE)])
    with open(os.fsencode(folder) + b"/<script>\xff\x1b.json", "w") as file:
        file.write(HOSTILE)
    page, text = page_of(railhead, folder)
    assert "script" not in page.tags and "<script>\"'&" in page.rows[1][0]
    assert "<script>" in text and not {"\x1b", "\u009b"} & set(text)


def test_a_page_that_cannot_be_written(railhead):
    folder = save(railhead, wired(aligned([2])))
    assert "cannot write" in railhead.refusal("fleet", folder, "--html", "missing/page.html")
    assert "may be a report" in railhead.refusal("fleet", "--html", *sorted(folder.iterdir()))


def test_a_divided_rail_is_not_shown_as_clean(railhead):
    page, text = page_of(railhead, save(railhead, wired(rotate(aligned([3, 2]), (4, 0), (4, 1)))))
    assert "CLEAN    gpu[001-003]\n" in text
    assert {(row[0], rail) for row in page.rows for rail, cell in enumerate(row[2:])
            if "divided" in cell} == {("gpu004", 0), ("gpu004", 1), ("gpu005", 0), ("gpu005", 1)}


def test_the_text_names_the_card_to_go_to(railhead):
    reports = wired(rotate(aligned([4]), (0, 0), (0, 1)))
    for index, report in enumerate(reports):
        report["facts"]["functions"][1]["slot"] = "39"
        nics(report)[0].update(rdma="mlx5_3", firmware="28.1.1" if index == 2 else "28.2.2")
    text = railhead.run("fleet", save(railhead, reports)).out
    assert "gpu001 rail 1\n      at mlx5_3, 0000:02:00.0, slot 39\n" in text
    assert "on gpu003 rail 0, mlx5_3, 0000:02:00.0, slot 39\n" in text


def test_many_values_of_one_fact_do_not_flood_the_text(railhead):
    reports = wired(aligned([40], 2))
    for index, report in enumerate(reports):
        report["facts"]["host"]["kernel"] = f"6.{min(index, 20)}"
    del reports[39]["rails"][1]
    text = railhead.run("fleet", save(railhead, reports)).out
    assert text.count("OUTLIER  kernel") == 8
    assert "OUTLIER  rails: 1, usually 2" in text and "OUTLIER  and 12 more" in text


def test_nothing_is_green_beside_a_fault(railhead):
    reports = [accepted(report, None if index == 5 else "peer") for index, report in
               enumerate(wired(rotate(aligned([4, 4]), (1, 2), (2, 3))))]
    nics(reports[6])[0]["traffic_sent"] = 300000
    path = railhead.path("page")
    railhead.run("fleet", save(railhead, reports), "--html", path, "--expect", "gpu[001-009]",
                 "--plan", railhead.file(plan_text(aligned([4, 4]))))
    text = path.read_text()
    assert re.findall(r'(gpu\d+)</th><td><b class="mark (\w+)">([\w ]+)', text) == [
        ("gpu001", "pass", "ready"), ("gpu002", "fail", "miscabled"),
        ("gpu003", "fail", "miscabled"), ("gpu004", "pass", "ready"), ("gpu005", "pass", "ready"),
        ("gpu006", "warn", "degraded"), ("gpu007", "skip", "ready"), ("gpu008", "pass", "ready")]
    assert re.findall(r'href="#g\d" class="(\w+)"', text) == ["bad", "odd"]
    assert '<li class="pass">' not in text and "gpu009" in text and "62 right, 2 wrong" in text
    assert [row[0] for row in Page(path).rows if "loopback" in "".join(row[3:])] == ["gpu006"]
