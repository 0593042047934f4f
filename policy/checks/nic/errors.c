// SPDX-License-Identifier: GPL-2.0-or-later
/* Flaps and error counters of ports. */
#include <inttypes.h>

#include "policy/findings/check.h"
#include "policy/findings/counters.h"
#include "policy/findings/optics.h"

/* A day's limits, as multiples of an hour's. */
#define DAY_WARNING 2
#define DAY_OF_FLAPS 4
/* Beside a burst, less than a limit divided by this is no more than a sound link's stray errors. */
#define STRAY_DIVISOR 10
/* More than fit in the codewords that FEC gives up at one time. */
#define MOST_FRAMES_AN_ERROR 100

enum damage {
	FLAPS,
	BITS,
	FRAMES /* which a cut-through switch passes on, from whatever link damaged them */
};

struct watched {
	const char *name;
	const struct counter *counter;
	int limit;
	enum damage damage;
};

/* A counter past a limit, over the shortest period that shows it. */
struct excess {
	enum status status;
	struct period period;
	int64_t limit;
	bool has_ended; /* only its day still shows it */
};

static int64_t rise_during(const struct counter *counter, const struct excess *excess)
{
	return excess->has_ended ? counter->day.rise : MAX(counter->rise, counter->hour.rise);
}

/* Where FEC is at work and has left too few errors, the frames were damaged before this cable. */
static bool wire_is_clean(const struct nic *nic, const struct excess *frames)
{
	int64_t own = rise_during(&nic->uncorrected_bits, frames) +
		      rise_during(&nic->wire_symbol_errors, frames);

	return nic->corrected_bits.rise && nic->uncorrected_bits.day.seconds &&
	       own * MOST_FRAMES_AN_ERROR < frames->period.rise;
}

static bool keeps_coming(struct period period, int64_t limit, int64_t seconds)
{
	return period_reaches(period, limit, seconds) && period.spells >= RECURRING_SPELLS &&
	       STRAY_DIVISOR * (period.rise - period.burst) >= limit;
}

/* A burst fails for ten minutes. For longer, it takes errors that keep coming. */
static struct excess excess_of(const struct watched *row)
{
	const struct counter *counter = row->counter;
	struct period hour = counter->hour, day = counter->day;
	int64_t limit = row->limit;

	if (counter_is_rising(counter, row->limit))
		return (struct excess){ STATUS_FAIL, counter_recent(counter), limit };
	if (keeps_coming(hour, limit, HOUR_SECONDS))
		return (struct excess){ STATUS_FAIL, hour, limit };
	if (row->damage == FLAPS &&
	    period_reaches(spells_of(day), DAY_OF_FLAPS * limit, DAY_SECONDS))
		return (struct excess){ STATUS_FAIL, day, DAY_OF_FLAPS * limit };
	if (keeps_coming(day, DAY_WARNING * limit, DAY_SECONDS))
		return (struct excess){ STATUS_WARN, day, DAY_WARNING * limit, .has_ended = true };
	return (struct excess){ STATUS_PASS };
}

struct summary {
	enum status status;
	bool has_ended, from_elsewhere; /* true of all that were counted */
	struct str rises, limits;
	char totals[384];
};

static void add_excess(struct summary *summary, const struct nic *nic, const struct watched *row)
{
	struct period day = row->counter->day;
	struct excess excess = excess_of(row);
	bool from_elsewhere = row->damage == FRAMES && wire_is_clean(nic, &excess);

	if (excess.status == STATUS_PASS)
		return;
	summary->status = MAX(summary->status, from_elsewhere ? STATUS_WARN : excess.status);
	summary->has_ended &= excess.has_ended;
	summary->from_elsewhere &= from_elsewhere;
	str_join(&summary->rises, ", ", "%s +%" PRId64, row->name, excess.period.rise);
	str_join(&summary->limits, ", ", "%s under +%" PRId64, row->name, excess.limit);
	text_append(summary->totals, sizeof(summary->totals), "%s%s +%" PRId64 " in %s",
		    summary->totals[0] ? ", " : "", row->name, excess.period.rise,
		    span_text(excess.period.seconds).s);
	if (day.rise > excess.period.rise)
		text_append(summary->totals, sizeof(summary->totals), " (+%" PRId64 " in %s)",
			    day.rise, span_text(day.seconds).s);
}

static void note_errors(struct judge *judge, const struct function *function,
			const struct summary *summary)
{
	struct finding *finding = note(judge, summary->status, function, "has %s errors: %s",
				       summary->has_ended ? "had many" : "rising", summary->totals);

	tell_age(finding, function->nic.statistics_age);
	contrast(finding, summary->rises, summary->limits);
	/* It goes on for a day after a repair, and must not keep a drain that long. */
	finding->may_be_normal = summary->has_ended;
	if (summary->from_elsewhere) {
		advise(finding, "Its own cable is clean, so a switch passes on frames that another "
				"link has damaged. Find that link by the switches' counters.");
		return;
	}
	advise_on_cable(finding, &function->nic);
	advise(finding, "After the repair, `railhead clear %s` forgets these errors.",
	       address_text(function->address).s);
}

