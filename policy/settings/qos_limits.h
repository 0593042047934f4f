/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rate limits and receive buffers, either of which can defeat a QoS that is otherwise right. */
#pragma once

#include "policy/settings/settings.h"

struct buffer_shortage {
	int priority, buffer;
	int64_t size, needed; /* bytes */
};

/* Whether a priority with PFC has a buffer that is too small at the port's speed. */
bool limits_find_shortage(const struct layout *layout, const struct function *function,
			  struct buffer_shortage *ret_shortage);

/*
 * Whether a change of flow control has moved a priority to another buffer. The driver never does
 * that, so the buffers are then the firmware's. `before` and `now` give each priority's buffer.
 */
bool firmware_has_moved_buffers(const struct byte_list *before, const uint8_t *now);
