# SPDX-License-Identifier: GPL-2.0-or-later
"""What `history` records. Kills and disks that fail are in tests/integration."""
import json
import shutil

import pytest

from machines import UNREADABLE, shapes

from .recorded_node import DMI, RecordedNode, cabled
from .slurm_node import SlurmNode


@pytest.fixture
def node(railhead):
    node = RecordedNode(railhead)
    node.check()
    return node


def stamps(node):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns)
            for path in node.state_dir.glob("history*")}


def test_faults_are_told_as_they_come_and_go_over_reboots(railhead, node):
    rail = node.machine.rails[1]
    for width in (8, 8, None, 8):
        rail.train(width=width)
        node.check()
    node.reboot()
    node.check()
    assert [event.get("verdict", event["kind"]) for event in node.events()] == [
        "start", "ready", "not-ready", "ready", "not-ready", "boot"]
    text = " ".join(railhead.output("history", "--state-dir", node.state_dir).split())
    assert text.index("boot") < text.index("NOT READY pcie.link") < text.index("No longer found")
    assert f"pcie.link on rail 1 ({rail.rdma}, {rail.address}" in text and "found 2 times" in text


def test_second_fault_under_the_same_verdict_is_news(node):
    node.machine.rails[0].train(width=8)
    node.check()
    node.machine.rails[1].ports[0].down()
    node.check()
    assert [(fault["check"], fault["subject"]) for fault in node.events()[-1]["began"]] == [
        ("port.state", node.machine.rails[1].address)]


def test_nothing_is_written_without_news(node):
    before = stamps(node)
    node.machine.rails[0].aer["correctable"] += 1
    node.check()
    node.machine.rails[0].files["vpd"] = UNREADABLE
    node.machine.files[f"{DMI}/bios_version"] = None
    node.check()
    node.machine.rails[0].train(width=8)
    node.check("--only", "pcie.link")
    assert stamps(node) == before
    (node.state_dir / "history-head.json").unlink()
    node.machine.rails[0].train()
    node.check()
    assert stamps(node)["history.json"] == before["history.json"]


def test_versions_are_told_with_both_values(node):
    node.reboot()
    node.machine.kernel = "6.11.0"
    node.machine.files.update({
        f"{DMI}/bios_version": "2.5.1", "sys/module/nvidia/version": "580.65.06",
        "proc/driver/nvidia/version": "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.65.06"})
    for rail in node.machine.rails:
        rail.firmware = "28.43.1014"
    node.check()
    assert {(event["subject"], *change.values())
            for event in node.events("change") for change in event["changes"]} == {
        ("node", "kernel", "6.8.0-60-generic", "6.11.0"),
        ("node", "bios_version", "2.4.4", "2.5.1"),
        ("node", "nvidia_version", "570.133.20", "580.65.06"),
        *((rail.address, "firmware", "28.39.1002", "28.43.1014") for rail in node.machine.rails)}


def test_card_goes_comes_back_and_is_replaced(node):
    rail = node.machine.rails[1]
    serial, port = rail.vpd["SN"], rail.parent
    rail.unplug()
    node.check()
    node.check()
    port.attach(rail)
    node.check()
    rail.vpd["SN"] = "MT9999NEW"
    node.check()
    gone, back, replaced = node.texts("part")
    assert "has gone" in gone and serial in gone and "MCX75310AAS-NEAT," in gone
    assert "is back" in back
    assert replaced.index("replaced") < replaced.index(serial) < replaced.index("MT9999NEW")
    assert node.texts("change") == []


def test_cards_that_swap_places_have_moved(node):
    first, second = node.machine.rails
    first.vpd, second.vpd = second.vpd, first.vpd
    node.check()
    assert ["has moved" in text for text in node.texts("part")] == [True, True]


def test_device_that_cannot_be_identified_has_not_gone(node):
    node.machine.rails[1].files["class"] = UNREADABLE
    node.check()
    assert node.texts("part") == [] and node.events()[-1]["verdict"] == "not-ready"


