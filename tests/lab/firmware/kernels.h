/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the kernels that the lab runs differ. */
#pragma once

#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#include <linux/unaligned.h>
#define DRIVER_ASKS_WHO_OWNS_BUFFERS
#else
#include <asm/unaligned.h>
#endif
