# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Kernel lockdown, as with Secure Boot. It cannot be lifted, so this case has a guest to itself.

case_lockdown() {
	local refused='each(.result == "refused" and says("lockdown"))'
	power_on rails=2
	turn_on_acs
	lock_down

	policy 'rails = { link_type = "infiniband"; };'
	rh 0 plan
	expect "changes(\"link_type\") | $refused"
	rh 1 apply
	expect "changes(\"link_type\") | $refused" '.reboot == "none"'
	expect_firmware_writes

	policy 'roce = { }; fix = [ "roce", "acs" ];'
	rh 1 apply
	expect "changes(\"acs\") | $refused" 'failures | each(.check == "pcie.acs")' \
		'findings("roce.ecn") | each(.status == "skip" and says("lockdown"))'
	expect_default_qos 0 1
}
