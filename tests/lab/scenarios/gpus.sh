# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# NVML on the running machine, through the stand-in of tests/machines/nvml.c.

export LD_LIBRARY_PATH=/lab/rig/nvml NVML_ANSWERS=/tmp/nvml

# Both GPUs have these NVLinks.
nvml_says() { # LINKS [LINE]...
	local gpu
	{
		for gpu in "${GPUS[@]}"; do
			printf '%s\n' "$gpu uuid GPU-$gpu" "$gpu field230 0" "$gpu links $1"
		done
		printf '%s\n' "${@:2}"
	} >/tmp/nvml.next
	busybox mv /tmp/nvml.next $NVML_ANSWERS
}

nvml_has_answered() {
	[[ -e $NVML_ANSWERS.calls && $(<$NVML_ANSWERS.calls) == *Shutdown* ]]
}

power_on_with_nvml() { # [OPTION]...
	power_on rails=2 "$@"
	policy
	nvml_says 111111111111111111
	busybox rm -f /dev/nvidiactl
	trap 'busybox rm -f /dev/nvidiactl' EXIT
}

case_nvml_is_asked_only_where_it_changes_nothing() {
	power_on_with_nvml
	rh 0 check
	expect '.facts.host.nvml == "no-device-files"'
	: >/dev/nvidiactl
	rh 0 check
	expect '.facts.host.nvml == "gpus-asleep"' 'findings("gpu.health") | each(.status == "skip")'
	[[ ! -e $NVML_ANSWERS.calls ]] || fail "NVML was started"

	start_daemon nvidia-persistenced
	nvml_says 000000000000000000
	(wait_until 60 nvml_has_answered && nvml_says 111111111111111111) &
	rh 0 apply --boot --wait 60
	expect 'findings("gpu.nvlink") | map(.status) == ["pass", "pass"]'

	# As in a container that is given the host's /sys.
	nvml_says 111111111111111111 "${GPUS[1]} GetSerial 16"
	rh 1 check --root / --policy /etc/railhead/policy.conf
	expect 'failures | map(.check) == ["gpu.health"] and each(says("needs a reset"))'
}

# The library sleeps in the kernel, on a counter of a card that railhead does not read.
case_nvml_that_cannot_be_killed() {
	local counter
	power_on_with_nvml spare link=infiniband
	policy "ports = ( { address = \"$SPARE\"; role = \"unused\"; } );"
	: >/dev/nvidiactl
	start_daemon nvidia-persistenced
	counter=/sys/class/infiniband/$(rdma_of "$SPARE")/ports/1/hw_counters/out_of_buffer
	nvml_says 111111111111111111 "node file $counter"
	hang "$SPARE" QUERY_Q_COUNTER
	rh 0 check --read-timeout 6 --only gpu.health
	expect 'troubles | map([.check, .status]) == [["gpu.health", "warn"]]'
	for _ in second third; do
		rh 1 check --only gpu.health
		expect 'troubles | map(.check) == ["gpu.health"] and each(says("needs a reboot"))'
		same "the count of stuck processes" "$(count_processes railhead)" 1
	done
	knob "$SPARE" slow none
	wait_until 20 has_no_worker
	rh 0 check --only gpu.health
	expect 'troubles == []'
}

has_no_worker() {
	[[ $(count_processes railhead) == 0 ]]
}
