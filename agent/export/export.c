// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/commands.h"

int command_export(const struct options *options, struct error *err)
{
	return error_set(err, -ENOSYS, "export is not written yet");
}
