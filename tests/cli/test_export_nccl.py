# SPDX-License-Identifier: GPL-2.0-or-later
"""`export nccl-env`, as a job's shell sees it."""
import json
import subprocess

import pytest

from machines import model, shapes, tools

ROCE = "roce = { };"


def evaluate(railhead, source, policy=None):
    """The variables that a child of a real shell gets, and the notes."""
    result = railhead.run("export", "nccl-env", *railhead.options(source, policy))
    assert result.status == 0, result.err
    shell = subprocess.run(["sh", "-ec", 'eval "$1"; env', "sh", result.out], env={}, text=True,
                           cwd=railhead.scratch, capture_output=True, check=True)
    variables = dict(line.split("=", 1) for line in shell.stdout.splitlines())
    return {name: value for name, value in variables.items() if "NCCL" in name}, result.err


def hca(rails):
    return "=" + ",".join(f"{rail.rdma}:1" for rail in rails)


def make_ipv6(rail):
    for index in (2 + rail.gid_hole, 3 + rail.gid_hole):
        rail.files[f"infiniband/{rail.rdma}/ports/1/gids/{index}"] = (
            f"fd00:0000:0000:{rail.index:04x}:0000:0000:0000:0017")


@pytest.mark.parametrize("shape", shapes.BARE_METAL + shapes.GUESTS)
def test_each_rail_once_in_gpu_order_and_nothing_else(railhead, shape):
    machine = shape(seed=3)
    by_address = {rail.address: rail for rail in machine.rails}
    in_order = dict.fromkeys(by_address[rail] for _, rail in sorted(machine.pairs))
    assert evaluate(railhead, machine) == ({"NCCL_IB_HCA": hca(in_order)}, "")


@pytest.mark.parametrize("policy, tos", [
    (ROCE, "106"),
    ("roce = { dscp = 40; priority = 5; };", "162"),
    ('roce = { classes = ( { dscp = 26; priority = 3; use = [ "rdma_cm" ]; },'
     '                     { dscp = 34; priority = 4; use = [ "nccl" ]; } ); };', "138"),
])
def test_traffic_class_is_that_of_nccl_in_the_policy(railhead, small, policy, tos):
    assert evaluate(railhead, small, policy)[0]["NCCL_IB_TC"] == tos


def test_infiniband_gets_no_traffic_class(railhead):
    assert set(evaluate(railhead, shapes.gh200(), ROCE)[0]) == {"NCCL_IB_HCA"}


@pytest.mark.parametrize("spoil, reason", [
    (lambda rail: rail.ports[0].down(), "not active"),
    (lambda rail: rail.boot_as("infiniband"), "link type"),
    (lambda rail: setattr(rail, "dead", True), "no working RDMA device"),
    (lambda rail: setattr(rail, "driver", None), "no working RDMA device"),
    (lambda rail: setattr(rail, "ip", None), "GID"),
    (lambda rail: setattr(rail, "rdma", "a,mlx5_9"), "name"),
    (lambda rail: setattr(rail, "rdma", "a\nb"), "name"),
])
def test_rail_that_cannot_carry_traffic_is_left_out_aloud(railhead, spoil, reason):
    machine = shapes.four_gpu_board()
    spoil(machine.rails[1])
    variables, notes = evaluate(railhead, machine)
    assert variables == {"NCCL_IB_HCA": hca(machine.rails[:1] + machine.rails[2:])}
    [note] = [line for line in notes.splitlines() if "left out" in line]
    assert machine.rails[1].address in note and reason in note


def test_slow_rail_stays_and_the_verdict_is_told(railhead):
    machine = shapes.pcie_cards()
    machine.rails[0].train(width=8)
    variables, notes = evaluate(railhead, machine)
    assert variables == {"NCCL_IB_HCA": hca(machine.rails)}
    assert "not ready: pcie.link" in notes


def test_what_an_ordinary_user_cannot_read_raises_no_alarm(railhead, small):
    report = railhead.check(small)
    report.function(shapes.pcie_cards().gpus[0].parent)["acs"] = {"unreadable": "", "errno": 13}
    assert "not ready: pcie.acs" in evaluate(railhead, report)[1]
    report.host["privileged"] = False
    assert evaluate(railhead, report)[1] == ""


def test_empty_list_is_never_printed(railhead, small):
    machine = shapes.pcie_cards()
    for rail in machine.rails:
        rail.ports[0].down()
    assert "no rail" in railhead.refusal("export", "nccl-env", *railhead.options(machine))
    dump = railhead.options(tools.lspci(small, "-vvv"))
    assert "does not name" in railhead.refusal("export", "nccl-env", *dump)


def test_bond_is_listed_once_also_with_a_member_down(railhead):
    machine = shapes.dual_port_rails()
    cards = [rail.card for rail in machine.rails if rail.number == 0]
    for number, card in enumerate(cards):
        model.bond(card, f"bond{number}")
    first = cards[0][0]
    first.files[f"net/{first.netdev}/carrier"] = 0
    assert evaluate(railhead, machine)[0] == {"NCCL_IB_HCA": hca(card[0] for card in cards)}


def test_ports_are_named_and_those_past_nccls_limit_are_told(railhead, machine):
    for rail in machine.rails:
        rail.ports = [type(rail.ports[0])("ethernet", 100) for _ in range(5)]
    machine.rails[0].ports[1].down()
    variables, notes = evaluate(railhead, machine)
    assert variables["NCCL_IB_HCA"].startswith("=mlx5_0:1,mlx5_0:3,")
    assert "first 32 of the 39" in notes


@pytest.mark.parametrize("name", ["a';touch ran;'", "$(touch ran)`touch ran`", 'a"b\\ c*!#'])
def test_name_reaches_the_job_unchanged_and_runs_nothing(railhead, name):
    machine = shapes.pcie_cards()
    machine.rails[0].rdma = name
    assert evaluate(railhead, machine)[0] == {"NCCL_IB_HCA": hca(machine.rails)}
    assert not (railhead.scratch / "ran").exists()


@pytest.mark.parametrize("ipv6, hole, wanted, note", [
    (0, 2, {}, ""),
    (2, 0, {"NCCL_IB_GID_INDEX": "3"}, ""),
    (1, 0, {"NCCL_IB_GID_INDEX": "3"}, ""),
    (2, 2, {"NCCL_IB_ADDR_FAMILY": "AF_INET6"}, ""),
    (1, 2, {}, "no one index"),
])
def test_gid_is_chosen_only_where_nccl_cannot(railhead, ipv6, hole, wanted, note):
    machine = shapes.pcie_cards()
    machine.rails[1].gid_hole = hole
    for rail in machine.rails[:ipv6]:
        make_ipv6(rail)
    variables, notes = evaluate(railhead, machine)
    assert variables == {"NCCL_IB_HCA": hca(machine.rails), **wanted}
    assert note in notes and bool(note) == bool(notes)


def test_json_has_the_same_variables_and_notes(railhead, faulty):
    variables, notes = evaluate(railhead, faulty, ROCE)
    result = json.loads(railhead.text("export", faulty, ROCE, "nccl-env", "--json"))
    assert result["environment"] == variables
    assert [f"railhead: {note}" for note in result["notes"]] == notes.splitlines() != []


@pytest.mark.parametrize("words, hint", [([], "inventory, nccl-env, gres, nfd or prometheus"),
                                         (["gress"], 'did you mean "gres"')])
def test_kind_must_be_a_known_one(railhead, small, words, hint):
    assert hint in railhead.refusal("export", "--root", small, *words)
