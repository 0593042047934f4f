# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Loading modules, and naming the cause when nvidia_peermem does not load.

case_loads_behind_debians_install_rule() {
	power_on rails=2 modules=none
	policy
	rh 1 check
	rh 0 apply
	expect '[results("applied")[].setting] | sort ==
		["ib_umad", "ib_uverbs", "mlx5_ib", "nvidia_peermem", "rdma_ucm"]' 'troubles == []'
	expect_loaded mlx5_ib ib_uverbs ib_umad rdma_ucm nvidia_peermem
}

case_loads_under_upstreams_name() {
	power_on rails=2 modules=rdma naming=upstream
	policy
	rh 0 apply
	expect_loaded nvidia_peermem
}

case_dmabuf_needs_no_peermem() {
	power_on rails=2 modules=rdma open
	policy
	rh 0 apply
	expect '.changes == []' 'findings("gdr.path") | each(.status == "pass")' \
		'[.facts.functions[].nic.takes_dmabuf | values] == [true, true]'
	expect_not_loaded nvidia_peermem
	policy 'gpudirect = "peermem";'
	rh 0 apply
	expect_loaded nvidia_peermem
}

# Soft-RoCE lacks the call on a kernel that has DMA-BUF. It shows only once a module has loaded.
case_a_rail_without_dmabuf_needs_peermem_on_any_kernel() {
	power_on rails=1 modules=soft open
	rdma link add rxe0 type rxe netdev "${NETDEVS[0]}"
	unload nvidia_peermem
	policy
	rh 1 check
	expect 'failures | each(.check == "gdr.path" and says("rxe0 cannot register a DMA-BUF"))'
	unload ib_umad
	busybox mount -t tmpfs tmpfs /dev/infiniband
	echo 'install ib_umad umount /dev/infiniband; modprobe -i ib_umad' >/etc/modprobe.d/late.conf
	rh 0 apply
	expect_loaded nvidia_peermem
}

case_an_empty_fix_list_only_observes() {
	power_on rails=2 modules=rdma
	policy 'fix = [ ]; roce = { }; rails = { link_type = "infiniband"; };'
	rh 1 apply
	expect '.changed == false'
	expect_not_loaded nvidia_peermem
	expect_no_writes
	expect_firmware_writes
}

case_a_containers_driver_is_neither_awaited_nor_loaded() {
	local began gpu
	power_on rails=2 modules=none
	# The lab's driver cannot be unloaded.
	for gpu in "${GPUS[@]}"; do echo "$gpu" >/sys/bus/pci/drivers/nvidia/unbind; done
	policy 'drivers = "container";' 'kubernetes = { feature_folder = "/run/features"; };'
	began=$SECONDS
	rh 1 apply --boot --wait 60
	((SECONDS - began < 60)) || fail "the boot waited for the driver"
	expect 'troubles | map([.check, .status]) == [["gpu.alive", "unknown"]]'
	expect_loaded mlx5_ib
	expect_not_loaded nvidia_peermem
	for gpu in "${GPUS[@]}"; do echo "$gpu" >/sys/bus/pci/drivers/nvidia/bind; done
	modprobe nvidia_peermem
	rh 0 check
	matches "the labels" "$(</run/features/railhead)" 'railhead.ready=true'
	# An install rule shows what a scheduler sees in the middle of an apply.
	unload ib_umad
	echo 'install ib_umad ls /run/features >/run/seen; modprobe -i ib_umad' >/etc/modprobe.d/late.conf
	rh 0 apply
	file_is /run/seen ''
	matches "the labels" "$(</run/features/railhead)" 'railhead.ready=true'
}

expect_peermem_failure() { # CAUSE
	policy
	rh 1 apply
	expect "changes(\"nvidia_peermem\") | each(.result != \"applied\" and says(\"$1\"))" \
		'failures | map(.check) == ["gdr.path"]'
	expect_not_loaded nvidia_peermem
}

# An install rule hides the errno, so each cause is tried with and without one.
expect_cause_of_kind() { # KIND CAUSE
	local naming
	for naming in upstream debian; do
		power_on rails=1 modules=rdma "peermem=$1" naming=$naming
		expect_peermem_failure "$2"
	done
}

case_peermem_is_a_stub() {
	expect_cause_of_kind stub stub
}

case_peermem_has_an_unresolved_symbol() {
	expect_cause_of_kind unresolved "unresolved symbol"
}

case_peermem_has_other_symbol_versions() {
	expect_cause_of_kind clash "symbol versions"
}

case_peermem_is_for_another_kernel() {
	expect_cause_of_kind foreign "another kernel"
}

case_peermem_is_not_installed() {
	expect_cause_of_kind missing "not installed"
}

case_peermem_is_blacklisted() {
	power_on rails=1 modules=rdma naming=upstream
	echo 'blacklist nvidia-peermem' >/etc/modprobe.d/site.conf
	expect_peermem_failure blacklisted
}

case_an_install_rule_loads_nothing() {
	local command
	power_on rails=1 modules=rdma naming=upstream
	for command in /bin/false /bin/true; do
		echo "install nvidia-peermem $command" >/etc/modprobe.d/site.conf
		expect_peermem_failure "install rule"
	done
}

# Before the GPU driver is loaded, nothing tells whether it has DMA-BUF.
case_a_peermem_that_turns_out_needless_is_no_failed_change() {
	power_on rails=1 modules=rdma peermem=stub open
	busybox mount -t tmpfs tmpfs /proc/driver/nvidia
	cat >/etc/modprobe.d/nvidia.conf <<-EOF
		install nvidia-peermem umount /proc/driver/nvidia; modprobe -i nvidia-current-peermem
	EOF
	policy
	rh 0 apply
	expect 'changes("nvidia_peermem") | each(.result == "refused" and says("not needed"))'
}
