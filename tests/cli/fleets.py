# SPDX-License-Identifier: GPL-2.0-or-later
"""Made-up clusters: copies of one report, each with its own name and cables."""
import json


def host_name(index):
    return f"gpu{index + 1:03}"


def clone(report, host):
    copy = json.loads(json.dumps(report))
    copy["host"] = copy["facts"]["host"]["name"] = host
    return copy


def clones(report, count, start=0):
    return [clone(report, host_name(index)) for index in range(start, start + count)]


def functions(report, key):
    """The facts of the GPUs or of the NICs in `rails`, in their order."""
    by_address = {function["address"]: function for function in report["facts"]["functions"]}
    return [by_address[address] for address in dict.fromkeys(row[key] for row in report["rails"])
            if address]


def nics(report):
    return [function["nic"] for function in functions(report, "nic")]


def leaf_id(leaf):
    return f"0x0002c903{leaf:08x}"


def cable(report, leaves, port=1):
    """A leaf is a number, or None where it is not known."""
    for nic, leaf in zip(nics(report), leaves):
        if leaf is not None:
            nic.update(switch_id=leaf_id(leaf), switch_name=f"leaf{leaf}", switch_port=str(port))
    return report


def aligned(sizes, rails=8, rails_a_leaf=1):
    """The leaves of each node, for groups of these sizes."""
    return [[group * rails + rail // rails_a_leaf for rail in range(rails)]
            for group, size in enumerate(sizes) for _ in range(size)]


def rotate(wiring, *cables):
    """Each (node, rail) gets the leaf of the next. Two of them make a swap."""
    leaves = [wiring[node][rail] for node, rail in cables]
    for (node, rail), leaf in zip(cables, leaves[1:] + leaves[:1]):
        wiring[node][rail] = leaf
    return wiring


def bare_report(host, rails=0):
    """The least that a node's report can hold, for tests that need hundreds."""
    pairs = [(f"0000:{2 * rail + 1:02x}:00.0", f"0000:{2 * rail + 2:02x}:00.0")
             for rail in range(rails)]
    devices = [device for gpu, nic in pairs for device in (
        {"address": gpu, "kind": "gpu"},
        {"address": nic, "kind": "nic", "nic": {"ports": [{"number": 1, "state": 4}]}})]
    return {"schema": 1, "host": host, "time": "2026-01-05T10:00:00Z", "platform": "pcie-gpu",
            "verdict": "ready", "reason": "", "findings": [],
            "rails": [{"gpu": gpu, "nic": nic} for gpu, nic in pairs],
            "facts": {"host": {}, "modules": {}, "functions": devices}}


def wired(wiring):
    return [cable(bare_report(host_name(index), len(leaves)), leaves, index + 1)
            for index, leaves in enumerate(wiring)]


def save(railhead, reports):
    folder = railhead.path("reports")
    folder.mkdir()
    for index, report in enumerate(reports):
        (folder / f"{index}.json").write_text(json.dumps(report))
    return folder


def compare(railhead, *paths, **how):
    """The JSON of a run, whose exit status must agree with it."""
    result = railhead.run("fleet", "--json", *paths, **how)
    assert result.status != 2, result.err
    fleet = json.loads(result.out)
    assert result.status == (fleet["verdict"] == "not-ready")
    return fleet


def fleet_of(railhead, reports):
    return compare(railhead, save(railhead, reports))


def hosts(fleet):
    return [node["host"] for node in fleet["nodes"]]


def notes(fleet, words):
    return [note for note in fleet["notes"] if words in note]


def crossed(fleet):
    return {(row["host"], row["rail"]) for row in fleet["miscabled"]}


def named(*cables):
    return {(host_name(node), rail) for node, rail in cables}


def causes(fleet):
    return {cause["check"]: cause["hostlist"] for cause in fleet["causes"]}


def standings(fleet):
    return [node["standing"] for node in fleet["nodes"]]


def with_fault(report, check, rail=None, status="fail"):
    subject = "node" if rail is None else report["rails"][rail]["nic"]
    report["findings"].append({"check": check, "status": status, "subject": subject,
                               "message": f"{subject} is bad", "advice": "Check the cable."})
    report.update(verdict="not-ready" if status == "fail" else "degraded", reason=f"{check}: bad")
    return report


def without_link(report, rail):
    nic = nics(report)[rail]
    nic["ports"][0]["state"] = 1
    for fact in ("switch_id", "switch_name", "switch_port"):
        nic.pop(fact, None)
    return with_fault(report, "port.state", rail)


def accepted(report, peer="elsewhere", mbps=390000):
    """As `accept` writes it; with no peer, in loopback."""
    report["facts"]["host"].update(acceptance=True, traffic_peer=peer)
    for nic in nics(report):
        nic.update(traffic_sent=mbps, link_type="ethernet")
    return report


def plan_rows(wiring):
    """(host, rail, switch, port) of what wired() makes."""
    return [(host_name(index), rail, f"leaf{leaf}", index + 1)
            for index, leaves in enumerate(wiring) for rail, leaf in enumerate(leaves)]


def plan_text(wiring):
    return "host,rail,switch,port\n" + "".join(
        ",".join(map(str, row)) + "\n" for row in plan_rows(wiring))
