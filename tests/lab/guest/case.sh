#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# case.sh FOLDER SCENARIO FUNCTION runs it on a machine with a clean /run, /tmp and configuration.
# shellcheck disable=SC1090,SC1091
set -Eeuo pipefail
shopt -s inherit_errexit nullglob

# This folder lasts over reboots, and is kept on the host.
CASE_DIR=/lab/out/$1
cd "$CASE_DIR"

. /lab/sources/guest/cards.sh
. /lab/sources/guest/expect.sh
. /lab/sources/guest/node.sh
. /lab/sources/guest/observe.sh
. /lab/sources/guest/services.sh
. "/lab/sources/scenarios/$2.sh"

trap 'fail "\`$BASH_COMMAND\` exited $?"' ERR

# Ends this part of the case; the function runs once the guest has booted again.
reboot_into() {
	store_flash
	echo "$1" >"$CASE_DIR/next"
	exit 0
}

note "boot $BOOT: $3"
busybox mount -t tmpfs -o mode=755 tmpfs /run
busybox mount -t tmpfs tmpfs /tmp
busybox mount -o bind "$CASE_DIR/var" /var/lib/railhead
busybox rm -rf /etc/railhead/* /etc/modprobe.d/* /etc/nccl.conf* /usr/local/bin/{mst,mlx}config
"$3"
