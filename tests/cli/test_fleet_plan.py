# SPDX-License-Identifier: GPL-2.0-or-later
"""Cables against a plan, the forms that a plan takes, and the as-built sheet."""
import csv

import pytest

from .fleets import (aligned, compare, crossed, named, nics, notes, plan_rows, plan_text, rotate,
                     save, standings, wired, without_link)

PLANNED = aligned([3], 4)
HEADER = "host,rail,switch,port\n"


def cluster(wiring=PLANNED):
    reports = wired(wiring)
    for report in reports:
        for rail, nic in enumerate(nics(report)):
            nic.update(rdma=f"mlx5_{rail}", netdev=f"ens{rail}np0")
    return reports


def against(railhead, reports, plan, *options):
    return compare(railhead, save(railhead, reports), "--plan", railhead.file(plan), *options)


def counts(fleet):
    return [fleet["plan"][key] for key in ("right", "wrong", "not_seen", "no_report")]


def test_a_mistake_on_every_node_is_found(railhead):
    fleet = against(railhead, cluster([[0, 1, 3, 2]] * 3), plan_text(PLANNED))
    assert crossed(fleet) == named(*((node, rail) for node in range(3) for rail in (2, 3)))
    assert (counts(fleet), standings(fleet)) == ([6, 6, 0, 0], ["miscabled"] * 3)
    assert fleet["miscabled"][0].items() >= {
        "planned": {"line": 4, "switch": "leaf2", "port": "1"},
        "message": "gpu001 rail 2 is on leaf3 port 1, the plan has it on leaf2 port 1; "
                   "swap it with gpu001 rail 3"}.items()


def test_the_plan_outweighs_the_majority(railhead):
    fleet = against(railhead, cluster([[1, 0, 2, 3]] * 2 + PLANNED[:1]), plan_text(PLANNED))
    assert (standings(fleet), fleet["notes"]) == (["miscabled", "miscabled", "ready"], [])


def test_wrong_ports_and_switches_that_no_report_names(railhead):
    reports = cluster()
    nics(reports[0])[1]["switch_port"], nics(reports[1])[1]["switch_port"] = "2", "1"
    fleet = against(railhead, reports, plan_text(PLANNED).replace("leaf3,3", "leaf9,3"))
    assert [row["message"].split("; ")[1] for row in fleet["miscabled"]] == [
        "swap it with gpu002 rail 1", "swap it with gpu001 rail 1", "move it to leaf9 port 3"]


def sheet(header, row, separator=","):
    return separator.join(header.split(",")) + "\n" + "".join(
        separator.join(row.split(",")).format(host=host, rail=rail, leaf=leaf, port=port,
                                              hca=rail + 1, pci=f"0000:{2 * rail + 2:02x}:00.0",
                                              guid=f"0002:C903:0000:000{rail}") + "\n"
        for host, rail, leaf, port in plan_rows(PLANNED))