def test_flapping_is_bounded_and_keeps_the_rarer_events(node):
    node.machine.kernel = "6.11.0"
    node.check()
    stored = json.loads(node.file.read_text())
    stored["events"] += [{**stored["events"][1], "uptime_us": number} for number in range(497)]
    node.file.write_text(json.dumps(stored))
    for width in (8, None):
        node.machine.rails[0].train(width=width)
        node.check()
    history = node.history()
    assert (len(history["events"]), history["dropped"]) == (500, 2)
    assert [event["kind"] for event in history["events"][:3]] == ["start", "change", "verdict"]
    assert history["events"][-1]["ended"][0]["check"] == "pcie.link"


@pytest.mark.parametrize("damage", [b'{"format":1,"eve', b"\0" * 64])
def test_damaged_file_is_named_then_set_aside(railhead, node, damage):
    node.file.write_bytes(damage)
    assert "history.json" in railhead.refusal("history", "--state-dir", node.state_dir)
    node.reboot()
    assert node.check().status == 0
    assert "damaged" in node.texts()[0] and node.events()[-1]["verdict"] == "ready"
    assert (node.state_dir / "history.json.damaged").read_bytes() == damage


def test_news_waits_for_a_disk_that_refuses_it(node):
    draft = node.state_dir / "history.json.new"
    draft.mkdir()
    node.machine.rails[0].train(width=8)
    assert node.check().status == 1
    waiting = node.history()
    assert waiting["unsaved"] and waiting["events"][-1]["verdict"] == "not-ready"
    draft.rmdir()
    node.check()
    assert json.loads(node.file.read_text())["events"] == waiting["events"]
    assert not node.history()["unsaved"]


def test_captured_tree_brings_its_history_and_its_text_stays_text(railhead, node, scratch):
    assert "Nothing has been recorded" in railhead.output("history", "--root", scratch)
    assert "nowhere" in railhead.refusal("history", "--state-dir", "nowhere")
    stored = json.loads(node.file.read_text())
    stored["events"] += [dict.fromkeys(("time", "kind", "text"), "\x1b[2J%s\n"), 7]
    node.file.write_text(json.dumps(stored))
    (scratch / "var/lib/railhead").mkdir(parents=True)
    shutil.copy(node.file, scratch / "var/lib/railhead")
    text = railhead.output("history", "--root", scratch)
    assert "READY" in text and "?[2J%s" in text and "\x1b" not in text


def test_drain_follows_its_verdict_and_says_what_ends_it(railhead):
    node = SlurmNode(railhead)
    node.set_width(8)
    assert node.follow("slurm-prolog") == "DRAIN"
    assert node.follow(after=60) is None
    railhead.output("clear", "--root", node.tree.show(node.machine), "--state-dir", node.state_dir)
    node.set_width(16)
    assert node.recover() == "UNDRAIN"
    events = json.loads(railhead.output("history", "--state-dir", node.state_dir, "--json"))
    assert [event.get("verdict", event["kind"]) for event in events["events"]] == [
        "start", "not-ready", "drain", "clear", "ready", "undrain"]
    assert "pcie.link" in events["events"][2]["text"]
    assert "will undrain once" in events["events"][2]["text"]


def test_new_cable_and_other_switch_port_are_one_event(railhead, small):
    rail, state = shapes.pcie_cards().rails[0], ["--state-dir", railhead.path("state")]
    railhead.check(cabled(railhead.check(small), rail), None, *state)
    railhead.check(small, None, *state)
    railhead.check(cabled(railhead.check(small), rail, "MT2", switch_port="swp6"), None, *state)
    events = json.loads(railhead.output("history", *state, "--json"))["events"]
    assert [[tuple(change.values()) for change in event["changes"]]
            for event in events if event["kind"] == "change"] == [
        [("module_serial", "MT2329FT05511", "MT2"), ("switch_port", "swp5", "swp6")]]


def test_fault_is_not_over_because_a_run_did_not_read_it(railhead, small):
    rail, state = shapes.pcie_cards().rails[0], ["--state-dir", railhead.path("state")]
    report, policy = railhead.check(small), 'rails = { firmware = "28.39.1002"; };'
    report.nic(rail.address)["firmware"] = "28.30.1000"
    railhead.check(report, policy, *state)
    del report.nic(rail.address)["firmware"]
    assert railhead.check(report, policy, *state).finding("nic.firmware", rail)["status"] == "skip"
    events = json.loads(railhead.output("history", *state, "--json"))["events"]
    assert events[1]["began"] and not any(event.get("ended") for event in events)
