// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/commands.h"

int command_fleet(const struct options *options, struct error *err)
{
	return error_set(err, -ENOSYS, "fleet is not written yet");
}
