# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Errors and crashes of a card's firmware, as the real driver reports them.

reporter_says() { # ADDRESS REPORTER TEXT
	[[ $(devlink health show "pci/$1" reporter "$2") == *"$3"* ]]
}

# Adds devlink's own answer to the last report.
expect_devlink_to_agree() {
	echo "{\"report\": $(<"$OUT"), \"devlink\": $(devlink -j health)}" >"$OUT.both"
	OUT=$OUT.both
	expect '.devlink.health as $health | [.report.facts.functions[] | select(.nic)] | each(
		($health["pci/" + .address] | INDEX(.reporter)) as $said | .nic |
		[.firmware_crashed, .firmware_recoveries, .firmware_crashes, .firmware_errors] ==
		[$said.fw_fatal.state == "error", $said.fw_fatal.recover,
			$said.fw_fatal.error, $said.fw.error])'
}

case_firmware_crashes() {
	local one_finding='troubles | map([.check, .subject]) == [["nic.health", $rails[1]]]'
	power_on rails=2
	policy 'rails = { mtu = 9000; }; roce = { };'
	rh 0 apply
	expect 'troubles == []' 'findings("nic.health") | map(.status) == ["pass", "pass"]'

	devlink health set "pci/${RAILS[1]}" reporter fw_fatal auto_recover false
	knob "${RAILS[1]}" fatal 8
	wait_until 20 reporter_says "${RAILS[1]}" fw_fatal 'state error'
	rh 1 check
	expect "$one_finding" 'troubles | each(says("syndrome 0x8.*has not recovered"))' \
		'.facts.functions[] | select(.address == $rails[1]) | .kernel_lines |
			any(test("Fatal error")) and any(test("synd 0x8: unrecoverable"))'
	expect_devlink_to_agree

	follow_advice 'devlink health recover'
	rh 1 check
	expect "$one_finding" 'troubles | each(says("came back down"))'
	expect_devlink_to_agree

	bring_up_netdevs
	rh 0 apply
	expect "$one_finding" 'troubles | each(.status == "warn" and says("fatal firmware error"))'
	follow_advice 'railhead clear'
	rh 0 check
	expect 'troubles == []'

	# A second crash within a minute makes the driver give up, and unload.
	devlink health set "pci/${RAILS[1]}" reporter fw_fatal auto_recover true
	knob "${RAILS[1]}" fatal 8
	wait_until 20 test ! -e "/sys/bus/pci/devices/${RAILS[1]}/infiniband"
	rh 1 check
	expect "$one_finding"
	follow_advice 'devlink health recover'
}

case_firmware_error_only_warns() {
	local warning='troubles | map([.check, .subject, .status]) == [["nic.health", $rails[0], "warn"]]'
	power_on rails=2 link=infiniband
	policy
	knob "${RAILS[0]}" syndrome 8
	wait_until 20 reporter_says "${RAILS[0]}" fw 'state error'
	rh 0 check
	expect "$warning"
	expect_devlink_to_agree

	# As in a container without the log: devlink's count is enough.
	busybox mount -o bind /dev/null /dev/kmsg
	rh 0 check
	expect "$warning" 'findings("gpu.xid") | each(.status == "skip")'
	follow_advice 'railhead clear'
	rh 0 check
	expect 'troubles == []'
	knob "${RAILS[0]}" syndrome 7
	wait_until 20 reporter_says "${RAILS[0]}" fw 'error 2'
	rh 0 check
	expect "$warning" 'troubles | each(says("2 times"))'
}
