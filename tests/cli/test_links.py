# SPDX-License-Identifier: GPL-2.0-or-later
"""Bit errors, optics, loss and pause, judged from reports whose facts a test has set.

A tree of files has no ethtool, so the lab reads these facts from the real driver.
"""
import copy

import pytest

from machines import shapes

from .busy_links import busy_report, counter, over_time
from .report import Report, fail, unknown, warn
from .runner import Railhead

RAIL = shapes.hgx_h100().rails[2].address


@pytest.fixture(scope="module")
def sound(scratch_root, healthy):
    return busy_report(Railhead(scratch_root).check(healthy))


@pytest.fixture
def judge(railhead, sound):
    def judge_with(policy=None, everywhere=False, **facts):
        report = Report(copy.deepcopy(sound.json))
        for rail in report.rails if everywhere else [RAIL]:
            report.nic(rail).update(facts)
        return railhead.check(report, policy)
    return judge_with


def test_busy_link_with_ordinary_errors_pauses_and_marks_passes(judge):
    report = judge()
    assert report.problems == []
    for check in ("port.errors", "port.ber", "port.module", "roce.loss"):
        assert report.statuses(check) == {"pass"}


IDLE = {name: counter(0) for name in ("rdma_sent_mib", "rdma_received_mib", "port_xmit_mib",
                                      "port_rcv_mib", "port_xmit_packets", "port_rcv_packets")}
LOST_BITS = over_time(5000, hour=20000, spells=4)
NO_FINDING = {
    "raw errors of a long cable": {"corrected_bits": counter(2 * 10**9)},
    "one bad codeword": {"uncorrected_bits": over_time(16)},
    "bit errors of one flap": {"uncorrected_bits": over_time(10**6), "link_losses": over_time(1)},
    "bit errors from before a long outage": {
        name: {**over_time(10**6), "seconds": 3000} for name in ("corrected_bits",
                                                                 "uncorrected_bits")},
    "losses of a flap between two rare checks": {
        "packet_seq_err": {**counter(10**7), "seconds": 3000},
        "link_losses": over_time(0, hour=1)},
    "a burst that is over": {"wire_crc_errors": over_time(0, hour=10**5, spells=2)},
    "dark lanes": {"module_rx_power": [15000, 15000, 0, 1]},
    "a module without limits": {"module_rx_limits": [0] * 4, "module_heat_warning": 0},
    "losses of an idle rail": {**IDLE, "local_ack_timeout_err": counter(5000)},
    "pauses of an idle rail": {**IDLE, "paused_us": counter(500 * 10**6)},
    "a fabric without PFC": {"pfc": "0x0000", "packet_seq_err": counter(10**7)},
    "RDMA that loops back in the card": {"lossless_sent_mib": counter(0)},
    "a new PFC mask": {"carrier_losses": over_time(1), "paused_us": counter(10**10)},
}


@pytest.mark.parametrize("case", NO_FINDING)
def test_no_finding_for(judge, case):
    assert judge(**NO_FINDING[case]).problems == []


FINDINGS = [
    (warn("port.ber", RAIL), "3.9e-05", {"corrected_bits": counter(10**10)}),
    (warn("port.ber", RAIL), "5000 in 10 min", {"uncorrected_bits": over_time(5000)}),
    (fail("port.ber", RAIL), "20000 in 24 h", {"uncorrected_bits": LOST_BITS}),
    (fail("port.ber", RAIL), "-9.0 dBm on lane 2",
     {"uncorrected_bits": LOST_BITS, "module_rx_power": [15000, 1259, 15000, 1500]}),
    (fail("port.errors", RAIL), "rx_crc_errors +900",
     {"wire_crc_errors": over_time(900), "uncorrected_bits": LOST_BITS,
      "out_of_sequence": counter(10**7)}),
    (warn("port.errors", RAIL), "Its own cable is clean", {"wire_crc_errors": over_time(900)}),
    (warn("port.errors", RAIL), "a switch passes on",
     {"wire_crc_errors": over_time(10**6), "uncorrected_bits": over_time(0, hour=16)}),
    (warn("port.errors", RAIL), "Clean and reseat",
     {name: {**counter(0), "day": {"rise": 5000, "seconds": 86400, "spells": 9}}
      for name in ("wire_crc_errors", "uncorrected_bits")}),
    (warn("port.module", RAIL), "laser", {"module_tx_power": [12000, 12000, 12000, 900]}),
    (warn("port.module", RAIL), "same kind", {"module_rx_power": [35000] * 4}),
    (warn("port.module", RAIL), "warning limit", {"module_temperature": 71000}),
    (warn("roce.loss", RAIL), "rewrites DSCP",
     {"lossless_received_mib": counter(5), "lossy_received_mib": counter(10**7)}),
    (warn("roce.loss", RAIL), "the switch, which ignores", {"lossless_discards": counter(4000)}),
    (warn("roce.loss", RAIL), "this host", {"pausing_us": counter(200 * 10**6)}),
    (warn("roce.loss", RAIL), "ECN is off",
     {"paused_us": counter(200 * 10**6), "rp_cnp_handled": counter(0)}),
    (warn("roce.loss", RAIL), "195 packets in a million", {"packet_seq_err": counter(10**6)}),
    (fail("roce.loss", RAIL), "keeps causing pause storms",
     {"pause_storm_errors": over_time(0, hour=5, spells=3)}),
]


