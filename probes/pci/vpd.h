/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Vital Product Data: part and serial numbers, and the mark of an NVSwitch management chip. */
#pragma once

#include "probes/facts/node.h"

#define VPD_NVSWITCH_MARK "SW_MNG"

void vpd_parse(const uint8_t *data, size_t size, struct function *function);
