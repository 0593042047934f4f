#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Process 1 of the guest. Runs each "FOLDER SCENARIO FUNCTION" line of /lab/out/queue, then ends.

export PATH=/usr/local/bin:/usr/sbin:/usr/bin LC_ALL=C HOME=/root
CASE_SECONDS=240

mount_kernel_files() {
	busybox mount -t debugfs debugfs /sys/kernel/debug
	busybox mount -t securityfs securityfs /sys/kernel/security
	busybox mount -t cgroup2 cgroup /sys/fs/cgroup
	ln -s /proc/self/fd /dev/fd
	ln -s /proc/self/fd/0 /dev/stdin
	ln -s /proc/self/fd/1 /dev/stdout
	ln -s /proc/self/fd/2 /dev/stderr
	ip link set lo up
	echo lab >/proc/sys/kernel/hostname
}

# All of this happens in the overlay: the host's own files are out of reach.
hide_host() {
	rm -rf /etc/railhead /etc/modprobe.d /usr/lib/modprobe.d /usr/lib/modules /.dockerenv \
		/usr/{bin,sbin}/mlxconfig /{etc,usr/lib}/systemd/system/slurmd.service*
	# libibverbs loads every provider that is named here, which is slow under emulation.
	find /etc/libibverbs.d -type f ! -name mlx5.driver ! -name rxe.driver -delete
	mkdir -p /etc/railhead /etc/modprobe.d /var/lib/railhead
	busybox mount -t tmpfs -o mode=755 tmpfs /usr/local/bin
	cp /lab/out/railhead /lab/rig/bin/* /usr/local/bin/
}

load_hardware() {
	ln -s /lab/rig/modules/good-upstream/lib/modules /usr/lib/modules
	modprobe -a lab_firmware mlx5_core nvidia configfs
	busybox mount -t configfs configfs /sys/kernel/config
}

record_status() {
	local dir=$1 status=$2 complaints
	complaints=$(busybox dmesg -c)
	if [[ $complaints =~ WARNING:|BUG:|Oops|lab_firmware:\ no\ model ]]; then
		printf 'FAILED: the kernel complained\n%s\n' "$complaints" >>"$dir/log"
		status=1
	fi
	echo "$complaints" >>"$dir/dmesg"
	echo "$status" >"$dir/status"
}

# A reset ends QEMU at once, where powering off would wait a minute for each dead card.
end_guest() {
	echo b >/proc/sysrq-trigger
	sleep 60
}

# A cgroup holds all that the case starts, and a mount namespace all that it mounts.
run_case() { # FOLDER SCENARIO FUNCTION
	local dir=/lab/out/$1 group=/sys/fs/cgroup/$1 status knob
	mkdir "$group"
	(
		echo "$BASHPID" >"$group/cgroup.procs"
		exec busybox timeout -s KILL "$CASE_SECONDS" busybox unshare -m \
			bash /lab/sources/guest/case.sh "$@"
	) </dev/null >>"$dir/log" 2>&1
	status=$?
	for knob in /sys/kernel/lab/*/{slow,refuse,ignore,signal_at}; do
		[[ ! -e $knob ]] || echo none >"$knob"
	done
	echo 1 >"$group/cgroup.kill"
	until [[ $(<"$group/cgroup.events") == "populated 0"* ]]; do sleep 0.05; done
	record_status "$dir" "$status"
}

# Such a case shares the machine with systemd, which takes this process's place
# once the case has prepared the boot.
run_case_under_systemd() {
	local dir=/lab/out/$1
	mkfifo /lab/prepared
	(
		busybox timeout -s KILL $((2 * CASE_SECONDS)) \
			bash /lab/sources/guest/case.sh "$@"
		record_status "$dir" $?
		# A reboot that systemd has begun is left to it.
		[[ ! -e /run/lab/reboot ]] || sleep 60
		end_guest
	) </dev/null >>"$dir/log" 2>&1 &
	read -r </lab/prepared
	exec /lib/systemd/systemd --unit=multi-user.target
}

main() {
	local words
	set -ea
	# shellcheck disable=SC1091
	. /lab/out/environment
	set +a
	[[ ${LAB_SWEEP:-} != all ]] || CASE_SECONDS=2400
	mount_kernel_files
	hide_host
	load_hardware
	set +e
	while read -ra words; do
		[[ ! ${UNDER_SYSTEMD:-} ]] || run_case_under_systemd "${words[@]}"
		run_case "${words[@]}"
	done </lab/out/queue
	end_guest
}

# It removes files and loads drivers, so it must never run on the host.
[[ $$ == 1 && -e /lab/out/queue ]] && main
