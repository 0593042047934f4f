# SPDX-License-Identifier: GPL-2.0-or-later
"""Rail alignment: the groups that are inferred, the cables that are named, and those not."""
import random

import pytest

from machines import shapes

from .fleets import (aligned, cable, clone, clones, crossed, fleet_of, functions, host_name,
                     leaf_id, named, nics, notes, rotate, wired)


def name_of(row):
    return row and (row["host"], row["rail"])


def swaps(fleet):
    return {frozenset((name_of(row), name_of(row["swap_with"]))) for row in fleet["miscabled"]}


def hostlists(fleet):
    return [group["hostlist"] for group in fleet["groups"]]


def test_groups_are_inferred(railhead):
    fleet = fleet_of(railhead, wired(aligned([16, 16, 2])))
    assert hostlists(fleet) == ["gpu[001-016]", "gpu[017-032]", "gpu[033-034]"]
    assert fleet["groups"][1]["leaves"] == [leaf_id(leaf) for leaf in range(8, 16)]
    assert (fleet["verdict"], fleet["miscabled"], fleet["notes"]) == ("ready", [], [])


def test_a_crossed_cable_is_told_in_full(railhead):
    reports = wired(rotate(aligned([20]), (16, 3), (16, 5)))
    fleet = fleet_of(railhead, reports)
    assert fleet["verdict"] == "not-ready"
    assert fleet["miscabled"][0].items() >= {
        "host": "gpu017", "rail": 3, "subject": reports[16]["rails"][3]["nic"],
        "switch": leaf_id(5), "switch_name": "leaf5", "switch_port": "17", "usual": leaf_id(3),
        "usual_name": "leaf3", "swap_with": {"host": "gpu017", "rail": 5},
        "message": "gpu017 rail 3 is on leaf5 port 17, its group's is on leaf3; "
                   "swap it with gpu017 rail 5"}.items()


@pytest.mark.parametrize("size", (3, 16))
@pytest.mark.parametrize("rails, rails_a_leaf", ((8, 1), (8, 2), (8, 4), (4, 1), (2, 1)))
@pytest.mark.parametrize("other_node", ("itself", "of its group", "of another group"))
def test_a_swap(railhead, size, rails, rails_a_leaf, other_node):
    other = {"itself": 1, "of its group": 2, "of another group": size + 1}[other_node]
    cables = (1, 0), (other, rails - 1)
    fleet = fleet_of(railhead, wired(rotate(aligned([size, size], rails, rails_a_leaf), *cables)))
    assert swaps(fleet) == {frozenset(named(*cables))}
    assert fleet["notes"] == []


@pytest.mark.parametrize("rails, rail", ((8, 3), (2, 0), (2, 1)))
def test_one_rail_swapped_between_groups(railhead, rails, rail):
    cables = (2, rail), (12, rail)
    fleet = fleet_of(railhead, wired(rotate(aligned([8, 8], rails), *cables)))
    assert swaps(fleet) == {frozenset(named(*cables))}


def test_a_cycle_names_the_port_that_each_cable_takes(railhead):
    fleet = fleet_of(railhead, wired(rotate(aligned([8]), (0, 1), (3, 2), (5, 6))))
    assert {name_of(row): name_of(row["takes_port_of"]) for row in fleet["miscabled"]} == {
        ("gpu001", 1): ("gpu006", 6), ("gpu004", 2): ("gpu001", 1), ("gpu006", 6): ("gpu004", 2)}
    assert [row["swap_with"] for row in fleet["miscabled"]] == [None] * 3
    assert "to leaf1 port 6, which gpu006 rail 6 must leave" in fleet["miscabled"][0]["message"]


@pytest.mark.parametrize("leaf", (5, 11, 99))
def test_one_cable_on_a_wrong_switch(railhead, leaf):
    wiring = aligned([8, 8])
    wiring[4][3] = leaf
    row, = fleet_of(railhead, wired(wiring))["miscabled"]
    assert (name_of(row), row["swap_with"]) == (("gpu005", 3), None)
    assert "free port of leaf3" in row["message"]


def test_a_live_cable_that_ends_at_no_switch(railhead):
    reports = wired(aligned([8]))
    for report in reports[:2]:
        nics(report)[2]["switch_id"] = None
    nics(reports[1])[2]["ports"][0]["state"] = 1
    row, = fleet_of(railhead, reports)["miscabled"]
    assert (name_of(row), row["switch"]) == (("gpu001", 2), None)


