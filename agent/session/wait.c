// SPDX-License-Identifier: GPL-2.0-or-later
/* Waiting for what may yet come right, such as a link that is training. */
#include "agent/cli/console.h"
#include "agent/session/service.h"
#include "agent/session/session.h"
#include "policy/findings/check.h"
#include "policy/judge/judge.h"
#include "probes/base/clock.h"
#include "probes/machine/counters.h"

#define POLL_MS 500
#define MOST_MS_BETWEEN_PROBES 5000

/* A probe costs every card dozens of firmware commands, and this costs none. */
static bool link_is_still_down(const struct session *session, const struct function *port)
{
	struct number changes;
	struct dir netdev;

	if (!port || !is_false(port->nic.carrier) || !port->nic.link_life.s[0])
		return false;
	netdev = netdev_dir(&session->machine.root, port);
	changes = read_number(&netdev, "carrier_changes", FACT_UNSEEN);
	return text_equal(netdev_link_life(&netdev, changes).s, port->nic.link_life.s);
}

static void tell_wait(const struct finding *awaited, int64_t left_ms)
{
	struct str line = str_format("Waiting up to %d s: %s", (int)howmany(left_ms, MS_PER_SECOND),
				     awaited->message);

	console_progress(line.s);
	service_status(line.s);
}

int session_wait(struct session *session, int64_t deadline_ms, const struct check_set *only,
		 struct error *err)
{
	int64_t now = clock_now_ms(), probed_at = now;
	int r = 0;

	while (r == 0 && !session->options->from && now < deadline_ms) {
		const struct finding *awaited = findings_awaited(&session->findings, only);

		if (!awaited)
			break;
		tell_wait(awaited, deadline_ms - now);
		clock_sleep_ms(MIN(POLL_MS, deadline_ms - now));
		now = clock_now_ms();
		if (now < MIN(deadline_ms, probed_at + MOST_MS_BETWEEN_PROBES) &&
		    link_is_still_down(session, awaited->subject))
			continue;
		r = session_observe(session, err);
		now = probed_at = clock_now_ms();
	}
	console_progress("");
	return r;
}
