// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/session.h"

void session_ask_fabric(struct session *session)
{
}