def test_a_mistake_repeated_through_a_rack_is_no_group_of_its_own(railhead):
    wiring = aligned([32, 32])
    for node in range(8):
        rotate(wiring, (node, 2), (node, 3))
        rotate(wiring, (node + 16, 7), (node + 40, 7))
    fleet = fleet_of(railhead, wired(wiring))
    assert len(fleet["miscabled"]) == 32
    assert all(row["swap_with"] for row in fleet["miscabled"])


@pytest.mark.parametrize("wiring", (
    [[0, 1, 2, 3]] * 16 + [[0, 1, 4, 5]] * 16,
    [[0, 1, 2, 3]] * 30 + [[0, 1, 4, 5]] * 2,
    [[0, 1]] * 16 + [[0, 2]] * 8,
    [[0, 2]] * 16 + [[0, 3]] * 8 + [[1, 3]] * 8 + [[1, 4]] * 16,
    aligned([8], 8) + aligned([8], 4) + [[5]] * 4,
    [[0], [0], [0], [1], [2]],
))
def test_leaves_that_serve_several_groups(railhead, wiring):
    fleet = fleet_of(railhead, wired(wiring))
    assert (fleet["miscabled"], notes(fleet, "rail-aligned"), notes(fleet, "leaf")) == ([], [], [])
    assert notes(fleet, "cabling") == []


def test_two_nodes_that_disagree_are_told_without_blame(railhead):
    fleet = fleet_of(railhead, wired(rotate(aligned([2]), (1, 3), (1, 4))))
    assert (fleet["verdict"], fleet["miscabled"]) == ("degraded", [])
    assert notes(fleet, "Rail 3")[0].endswith("leaf3 on gpu001; leaf4 on gpu002")


def test_what_could_not_be_checked_is_said(railhead):
    wiring = aligned([6, 1])
    wiring[0], wiring[1][2] = [None] * 8, None
    fleet = fleet_of(railhead, wired(wiring))
    assert fleet["verdict"] == "ready"
    assert [notes(fleet, words)[0].split(":")[0]
            for words in ("name no switch", "partly", "no other node")] == [
                "gpu001", "gpu002", "gpu007"]


def test_an_ethernet_half_without_lldp_does_not_hide_a_swap(railhead):
    wiring = [leaves[:4] + [None] * 4 for leaves in rotate(aligned([8]), (2, 0), (2, 1))]
    assert crossed(fleet_of(railhead, wired(wiring))) == named((2, 0), (2, 1))


def test_switches_that_share_a_name_are_told_by_their_ids(railhead):
    reports = wired(rotate(aligned([4]), (0, 0), (0, 1)))
    for nic in (nic for report in reports for nic in nics(report)):
        nic["switch_name"] = "Quantum Mellanox Technologies"
    assert f"is on {leaf_id(0)};" in fleet_of(railhead, reports)["miscabled"][0]["message"]


