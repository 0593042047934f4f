/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether Kubernetes may place pods on the node. The labels and the detector both follow it. */
#pragma once

#include "agent/publish/excuses.h"
#include "agent/session/session.h"
#include "probes/base/json.h"

struct admission {
	bool in_service;
	const char *excuse; /* for which it is in service though not ready, or NULL */
	struct doubts doubts;
};

/* From this run and the last published one, so call it before that one's verdict is replaced. */
struct admission admission_decide(const struct session *session);
/* Beside the report that this run has published. */
void admission_save(const struct session *session, const struct admission *admission);
/* The excuse that was saved with this published report, or an empty text. */
struct str admission_excuse_for(const struct machine *machine, const struct host *host,
				const json_t *report);