@pytest.mark.parametrize("problem, words, facts", FINDINGS, ids=[row[1] for row in FINDINGS])
def test_one_finding_with_its_cause(judge, problem, words, facts):
    report = judge(**facts)
    assert report.problems == [problem]
    assert words in report.words(problem[0], RAIL)


def test_pauses_that_all_rails_share_are_the_jobs_own_until_they_stop_it(judge):
    assert judge(everywhere=True, paused_us=counter(200 * 10**6)).problems == []
    assert len(judge(everywhere=True, paused_us=counter(400 * 10**6)).problems) == 8


def test_policy_sets_the_share_of_lost_packets(judge):
    policy = "errors = { lost_per_million = 200; };"
    assert judge(policy, packet_seq_err=counter(10**6)).problems == []


def test_promoted_check_is_not_hidden_behind_a_warning_of_the_same_cause(judge):
    report = judge('checks = { fail = [ "port.module" ]; };', corrected_bits=counter(10**10),
                   module_temperature=90000)
    assert report.problems == [warn("port.ber", RAIL), fail("port.module", RAIL)]


@pytest.mark.parametrize("check, fact", [("roce.loss", "packet_seq_err"),
                                         ("port.module", "module_kind")])
def test_unread_fact_that_could_only_warn_blocks_once_it_is_promoted(judge, check, fact):
    unread = {fact: {"unreadable": "Input/output error", "errno": 5}}
    report = judge(**unread)
    assert (report.verdict, report.problems) == ("degraded", [unknown(check, RAIL)])
    assert judge(f'checks = {{ fail = [ "{check}" ]; }};', **unread).verdict == "not-ready"


PINS = "rails = { nvconfig = { ats_enabled = false; MAX_ACC_OUT_READ = 44; }; };"


@pytest.mark.parametrize("now, after_reboot, verdict, status", [
    ("ATS_ENABLED=0 MAX_ACC_OUT_READ=44", None, "ready", "pass"),
    ("ATS_ENABLED=0 MAX_ACC_OUT_READ=-1", None, "ready", "skip"),
    ("NO_ATS_ENABLED=1 MAX_ACC_OUT_READ=44", None, "ready", "skip"),
    ("ATS_ENABLED=1 MAX_ACC_OUT_READ=-1", None, "not-ready", "fail"),
    ("ATS_ENABLED=1 MAX_ACC_OUT_READ=44", "ATS_ENABLED=0", "reboot-required", "fail"),
    ("ATS_ENABLED=0 MAX_ACC_OUT_READ=44", "ATS_ENABLED=1", "degraded", "warn"),
])
def test_pinned_firmware_settings(judge, now, after_reboot, verdict, status):
    report = judge(PINS, nvconfig=now, nvconfig_next=after_reboot)
    assert (report.verdict, report.finding("nic.nvconfig", RAIL)["status"]) == (verdict, status)


@pytest.mark.parametrize("pins, words", [
    ('{ LINK_TYPE_P1 = "ETH"; }', "write 2"),
    ("[ 1 ]", "group in braces"),
    ("{ ATS_ENABLED = -1; }", "out of range"),
    ("{ %s }" % " ".join(f"{'N' * 40}{n} = 1;" for n in range(9)), "pin fewer"),
])
def test_bad_pins_are_refused(railhead, pins, words):
    policy = railhead.file(f"rails = {{ nvconfig = {pins}; }};")
    assert words in railhead.refusal("validate", policy)


def test_metrics_hold_counters_rates_and_light(railhead, sound):
    lines = railhead.text("export", sound, None, "prometheus").splitlines()
    series = {name.replace(f'address="{RAIL}"', "").removeprefix("railhead_"): float(value)
              for name, _, value in (line.rpartition(" ") for line in lines if RAIL in line)}
    assert series['rail_pause_seconds_total{,direction="received"}'] == 12
    assert series['rail_rdma_bytes_total{,direction="sent"}'] == 10**7 * 2**20
    assert series['rail_bit_error_ratio{,fec="corrected"}'] == pytest.approx(1e-8)
    assert series['module_light_dbm{,direction="received",lane="4"}'] == pytest.approx(1.761, 1e-3)
    assert series["module_temperature_celsius{}"] == 54.5
    assert "# TYPE railhead_rail_errors_total counter" in lines


def seen_once(rise, seconds):
    """All that one run can tell of a rise since a run long before."""
    period = {"rise": rise, "seconds": seconds, "spells": min(rise, seconds // 600)}
    return {"value": rise, **period, "hour": period, "day": period}


@pytest.mark.parametrize("check, facts", [
    ("roce.loss", {"pause_storm_errors": seen_once(3, 86400)}),
    ("port.ber", {"uncorrected_bits": seen_once(5000, 3600), "link_losses": seen_once(0, 3600)})])
def test_checks_that_lie_far_apart_turn_no_warning_into_a_failure(judge, check, facts):
    assert judge(**facts).problems == [warn(check, RAIL)]


@pytest.mark.parametrize("check, facts", [
    ("port.errors", {"wire_crc_errors": over_time(900)}),
    ("port.ber", {"corrected_bits": counter(10**10)}),
    ("roce.loss", {"pause_storm_errors": over_time(1)}),
    ("roce.loss", {"lossless_discards": counter(4000)}),
    ("roce.switch", {"switch_id": "leaf", "switch_frame_size": 1000})])
def test_finding_from_a_kept_reading_gives_its_age(judge, check, facts):
    report = judge(statistics_age=200, neighbour_age=200, **facts)
    assert report.finding(check, RAIL)["message"].endswith("(read 3 min ago)")