def test_top_of_rack_gets_one_note(railhead):
    fleet = fleet_of(railhead, wired([[node // 4] * 8 for node in range(33)]))
    assert (fleet["verdict"], len(fleet["notes"])) == ("ready", 1)
    assert notes(fleet, "top-of-rack")[0].startswith("gpu[001-033]: ")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("nodes, rails, leaves", (
    (16, 8, 8), (64, 8, 8), (128, 8, 32), (64, 8, 2), (64, 4, 16), (128, 2, 8)))
def test_a_random_fabric_gets_one_note(railhead, seed, nodes, rails, leaves):
    ends = [end % leaves for end in range(nodes * rails)]
    random.Random(seed).shuffle(ends)
    fleet = fleet_of(railhead, wired([ends[node::nodes] for node in range(nodes)]))
    assert (fleet["verdict"], len(fleet["notes"])) == ("ready", 1)
    assert notes(fleet, "not rail-aligned")


def test_an_aligned_part_is_judged_beside_parts_that_are_not(railhead):
    rng = random.Random(1)
    wiring = (rotate(aligned([8]), (1, 1), (2, 2)) + [[50 + node // 4] * 8 for node in range(32)]
              + [rng.sample(range(100, 108), 8) for _ in range(32)])
    fleet = fleet_of(railhead, wired(wiring))
    assert (crossed(fleet), len(fleet["notes"])) == (named((1, 1), (2, 2)), 2)


@pytest.mark.parametrize("seed", range(40))
def test_exactly_the_moved_cables_are_named_and_the_advice_mends_them(railhead, seed):
    rng = random.Random(seed)
    rails, rails_a_leaf = rng.choice(((8, 1), (8, 2), (16, 1), (4, 1)))
    sizes = [rng.randint(10, 24) for _ in range(rng.randint(1, 4))]
    right, wiring = (aligned(sizes, rails, rails_a_leaf) for _ in range(2))
    nodes = rng.sample(range(len(wiring)), len(wiring))
    for _ in range(len(sizes)):
        rotate(wiring, *((nodes.pop(), rng.randrange(rails)) for _ in range(rng.randint(2, 3))))
    for node in nodes[::3]:
        for rail in rng.sample(range(rails), rails // 2):
            wiring[node][rail] = right[node][rail] = None
    fleet = fleet_of(railhead, wired(wiring))
    places = {(host_name(node), rail): (wiring[node][rail], right[node][rail])
              for node in range(len(wiring)) for rail in range(rails)}
    assert crossed(fleet) == {name for name, (found, wanted) in places.items() if found != wanted}
    assert len(fleet["groups"]) == len(sizes)
    takes = {name_of(row): name_of(row["takes_port_of"]) for row in fleet["miscabled"]}
    assert set(takes.values()) == set(takes)
    assert all(places[giver][0] == places[taker][1] for taker, giver in takes.items())


@pytest.mark.parametrize("shape", (shapes.hgx_h200, shapes.dgx_a100, shapes.gb300,
                                   shapes.dual_port_rails))
@pytest.mark.parametrize("lost", ("gpu", "nic", "both"))
def test_a_missing_device_shifts_no_rail(railhead, shape, lost):
    whole = railhead.check(shape()).json
    addresses = [function["address"] for function in functions(whole, "nic")]
    machine = shape()
    gpu = machine.gpus[0]
    rail = next(rail for rail in machine.rails if rail.address == addresses[0])
    for device in {"gpu": [gpu], "nic": rail.card, "both": [gpu, *rail.card]}[lost]:
        device.unplug()
    broken = clone(railhead.check(machine).json, "gpu009")
    last = len(addresses) - 1
    leaves = dict(zip(addresses, [*range(last), 99]))
    cable(broken, [leaves[function["address"]] for function in functions(broken, "nic")])
    fleet = fleet_of(railhead, [cable(node, range(last + 1)) for node in clones(whole, 4)]
                     + [broken])
    assert crossed(fleet) == {("gpu009", last)}
    assert {row["fact"] for row in fleet["outliers"]} <= {"gpus", "rails"}


def test_addresses_may_differ_between_nodes(railhead):
    reports = []
    for index in range(5):
        machine = shapes.hgx_h200(seed=index + 1)
        leaves = {rail.address: machine.gpus.index(machine.gpus_near(rail)[0])
                  for rail in machine.rails}
        if index < 2:
            (machine.gpus, machine.rails)[index][2].unplug()
        report = clone(railhead.check(machine).json, host_name(index))
        reports.append(cable(report, [leaves[row["nic"]] for row in report["rails"]]))
    fleet = fleet_of(railhead, reports)
    assert (fleet["miscabled"], fleet["notes"], hostlists(fleet)) == ([], [], ["gpu[001-005]"])
    assert [(row["host"], row["fact"]) for row in fleet["outliers"]] == [
        ("gpu001", "gpus"), ("gpu002", "rails")]


@pytest.mark.parametrize("sizes, rails, backwards", (
    ([3], 8, [1]), ([3], 4, [1]), ([8], 8, [0, 3, 4]), ([16, 16], 8, range(6)),
    ([32, 3], 8, [34])))
def test_nodes_cabled_in_reverse_are_no_other_design(railhead, sizes, rails, backwards):
    wiring = aligned(sizes, rails)
    for node in backwards:
        wiring[node].reverse()
    assert swaps(fleet_of(railhead, wired(wiring))) == {
        frozenset(named((node, rail), (node, rails - 1 - rail)))
        for node in backwards for rail in range(rails)}


@pytest.mark.parametrize("rails, pairs", ((4, 1), (8, 2)))
def test_swaps_in_a_group_of_two_are_no_other_design(railhead, rails, pairs):
    wiring = aligned([2], rails)
    for pair in range(pairs):
        rotate(wiring, (1, 2 * pair), (1, 2 * pair + 1))
    fleet = fleet_of(railhead, wired(wiring))
    assert fleet["reason"] == f"2 nodes: 2 ready; {2 * pairs} divided rails"


def test_three_nodes_spread_over_two_switches_get_one_note(railhead):
    fleet = fleet_of(railhead, wired([[0, 0, 0, 0, 1, 1, 1, 1], [0, 1, 0, 1, 0, 1, 0, 1],
                                      [0, 0, 1, 1, 0, 0, 1, 1]]))
    assert (fleet["verdict"], len(notes(fleet, "not rail-aligned"))) == ("ready", 1)


@pytest.mark.parametrize("wiring, groups", (
    ([[0, 1, 2, 3]] * 6 + [[8, 9, 2, 3]] * 2 + [[4, 5, 6, 7]] * 4,
     "group 1 on gpu[001-006]; group 2 on gpu[007-008]"),
    ([[0, 1, 2, 3]] * 4 + [[0, 1, 2, 7]] * 4 + [[4, 5, 6, 3]] * 4 + [[4, 5, 6, 7]] * 4,
     "group 1 on gpu[001-004]; group 2 on gpu[005-008]; group 3 on gpu[009-012]; "
     "group 4 on gpu[013-016]")))
def test_a_repeated_mistake_that_passes_for_a_design_gets_a_note(railhead, wiring, groups):
    note, = fleet_of(railhead, wired(wiring))["notes"]
    assert note.endswith("with your plan; " + groups)


def test_a_bond_member_without_carrier_is_no_crossed_cable(railhead):
    reports = wired(aligned([4]))
    nics(reports[0])[2].update(switch_id=None, bond="bond0", carrier=False)
    assert fleet_of(railhead, reports)["miscabled"] == []


@pytest.mark.parametrize("facts", ([None] * 8, range(8)))
def test_the_switches_that_the_rows_of_rails_state_count(railhead, facts):
    reports = wired([facts] * 4)
    for report, leaves in zip(reports, rotate(aligned([4]), (1, 2), (3, 5))):
        for row, leaf in zip(report["rails"], leaves):
            row.update(switch=leaf_id(leaf), switch_name=f"leaf{leaf}", switch_port="9")
    fleet = fleet_of(railhead, reports)
    assert crossed(fleet) == named((1, 2), (3, 5))
    assert "is on leaf5 port 9," in fleet["miscabled"][0]["message"]


@pytest.mark.parametrize("wrong", (10, 15))
def test_a_mistake_on_most_nodes_moves_no_right_cable(railhead, wrong):
    wiring = aligned([16])
    for node in range(wrong):
        rotate(wiring, (node, 2), (node, 3))
    fleet = fleet_of(railhead, wired(wiring))
    assert (fleet["verdict"], fleet["miscabled"]) == ("degraded", [])
    assert f"{wrong} of its nodes are wired one way and {16 - wrong} otherwise" in \
        notes(fleet, "Rail 2")[0]


@pytest.mark.parametrize("wrong, is_sure", ((4, True), (5, False)))
def test_where_names_tell_nothing_a_majority_needs_three_to_one(railhead, wrong, is_sure):
    wiring = [[5, 2, 7, 0, 3, 6, 1, 4] for _ in range(16)]
    for node in range(wrong):
        rotate(wiring, (node, 2), (node, 3))
    fleet = fleet_of(railhead, wired(wiring))
    assert len(fleet["miscabled"]) == (8 if is_sure else 0)
    assert len(notes(fleet, "one way")) == (0 if is_sure else 2)


@pytest.mark.parametrize("wiring", (
    [[1, 0, 1, 0, 0, 1, 0, 1], [1, 0, 1, 0, 0, 1, 0, 1], [0, 0, 1, 0, 1, 0, 1, 0]],
    [[2, 3, 0, 1, 2, 3, 1, 0], [2, 1, 3, 0, 2, 3, 1, 1], [2, 3, 2, 0, 0, 3, 1, 0]],
    [[1, 0, 2, 3], [1, 0, 2, 3], [3, 0, 2, 1]],
    [[1, 3, 3, 2], [1, 2, 1, 1], [1, 3, 1, 2]]))
def test_three_random_nodes_that_agree_by_chance_raise_no_alarm(railhead, wiring):
    assert fleet_of(railhead, wired(wiring))["verdict"] == "ready"


@pytest.mark.parametrize("wiring", ("0011 0011 0111", "0011 0111 1011", "0011 1010 0011",
                                    "01 01 10", "00 01 11", "12 13 32", "6232 3212 4077"))
def test_three_nodes_with_few_cables_are_too_few_to_be_sure(railhead, wiring):
    fleet = fleet_of(railhead, wired([list(map(int, node)) for node in wiring.split()]))
    assert fleet["verdict"] == "ready" and notes(fleet, "not rail-aligned")


@pytest.mark.parametrize("rails, rails_a_leaf", ((8, 1), (8, 4), (4, 1)))
def test_a_swap_among_three_nodes_with_enough_cables(railhead, rails, rails_a_leaf):
    cables = (1, 0), (1, rails - 1)
    fleet = fleet_of(railhead, wired(rotate(aligned([3], rails, rails_a_leaf), *cables)))
    assert crossed(fleet) == named(*cables)