static bool note_if_carrier_is_lost(struct judge *judge, const struct function *function)
{
	struct watched row = { .counter = &function->nic.carrier_losses,
			       .limit = judge->policy->errors.link_downed,
			       .damage = FLAPS };
	struct excess excess = excess_of(&row);
	struct finding *finding;

	if (excess.status == STATUS_PASS)
		return false;
	finding = note(judge, STATUS_WARN, function, "has lost its carrier %" PRId64 " times in %s",
		       excess.period.rise, span_text(excess.period.seconds).s);
	contrast(finding, str_format("carrier losses +%" PRId64, excess.period.rise),
		 str_format("carrier losses under +%" PRId64, excess.limit));
	finding->may_be_normal = excess.has_ended;
	advise(finding, "On this driver a change of MTU, rings or channels does that too, and the "
			"link's own count cannot be read here. If nobody tuned the interface, "
			"check the cable.");
	return true;
}

static void note_saturation(struct judge *judge, const struct function *function)
{
	advise(note(judge, STATUS_WARN, function,
		    "has saturated counters, which are at their highest value and can show no "
		    "further errors: %s",
		    function->nic.saturated.value),
	       "Note their values and reset them from the fabric (`perfquery -R`); railhead never "
	       "clears a counter.");
}

static void note_quiet(struct judge *judge, const struct function *function,
		       const struct watched *watched, size_t count)
{
	struct str totals = { "" };
	int64_t seconds = 0;

	for_each_entry(row, watched, count) {
		int64_t rise = MAX(row->counter->day.rise, row->counter->rise);

		seconds = MAX(seconds, MAX(row->counter->day.seconds, row->counter->seconds));
		if (rise)
			str_join(&totals, ", ", "%s +%" PRId64, row->name, rise);
	}
	if (!seconds)
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: there is no earlier reading of its counters to compare "
			  "with");
	else if (!totals.s[0])
		note(judge, STATUS_PASS, function, "has had no errors in %s", span_text(seconds).s);
	else
		note(judge, STATUS_PASS, function, "is within its error limits: %s in %s", totals.s,
		     span_text(seconds).s);
}

static void judge_port_errors(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct nic *nic = &function->nic;
	const struct error_limits *most = &judge->policy->errors;
	bool by_carrier = function_carrier_shows_flaps(function);
	const struct counter *flaps = by_carrier ? &nic->carrier_losses : &nic->link_losses;
	/* clang-format off */
	const struct watched watched[] = {
		{ "link_downed", &nic->link_downed, most->link_downed, FLAPS },
		/* Whether the InfiniBand counters count on an Ethernet port is not documented. */
		{ by_carrier ? "carrier losses" : "link losses", flaps, most->link_downed, FLAPS },
		{ "link_error_recovery", &nic->link_error_recovery, most->link_error_recovery, BITS },
		{ "symbol_error", &nic->symbol_error, most->symbol_error, BITS },
		{ "rx_symbol_err_phy", &nic->wire_symbol_errors, most->symbol_error, BITS },
		{ "port_rcv_errors", &nic->port_rcv_errors, most->port_rcv_errors, FRAMES },
		{ "rx_crc_errors", nic_crc_errors(nic), most->crc_errors, FRAMES },
		{ "local_link_integrity_errors", &nic->local_link_integrity_errors,
		  most->local_link_integrity_errors, BITS },
		{ "excessive_buffer_overrun_errors", &nic->excessive_buffer_overrun_errors,
		  most->excessive_buffer_overrun_errors, BITS },
	};
	/* clang-format on */
	struct summary summary = { .has_ended = true, .from_elsewhere = true };
	struct fact is = { .state = FACT_UNSEEN };

	/* A link that is down already has a finding from port.state. */
	if (port_is_down(port))
		return;
	for_each_row(row, watched) {
		if (row->counter->is.state > is.state)
			is = row->counter->is;
		add_excess(&summary, nic, row);
	}
	/* A counter that is unread might have failed, so a mere warning must not hide it. */
	if (summary.status != STATUS_FAIL && is.state == FACT_UNREADABLE &&
	    note_if_unread(judge, function, is, "its error counters"))
		return;
	if (summary.status != STATUS_PASS)
		note_errors(judge, function, &summary);
	else if (unseen(*flaps) && note_if_carrier_is_lost(judge, function))
		return;
	else if (known(nic->saturated))
		note_saturation(judge, function);
	else if (!note_if_unread(judge, function, is, "its error counters"))
		note_quiet(judge, function, watched, ARRAY_SIZE(watched));
}

const struct check check_port_errors = {
	.id = CHECK_port_errors,
	.judge_port = judge_port_errors,
	.scope = SCOPE_TYPED,
	.can_fail = true,
	.follows_apply = true,
	.is_hardware = true,
	.finds = "Fails if a link flaps, or its error counters rise, by more than the limits "
		 "under `errors`. That may be one burst within ten minutes, or errors that keep "
		 "coming over an hour. Flaps also count over a day. Warns of a day with many "
		 "errors, and of a counter that is stuck at its highest value.",
	.reads = "The port's `counters` and its CRC errors. railhead compares them with what "
		 "earlier runs of this boot kept, so the first run of a boot skips this check. On "
		 "an mlx5 Ethernet port, flaps are ethtool's `link_down_events_phy`. Where that "
		 "cannot be read, losses of the carrier only warn. With other drivers, each loss "
		 "of the carrier is a flap.",
	.matters = "A bad cable causes retries and flaps while its port still shows as active.",
	.mend = "Clean and reseat the cable. If the errors go on, replace it. Then run `railhead "
		"clear`.",
};
