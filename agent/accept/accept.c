// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/commands.h"

int command_accept(const struct options *options, struct error *err)
{
	return error_set(err, -ENOSYS, "accept is not written yet");
}
