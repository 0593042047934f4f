# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# What railhead is for: eight InfiniBand rails from the factory become ready for RoCE, at boot,
# through the installed units under the real systemd.

# shellcheck disable=SC1091
. /lab/sources/guest/systemd.sh

boot_node() {
	power_on link=infiniband modules=none
	policy 'rails = { link_type = "ethernet"; }; roce = { }; reboot = "once";' \
		'fix = [ "modules", "link-type", "roce", "arp" ];'
	install_node
	systemctl --quiet enable railhead.service
	boot_systemd
}

case_eight_rails_become_ready_for_roce() {
	boot_node
	wait_until 240 test -e /run/lab/reboot
	expect_firmware_writes "${RAILS[@]}"
	expect_stored_link_type ethernet "${RAILS[@]}"
	reboot_into comes_back_ready
}

comes_back_ready() {
	local address
	matches "the console" "$(</lab/out/console)" 'reboot: Restarting system'
	boot_node
	let_opensm_start
	await multi-user.target ActiveState '^active'
	same "railhead.service's result" "$(property railhead.service Result)" success
	rh 0 status
	run 0 cat /run/railhead/report.json
	expect '.verdict == "ready" and .reboot == "none"' 'troubles == []' '[.rails[].nic] == $rails'

	expect_loaded mlx5_ib ib_uverbs ib_umad rdma_ucm nvidia_peermem
	for address in "${RAILS[@]}"; do
		expect_registers "$address" "${DEFAULT_QOS[@]}"
		expect_cnp "$address" 48 6
		same "the ToS of $address" "$(rdma_cm_tos "$(rdma_of "$address")")" 106
	done
	expect_no_mstconfig
	expect_firmware_writes "${RAILS[@]}"
	[[ ! -e /run/lab/reboot ]] || fail "the node asked for a second reboot"
}
