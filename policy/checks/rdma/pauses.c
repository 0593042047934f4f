// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/rdma/pauses.h"

#include <inttypes.h>

#include "policy/findings/counters.h"

#define US_PER_SECOND 1e6

/* Pauses are how PFC works. They are a fault on one rail alone, or when they are all it does. */
#define ODD_PAUSE_SHARE 0.1
#define ODD_PAUSE_FACTOR 4
#define STORM_SHARE 0.5

#define HOST_ADVICE                                                                           \
	"The likely cause is this host, which does not take data from the card fast enough. " \
	"Look at the `pcie` checks of this rail and its GPU, and at the IOMMU."

static double share_of_time(const struct counter *microseconds)
{
	double seconds = (double)MAX(microseconds->seconds, LEAST_RATE_SECONDS);

	return MIN((double)microseconds->rise / US_PER_SECOND / seconds, 1.0);
}

/* Whether it lies far above what at least half of the other busy rails have. */
static bool stands_out(const struct layout *layout, const struct nic *nic, bool of_pausing)
{
	double own = share_of_time(of_pausing ? &nic->pausing_us : &nic->paused_us);
	size_t others = 0, far_below = 0;

	if (own > STORM_SHARE || own <= ODD_PAUSE_SHARE)
		return own > STORM_SHARE;
	for_each_rail(rail, layout) {
		const struct nic *other = &rail->function->nic;
		double share = share_of_time(of_pausing ? &other->pausing_us : &other->paused_us);

		if (other == nic || !nic_is_busy(other))
			continue;
		others++;
		far_below += share * ODD_PAUSE_FACTOR < own;
	}
	return others && 2 * far_below >= others;
}

struct finding *note_storm(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	const struct counter *errors = &nic->pause_storm_errors;
	int64_t count = MAX(errors->rise, nic->pause_storm_warnings.rise);
	struct finding *finding;

	if (period_reaches(spells_of(errors->hour), RECURRING_SPELLS, HOUR_SECONDS)) {
		count = errors->hour.rise;
		finding = note(judge, STATUS_FAIL, function,
			       "keeps causing pause storms: it stalled %" PRId64
			       " times in %s, and each time had to drop packets",
			       count, span_text(errors->hour.seconds).s);
	} else if (count) {
		finding = note(judge, STATUS_WARN, function,
			       "caused a pause storm: it stalled and held up the switch %" PRId64
			       " time%s in %s",
			       count, plural(count), span_text(errors->seconds).s);
	} else {
		return NULL;
	}
	tell_age(finding, nic->statistics_age);
	contrast(finding, str_format("%" PRId64 " pause storm%s", count, plural(count)),
		 str_format("none"));
	advise(finding, HOST_ADVICE " If it goes on, reboot the node, and then replace the card.");
	return finding;
}

static struct finding *note_pause(struct judge *judge, const struct function *function,
				  const char *verb, const struct counter *time)
{
	int percent = (int)(100 * share_of_time(time));
	struct finding *finding =
		note(judge, STATUS_WARN, function, "%s for %d%% of the last %s", verb, percent,
		     span_text(MAX(time->seconds, LEAST_RATE_SECONDS)).s);

	tell_age(finding, function->nic.statistics_age);
	contrast(finding, str_format("%d%% paused", percent),
		 str_format("at most %d%%", (int)(100 * ODD_PAUSE_SHARE)));
	return finding;
}

struct finding *note_pausing(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	struct finding *finding;

	if (!stands_out(judge->layout, nic, true))
		return NULL;
	finding = note_pause(judge, function, "paused its switch", &nic->pausing_us);
	advise(finding, HOST_ADVICE);
	if (nic->pcie_stalls.rise)
		advise(finding, "The card waited for the PCIe bus in %" PRId64 " of those seconds.",
		       nic->pcie_stalls.rise);
	return finding;
}

struct finding *note_paused(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	struct finding *finding;

	if (!stands_out(judge->layout, nic, false))
		return NULL;
	finding = note_pause(judge, function, "was paused by its switch", &nic->paused_us);
	if (nic->rp_cnp_handled.seconds && !nic->rp_cnp_handled.rise)
		advise(finding, "No congestion notification came, so the likely cause is the "
				"switch: ECN is off there, or starts later than PFC.");
	else
		advise(finding, "The likely cause lies behind the switch: a slow receiver or a "
				"congested link. Run `railhead fleet` over the job's nodes.");
	return finding;
}
