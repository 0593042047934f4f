# SPDX-License-Identifier: GPL-2.0-or-later
"""Error counters are judged by their rise, against baselines that --state-dir keeps."""
import pytest

from machines import shapes

from .report import fail, unknown, warn
from .watched_node import WatchedNode


@pytest.fixture
def node(railhead):
    return WatchedNode(railhead)


def test_first_run_skips_and_old_totals_never_fail(node):
    assert node.after(0, link_downed=40, symbol_error=9000).statuses("port.errors") == {"skip"}
    report = node.after(300)
    assert report.statuses("port.errors") == {"pass"}
    assert report.problems == []


@pytest.mark.parametrize("counter, rise", [("link_downed", 5), ("symbol_error", 1000)])
def test_rising_counter_fails_and_is_named(node, counter, rise):
    node.after(0)
    report = node.after(300, **{counter: rise})
    assert report.problems == node.failure
    assert counter in report.words("port.errors", node.rail)


def lose_carrier(railhead, machine):
    node = WatchedNode(railhead)
    node.machine, node.rail = machine, machine.rails[1]
    assert node.after(0).problems == []
    node.rail.files[f"net/{node.rail.netdev}/carrier_changes"] = "20"
    return node, node.after(120)


def test_carrier_losses_alone_only_warn_on_mlx5(railhead):
    node, report = lose_carrier(railhead, shapes.hgx_h100())
    assert report.problems == [warn("port.errors", node.rail)]


def test_other_makers_cards_are_judged_by_their_carrier(railhead):
    machine = shapes.mi300x()
    assert machine.rails[1].driver != "mlx5_core"
    node, report = lose_carrier(railhead, machine)
    assert report.problems == node.failure


def test_mlx5_is_judged_by_its_physical_link_where_that_was_read(railhead):
    node, report = lose_carrier(railhead, shapes.hgx_h100())
    nic = report.nic(node.rail.address)
    nic["link_losses"] = {"value": 40, "rise": 2, "seconds": 120}
    assert railhead.check(report).problems == []
    nic["link_losses"]["rise"] = 3
    assert railhead.check(report).problems == node.failure
    nic["link_losses"] = {"unreadable": "Input/output error", "errno": 5}
    assert railhead.check(report).problems == [unknown("port.errors", node.rail)]


def test_one_flap_does_not_fail(node):
    node.after(0)
    assert node.after(300, link_downed=1).verdict == "ready"


def test_few_errors_a_second_apart_are_not_a_high_rate(node):
    node.after(0)
    assert node.after(1, symbol_error=2, link_downed=1).problems == []


def test_rise_is_not_lost_to_a_run_just_after(node):
    node.after(0)
    node.after(120, link_downed=6)
    assert node.after(1).problems == node.failure


def test_rise_spread_over_frequent_runs_adds_up(node):
    node.after(0)
    verdicts = [node.after(60, link_downed=flaps).verdict for flaps in range(1, 7)]
    assert (verdicts[0], verdicts[-1]) == ("ready", "not-ready")


