# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# The driver takes a minute to let go of a dead card, so this case has a guest to itself.

case_nic_off_the_bus() {
	power_on rails=2
	policy
	fault "${RAILS[1]}" 0.w=ffff
	rh 1 check
	expect 'troubles | subjects == [$rails[1]] and each(says("fallen off the bus"))'
}
