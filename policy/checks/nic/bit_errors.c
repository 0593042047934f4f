// SPDX-License-Identifier: GPL-2.0-or-later
/* The share of a link's bits that arrive wrong, before and after forward error correction. */
#include <inttypes.h>

#include "policy/findings/check.h"
#include "policy/findings/counters.h"
#include "policy/findings/optics.h"

/* IEEE 802.3 lets a PAM4 lane have 2.4e-4 before FEC, and promises this after it. */
#define WORST_CORRECTED_RATE 1e-12
#define WORST_RAW_RATE 1e-5
#define WARNING_MARGIN 10

/* Over less than ten minutes, one bad codeword would look like a high rate. */
static double rate_over_a_spell(struct real rate, const struct counter *bits)
{
	int64_t seconds = MAX(bits->seconds, LEAST_RATE_SECONDS);

	return rate.value * (double)seconds / (double)MAX(seconds, SPELL_SECONDS);
}

static enum status status_after_fec(struct real rate, const struct counter *bits)
{
	double sustained = rate_over_a_spell(rate, bits);
	/* Between two runs that lie far apart, one burst looks like many spells. */
	bool recurs = bits->hour.spells >= RECURRING_SPELLS && bits->day.rise > bits->rise;

	if (sustained > WORST_CORRECTED_RATE && recurs)
		return STATUS_FAIL;
	return sustained > WORST_CORRECTED_RATE / WARNING_MARGIN ? STATUS_WARN : STATUS_PASS;
}

static bool note_if_unmeasured(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;
	const char *reason = NULL;

	if (note_if_unread(judge, function, nic->corrected_bits.is, "its bit errors") ||
	    note_if_unread(judge, function, nic->uncorrected_bits.is, "its bit errors") ||
	    note_if_unread(judge, function, nic->speed.is, "its speed"))
		return true;
	if (!nic->corrected_bits.value && !nic->uncorrected_bits.value)
		reason = "the card has counted no bit errors, as on a link without FEC";
	else if (!nic->corrected_bits.seconds || !nic->uncorrected_bits.seconds)
		reason = "there is no earlier reading of its counters to compare with";
	/* Bits are not read while the link is down, so their baseline may be from before that. */
	else if (nic->link_losses.rise ||
		 (nic->link_losses.seconds &&
		  nic->uncorrected_bits.seconds > nic->link_losses.seconds))
		reason = "its link went down lately, which leaves bit errors behind";
	if (reason)
		note_skip(judge, WHY_NOT_IN_SOURCE, function, "is not judged: %s", reason);
	return reason;
}

static struct finding *note_damage(struct judge *judge, const struct function *function,
				   enum status status, double rate)
{
	const struct counter *bits = &function->nic.uncorrected_bits;
	struct finding *finding =
		note(judge, status, function,
		     "has bit errors that FEC could not repair: %" PRId64
		     " in %s, a rate of %.1e (%" PRId64 " in %s)",
		     bits->rise, span_text(bits->seconds).s, rate, MAX(bits->day.rise, bits->rise),
		     span_text(MAX(bits->day.seconds, bits->seconds)).s);

	contrast(finding, str_format("%.1e after FEC", rate),
		 str_format("at most %.0e", WORST_CORRECTED_RATE / WARNING_MARGIN));
	return finding;
}

static struct finding *note_thin_margin(struct judge *judge, const struct function *function,
					double rate)
{
	struct finding *finding =
		note(judge, STATUS_WARN, function,
		     "has a raw bit error rate of %.1e over %s, which FEC only just repairs", rate,
		     span_text(function->nic.corrected_bits.seconds).s);

	contrast(finding, str_format("%.1e before FEC", rate),
		 str_format("at most %.0e", WORST_RAW_RATE));
	return finding;
}

static void judge_port_ber(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct nic *nic = &function->nic;
	struct real raw = bit_error_rate(nic, &nic->corrected_bits);
	struct real left = bit_error_rate(nic, &nic->uncorrected_bits);
	enum status status = status_after_fec(left, &nic->uncorrected_bits);
	struct finding *finding;

	if (nic->link_type.value != LINK_ETHERNET || port_is_down(port) ||
	    note_if_unmeasured(judge, function))
		return;
	if (status == STATUS_PASS && raw.value <= WORST_RAW_RATE) {
		note(judge, STATUS_PASS, function,
		     "has a bit error rate of %.1e before FEC and %.1e after it, over %s",
		     raw.value, left.value, span_text(nic->corrected_bits.seconds).s);
		return;
	}
	if (note_if_told(judge, CHECK_port_errors, function, MAX(status, STATUS_WARN)))
		return;
	if (status == STATUS_PASS)
		finding = note_thin_margin(judge, function, raw.value);
	else
		finding = note_damage(judge, function, status, left.value);
	tell_age(finding, nic->statistics_age);
	advise_on_cable(finding, nic);
}

const struct check check_port_ber = {
	.id = CHECK_port_ber,
	.judge_port = judge_port_ber,
	.scope = SCOPE_TYPED,
	.can_fail = true,
	.follows_apply = true,
	.is_hardware = true,
	.finds = "Checks the bit error rate, which is the share of bits that arrive wrong, before "
		 "and after forward error correction (FEC). Warns above 1e-5 before FEC, or above "
		 "1e-13 after it. Fails above 1e-12 after FEC, once such errors have come at "
		 "three separate times within an hour.",
	.reads = "`rx_corrected_bits_phy` and `rx_pcs_symbol_err_phy` in ethtool's statistics "
		 "of an mlx5 Ethernet port, over the last ten minutes. It needs no traffic. Ten "
		 "minutes in which the link went down are not judged.",
	.matters = "Every fast link has some wrong bits, and FEC repairs them. Each one that it "
		   "cannot repair costs a packet, and RDMA then sends many packets again.",
	.mend = "Clean and reseat the cable. If the errors go on, replace it.",
};
