/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Talking to systemd. All of it does nothing, or fails cleanly, where there is none. */
#pragma once

#include "probes/base/error.h"

struct session;

void service_status(const char *text);
/* Each fault and change as a journal entry with fields, when running as a unit. */
void service_log(const struct session *session);
int service_reboot(struct error *err);