OURS = ("host,rail,switch,port", "{host},{rail},{leaf},{port}")
FORMS = {
    "semicolons": sheet(*OURS, ";"),
    "tabs": sheet(*OURS, "\t"),
    "title and gaps": 'sep=,\n"Hall 2; host, rail",,,\n\n'
                      + sheet(*OURS).replace("\ngpu002", "\n,,,\n\n# rack\ngpu002"),
    "upper case": sheet(*OURS).upper(),
    "windows": sheet(*OURS).replace("\n", "\r\n").encode("utf-16"),
    "joined": sheet(*OURS) * 2 + "Total,24,,\n",
    "exponents": sheet(OURS[0], "{host},{rail}E+00,{leaf},{port}.00E+00"),
    "full names": sheet(OURS[0], "{host}.example.com, rail {rail} ,{leaf}.Example.com,swp0{port}"),
    "other order": sheet("Note,Switch,Port,Host,Rail", '"a\nb",{leaf},{port}.0,{host},{rail}'),
    "ids": sheet("switch,port,host,port", "{guid},{port},{host},{pci}"),
    "validation tool": sheet("A-Node,A-Port,Z-Node,Z-Port,Protocol",
                             "{host},ens{rail}np0,{leaf},{port},eth"),
    "its workbook": sheet("Rack,U,Name,HCA/Port,Rack,U,Name,Port",
                          "r1,5,{host},{hca},r2,9,{leaf},{port}"),
    "host second": sheet("Label,Device A,Termination A,Device B,Termination B",
                         "c7,{leaf},{port},{host},mlx5_{rail}")
    + "c8,leaf0,49,spine0,1\nc9,gpu001,eno1,mgmt1,5\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_plan_as_spreadsheets_save_it(railhead, form):
    fleet = against(railhead, cluster(rotate(aligned([3], 4), (0, 1), (0, 2))), FORMS[form])
    assert (counts(fleet), crossed(fleet)) == ([10, 2, 0, 0], named((0, 1), (0, 2)))


def test_names_as_hosts_and_switches_give_them(railhead):
    reports = cluster()
    for report in reports:
        report["host"] += ".example.com"
        for nic in nics(report):
            nic.update(switch_name=f"MF0;{nic['switch_name']}:MQM9700/U1",
                       switch_port="Ethernet" + nic["switch_port"])
    assert counts(against(railhead, reports, plan_text(PLANNED))) == [12, 0, 0, 0]


@pytest.mark.parametrize("plan, words", (
    ("a,b,c,d\n1,2,3,4\n", "has no header"),
    (HEADER, "no cable"),
    (b"PK\3\4\0\0", "save the sheet as CSV"),
    (HEADER + '\ngpu001,0,"leaf\n0",1\ngpu001,1,,1\n', "line 5: column 3 is empty"),
    (HEADER + "gpu001;0;leaf0;1\n", "line 2"),
    (HEADER + "gpu001,0,leaf0\n", "line 2 has only 3 cells"),
    (HEADER + 'gpu001,0,leaf0,"1\ngpu001,1,leaf1,1\n', "line 2: a quotation mark"),
    (HEADER + "gpu001,two,leaf2,1\n", 'line 2: "two" is no rail'),
    (HEADER + "gpu001,0,leaf0,1\ngpu001,0,leaf1,1\n", "line 3: gpu001 rail 0 has another cable"),
    (sheet(OURS[0], "{host},{hca},{leaf},{port}"), "line 5: gpu001 has no rail 4"),
    (sheet("node,port,node,port", OURS[1]), "line 2: port 0 of gpu001 could be counted"),
    (sheet("node,port,node,port", "{host},p{rail},{leaf},1"), "no port of the plan is a rail"),
    (sheet(*OURS).replace("gpu", "dgx"), "no host of the plan has a report"),
    (sheet(*OURS).replace("leaf", "sw"), "no switch of the plan is in a report"),
), ids=lambda value: value if isinstance(value, str) and "\n" not in value else "")
def test_a_plan_that_cannot_be_used_is_refused(railhead, plan, words):
    assert words in railhead.refusal("fleet", save(railhead, cluster()), "--plan",
                                     railhead.file(plan))


def test_what_was_not_seen_is_neither_right_nor_wrong(railhead):
    reports = cluster([[0, 1, 2, 3], [0, None, 2, 3], [0, 1, 2, 3]])
    nics(reports[0])[0]["switch_port"] = "1/1"
    for report in reports:
        del nics(report)[3]["switch_name"]
    folder, plan = save(railhead, reports), railhead.file(plan_text(aligned([4], 4)))
    fleet = compare(railhead, folder, "--plan", plan)
    assert (fleet["verdict"], counts(fleet)) == ("degraded", [7, 0, 5, 4])
    assert [(row["host"], row["rail"]) for row in fleet["not_seen"]][:3] == [
        ("gpu001", 0), ("gpu001", 3), ("gpu002", 1)]
    result = railhead.run("fleet", folder, "--plan", plan, "--strict")
    assert result.status == 1 and "CLEAN" not in result.out
    for words in ("16 cables planned: 7 right, 0 wrong, 5 not seen, 4 on a node with no report",
                  "line 7: gpu002 rail 1, planned on leaf1 port 2", "with no report: gpu004"):
        assert words in result.out


def test_a_misspelt_port_does_not_leave_its_rail_unchecked_in_silence(railhead):
    fleet = against(railhead, cluster(), FORMS["validation tool"].replace("ens2np0", "ens2", 1))
    assert (fleet["verdict"], counts(fleet)) == ("degraded", [11, 0, 1, 0])
    assert fleet["not_seen"][0]["planned"]["line"] == 4


def test_nodes_outside_the_plan_are_still_compared(railhead):
    reports = cluster(rotate(aligned([4], 4), (3, 0), (3, 1)))
    fleet = against(railhead, reports, plan_text(PLANNED))
    assert crossed(fleet) == named((3, 0), (3, 1))
    assert notes(fleet, "not in the plan")[0].startswith("gpu004: ")


def test_the_plan_names_a_dead_leaf(railhead):
    fleet = against(railhead, [without_link(report, 2) for report in cluster()], plan_text(PLANNED))
    cause, = fleet["causes"]
    assert "Look first at the leaf switch leaf2" in cause["advice"]


def test_the_as_built_sheet_is_its_own_plan_and_holds_no_formula(railhead):
    reports = cluster([[0, 1, 2, 3], [3, 1, 0, 2], [4, 4, None, 5]])
    for report in reports:
        for nic in nics(report):
            names = {"leaf0": '=SUM(1,"2")', "leaf1": "unnamed", "leaf2": "unnamed", "leaf3": "'a"}
            if "switch_name" in nic:
                nic["switch_name"] = names.get(nic["switch_name"], nic["switch_name"])
    del nics(reports[2])[3]["switch_port"]
    folder, path = save(railhead, reports), railhead.path("sheet")
    railhead.run("fleet", folder, "--as-built", path)
    rows = list(csv.reader(path.read_text().splitlines()))
    assert rows[:3] == [["host", "rail", "switch", "port"], ["gpu001", "0", '\'=SUM(1,"2")', "1"],
                        ["gpu001", "1", "0x0002c90300000001", "1"]]
    fleet = compare(railhead, folder, "--plan", path)
    assert (fleet["verdict"], counts(fleet)) == ("ready", [11, 0, 0, 0])
    assert "replace the plan" in railhead.refusal("fleet", folder, "--plan", path, "--as-built",
                                                  path)


def test_no_sheet_is_written_without_switches(railhead):
    assert "no report names a switch" in railhead.refusal(
        "fleet", save(railhead, wired([[None] * 2])), "--as-built", "sheet.csv")


def test_no_part_of_an_as_built_cell_is_a_formula_where_semicolons_divide(railhead):
    reports = cluster([[0, 1, 2]])
    for nic, name in zip(nics(reports[0]), ("MF0;=1+1", '"=2+2"', "a;'b|c")):
        nic["switch_name"] = name
    folder, path = save(railhead, reports), railhead.path("sheet")
    railhead.run("fleet", folder, "--as-built", path)
    assert [row[2] for row in csv.reader(path.read_text().splitlines()[1:])] == [
        "MF0;'=1+1", "'\"=2+2\"", "a;''b|c"]
    assert counts(compare(railhead, folder, "--plan", path)) == [3, 0, 0, 0]


def test_a_majority_that_the_plan_refutes_moves_no_cable_outside_the_plan(railhead):
    right = [[5, 2, 7, 0] for _ in range(8)]
    wiring = [[2, 5, 7, 0] for _ in range(7)] + right[:1]
    fleet = compare(railhead, save(railhead, wired(wiring)), "--plan",
                    railhead.file(plan_text(right[:7])))
    assert crossed(fleet) == named(*((node, rail) for node in range(7) for rail in (0, 1)))


@pytest.mark.parametrize("header, row", (
    ("host,rail,interface,switch,port", "{0},{1},eth{1},{2},{3}"),
    ("host,port,rail,switch,port", "{0},1,{1},{2},{3}"),
    ("interface,host,rail,port,switch", "eth{1},{0},{1},{3},{2}"),
    ("switch,port,host,rail,interface", "{2},{3},{0},{1},eth{1}"),
    ("host,interface,port,switch,port", "{0},ens{1}np0,1,{2},{3}"),
    ("|host|rail|switch|port|\n|:--|--:|---|---|", "|{0}|{1}|{2}|{3}|"),
    (",host,rail,switch,port\n,Total,12,,", ",{0},{1},{2},{3}")))
def test_spare_columns_and_rows_are_not_taken_for_cables(railhead, header, row):
    plan = "\n".join([header] + [row.format(*cells) for cells in plan_rows(PLANNED)])
    assert counts(against(railhead, cluster(), plan)) == [12, 0, 0, 0]


def test_outputs_replace_neither_the_policy_nor_each_other(railhead):
    folder, policy = save(railhead, wired([[None] * 2])), railhead.file("checks = { };")
    assert "replace the policy" in railhead.refusal("fleet", folder, "--policy", policy,
                                                    "--html", policy)
    assert policy.read_text() == "checks = { };"
    assert "of their own" in railhead.refusal("fleet", folder, "--html", "out", "--as-built", "out")
