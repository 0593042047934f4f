# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# diff, the inventory, the history and the evidence, of what the real driver shows.

case_a_card_that_worked_and_then_vanished() {
	local mac netdev
	power_on rails=2 frontend
	netdev=${NETDEVS[1]}
	mac=$(<"/sys/class/net/$netdev/address")
	policy
	rh 0 check
	rh 0 check --report /tmp/idle.json
	knob "${RAILS[1]}" sent_mib 2000000
	knob "${RAILS[1]}" corrected_bits 250000
	knob "${RAILS[1]}" paused_us 400000
	knob "${RAILS[1]}" congestion_marks 900000
	knob "${RAILS[1]}" module_heat 55
	rh 0 check --report /tmp/busy.json
	rh 0 diff /tmp/idle.json /tmp/busy.json
	expect '.changes == []'
	rh 0 export inventory
	expect '[.parts[] | select(.kind == "cable" and .part == "LAB-400G-SR4")] | length == 4'
	run 0 railhead evidence "$netdev"
	matches "the evidence" "$(<"$OUT")" 'LAB-400G-SR4.*dBm.*55\.0 C'

	echo 1 >"/sys/bus/pci/devices/${RAILS[1]}/remove"
	rh 0 check
	rh 0 history
	expect '[.events[].kind] == ["start", "verdict", "part", "verdict"]'
	rh 0 evidence "$netdev"
	expect ".devices[0].facts | .gone and .serial and .module_serial and .mac == \"$mac\""
}