@pytest.mark.parametrize("interval", [150, 1200])
def test_one_flap_in_ten_minutes_fails_whatever_the_interval(node, interval):
    reports = {seconds: node.after(interval, link_downed=seconds // 600)
               for seconds in range(0, 3601, interval)}
    assert all(report.problems == node.failure
               for seconds, report in reports.items() if seconds >= 2400)
    assert "link_downed +6 in 60 min" in reports[3600].words("port.errors", node.rail)


def test_symbol_errors_under_the_limit_that_keep_coming_fail(node):
    verdicts = [node.after(600, symbol_error=300 * n).verdict for n in range(5)]
    assert verdicts == ["ready"] * 3 + ["not-ready"] * 2


def test_two_flaps_an_hour_warn_and_then_fail_by_the_day(node):
    reports = [node.after(3600, link_downed=2 * n) for n in range(7)]
    assert [report.verdict for report in reports] == (
        ["ready"] * 3 + ["degraded"] * 3 + ["not-ready"])
    assert "link_downed +12 in 6 h" in reports[-1].words("port.errors", node.rail)
    assert node.after(12 * 3600).problems == node.failure
    assert node.after(12 * 3600).problems == []


def test_a_night_with_one_flap_and_its_errors_passes_with_the_totals(node):
    node.after(0)
    node.after(300, link_downed=1, symbol_error=4000)
    node.after(300)
    report = node.after(8 * 3600)
    assert report.problems == []
    assert "link_downed +1, symbol_error +4000 in 8 h" in report.words("port.errors", node.rail)


def test_clear_forgets_the_day(node):
    for n in range(5):
        report = node.after(600, link_downed=n)
    assert report.problems == node.failure
    node.railhead.output("clear", node.rail.address, *node.railhead.options(node.machine),
                         "--state-dir", node.railhead.scratch / "state")
    assert node.after(600).problems == []


def test_crc_errors_fail_and_retransmissions_are_given_as_rates(railhead):
    node = WatchedNode(railhead)
    node.machine = shapes.hgx_h100()
    node.rail = node.machine.rails[1]
    port = f"infiniband/{node.rail.rdma}/ports/1"
    crc, gaps = (f"net/{node.rail.netdev}/statistics/rx_crc_errors",
                 f"{port}/hw_counters/packet_seq_err")
    node.rail.files.update({crc: "5", gaps: "5"})
    node.after(0, port_xmit_packets=0)
    node.rail.files[gaps] = "1000005"
    report = node.after(60, port_xmit_packets=10**8)
    assert report.problems == [warn("roce.loss", node.rail)]
    assert "10000 packets in a million" in report.words("roce.loss", node.rail)
    node.rail.files[crc] = "1000005"
    assert node.after(60).problems == node.failure


def test_same_rise_over_a_month_does_not_fail(node):
    node.after(0)
    assert node.after(30 * 86400, link_downed=6, symbol_error=1200).verdict == "ready"


def test_reset_counter_is_a_new_baseline(node):
    node.after(0, link_downed=100)
    assert node.after(120, link_downed=0).problems == []
    assert node.after(120, link_downed=6).problems == node.failure


def test_reset_within_a_second_hides_no_later_rise(node):
    node.after(0, link_downed=40)
    assert node.after(0, link_downed=0).nic(node.rail)["link_downed"]["value"] == 0
    assert node.after(120, link_downed=6).problems == node.failure


def test_run_that_was_overtaken_counts_no_flap_twice(node):
    node.after(0, link_downed=10)
    node.after(120, link_downed=11)
    node.after(-5, link_downed=10)
    counter = node.after(120, link_downed=11).nic(node.rail)["link_downed"]
    assert (counter["rise"], counter["day"]["rise"]) == (1, 1)


def test_baseline_of_another_boot_is_dropped(node):
    node.after(0)
    node.machine.boot_id = "99999999-2222-4333-8444-555555555555"
    assert node.after(300, link_downed=9).statuses("port.errors") == {"skip"}


def test_renamed_device_keeps_its_baseline(node):
    node.after(0, link_downed=50)
    other = node.machine.rails[0]
    node.rail.rdma, other.rdma = other.rdma, node.rail.rdma
    report = node.after(300)
    assert report.statuses("port.errors") == {"pass"}


def test_policy_sets_the_limits(node):
    node.policy = "errors = { link_downed = 20; symbol_error = 10; };"
    node.after(0)
    assert node.after(120, link_downed=8).problems == []
    assert node.after(120, symbol_error=50).problems == node.failure


def test_each_counter_fails_at_exactly_its_own_limit_an_hour(node):
    limits = {"link_downed": 4, "link_error_recovery": 5, "symbol_error": 6, "port_rcv_errors": 7,
              "local_link_integrity_errors": 8, "excessive_buffer_overrun_errors": 9}
    node.policy = "errors = { %s };" % " ".join(f"{name} = {n};" for name, n in limits.items())
    node.after(0)
    assert node.after(3600, **{name: n - 1 for name, n in limits.items()}).problems == []
    report = node.after(3600, **{name: 2 * n - 1 for name, n in limits.items()})
    assert report.problems == node.failure
    assert report.finding("port.errors", node.rail)["found"] == ", ".join(
        f"{name} +{n}" for name, n in limits.items())


def test_damaged_state_is_as_good_as_none(node):
    node.after(0)
    for path in (node.railhead.scratch / "state").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:40])
    assert node.after(120, link_downed=9).statuses("port.errors") == {"skip"}
    assert node.after(120, link_downed=18).problems == node.failure


def test_rising_correctable_bus_errors_warn(node):
    node.rail.aer["correctable"] = 70000
    assert node.after(0).problems == []
    assert node.after(120).problems == []
    node.rail.aer["correctable"] += 50000
    assert node.after(120).problems == [warn("pcie.errors", node.rail)]


def test_correctable_errors_hide_no_fatal_one_at_the_links_other_end(node):
    card, port = node.rail, node.rail.parent
    node.after(0)
    card.aer["correctable"] = port.aer["correctable"] = 50000
    assert node.after(120).problems == [warn("pcie.errors", card)]
    port.aer["fatal"] = 1
    assert node.after(60).problems == [fail("pcie.errors", port), warn("pcie.errors", card)]
    card.aer["fatal"] = 1
    assert node.after(60).problems == [fail("pcie.errors", card)]


def test_saved_report_keeps_the_rise(node):
    node.after(0)
    assert node.railhead.check(node.after(300, link_downed=9)).problems == node.failure


def test_stray_errors_do_not_prolong_a_burst(node):
    node.after(0)
    assert node.after(300, link_downed=1, symbol_error=4000).problems == node.failure
    for strays in (1, 2, 3):
        report = node.after(660, symbol_error=4000 + strays)
    assert report.problems == []
    for errors in (4200, 4400):
        report = node.after(660, symbol_error=errors)
    assert report.problems == node.failure


def test_prolog_between_two_checks_takes_no_baseline_away(railhead):
    node = WatchedNode(railhead)
    node.policy = 'slurm = { action = "log"; };'
    gaps = f"infiniband/{node.rail.rdma}/ports/1/hw_counters/packet_seq_err"
    node.rail.files[gaps] = "5"
    node.after(0, port_xmit_packets=0)
    for _ in range(2):
        node.machine.uptime += 700
        railhead.output("slurm-prolog", *railhead.options(node.machine, node.policy),
                        "--state-dir", railhead.scratch / "state")
    node.rail.files[gaps] = "1000005"
    assert node.after(400, port_xmit_packets=10**8).problems == [warn("roce.loss", node.rail)]
    assert node.after(700).problems == []
