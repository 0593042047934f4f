# SPDX-License-Identifier: GPL-2.0-or-later
"""roce.switch with a real lldpd on the node, and another that plays the switch."""
import pytest

from cli.qos import TUNED, mask, with_qos
from cli.report import Report, warn
from cli.runner import Railhead
from machines import shapes

from rack import needs

HEARD, UNHEARD = shapes.pcie_cards().rails
TLV = "configure lldp custom-tlv add oui {} subtype {} oui-info {}"
ETS = TLV.format("00,80,c2", 9, "00,00,03,00,60,32,00,00,32,00,00,00,00,02,02,02,02,02,02,00,02")


def pfc(*priorities):
    return TLV.format("00,80,c2", 11, f"08,{int(mask(*priorities), 16):02x}")


def frame_size(size):
    return TLV.format("00,12,0f", 4, size.to_bytes(2, "big").hex(","))


def hear(rack, *announcements):
    """Runs the timer's check, and then a plain one when lldpd is gone."""
    needs("lldpd", "lldpctl")
    rack.add("a", shapes.pcie_cards())
    (rack.folder / "leaf.conf").write_text("\n".join([
        *announcements, "configure system hostname leaf-03", "configure lldp tx-interval 1", ""]))
    rack.shell(f"""ip netns add leaf
        ip link add name {HEARD.netdev} up type veth peer name swp17 netns leaf
        ip -n leaf link add name br0 up type bridge
        ip -n leaf link set swp17 up master br0
        lldpd -d -r 2>host.log &
        lldpd=$!
        cp leaf.conf /run
        ip netns exec leaf lldpd -d -u /run/leaf.socket -O /run/leaf.conf 2>leaf.log &
        timeout 30 sh -c 'until lldpctl | grep -q leaf-03; do sleep 0.2; done' 2>/dev/null
        on-tree a a sh -c "railhead check --periodic --policy policy.conf --json >timer.json
            kill $lldpd
            railhead check --policy policy.conf --json >plain.json" || true""")
    return [rack.folder / f"{name}.json" for name in ("timer", "plain")]


@pytest.fixture
def railhead(rack):
    return Railhead(rack.folder)


def test_pfc_on_another_priority(rack, railhead):
    """A veth has no DCB, so the rails' own PFC is written into the report."""
    for heard in hear(rack, ETS, pfc(4), frame_size(9216)):
        report = railhead.check(with_qos(railhead.check(heard), TUNED))
        assert report.problems == [warn("roce.switch", HEARD)]
        assert "PFC on priority 3, and its switch (leaf-03 port swp17) announces it on 4" \
            in report.words("roce.switch", HEARD)
        assert report.finding("roce.switch", UNHEARD)["status"] == "skip"
    for policy, status in (("roce = { };", "warn"), ("roce = { priority = 4; };", "pass"),
                           ('roce = { mode = "lossy"; };', "pass")):
        assert railhead.check(heard, policy).finding("roce.switch", HEARD)["status"] == status


@pytest.mark.parametrize("announcements, status, words", [
    ([pfc(3, 4), frame_size(HEARD.mtu)], "pass", "on PFC and the frame size"),
    ([pfc(), frame_size(9216)], "warn", "announces it on none"),
    ([pfc(3), frame_size(1518)], "warn", "at most 1518 bytes, too few for its RDMA packets"),
    ([ETS, TLV.format("00,80,c2", 11, "08"), TLV.format("00,1b,21", 11, "08,10"), frame_size(0)],
     "skip", "announces neither")], ids=["right", "no PFC", "small frames", "silent"])
def test_announcements(rack, railhead, announcements, status, words):
    report = railhead.check(hear(rack, *announcements)[0], "roce = { };")
    assert report.finding("roce.switch", HEARD)["status"] == status
    assert words in report.words("roce.switch", HEARD)


def test_timer_finds_it_and_a_plain_check_keeps_the_finding(rack):
    for heard in hear(rack, frame_size(1518)):
        assert Report.parse(heard.read_text()).problems == [warn("roce.switch", HEARD)]
