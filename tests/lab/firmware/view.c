// SPDX-License-Identifier: GPL-2.0-or-later
/* The firmware's own view, as text. The driver's answers can differ from it. */
#include "card.h"

#define SHOW(...) (size += sysfs_emit_at(text, size, __VA_ARGS__))
/* `element` is an expression in i. */
#define SHOW_LIST(name, count, separator, element)                              \
	do {                                                                    \
		for (int i = 0; i < (count); i++)                               \
			SHOW("%s%u", i ? separator : name "=", (u32)(element)); \
		SHOW("\n");                                                     \
	} while (0)
#define CNP(field) MLX5_GET(cong_control_r_roce_ecn_np, qos->notification, field)
#define BUFFER(priority, field) MLX5_GET(bufferx_reg, buffer_of_priority(qos, priority), field)

ssize_t view_registers(const struct card *card, char *text)
{
	const struct qos *qos = &card->qos;
	int size = 0;

	SHOW("port=%s\n", card->port.admin_up ? "on" : "off");
	SHOW("mtu=%u\n", card->port.mtu);
	SHOW("dcbx=%s\n", card->knobs.dcbx_firmware ? "firmware" : "host");
	SHOW("trust=%s\n", qos->trust == MLX5_QPTS_TRUST_DSCP ? "dscp" : "pcp");
	SHOW_LIST("dscp_map", DSCP_VALUES, "", qos->dscp_priority[i]);
	SHOW("pfc=%02x,%02x\n", qos_pfc(card, qos->pfc_tx), qos_pfc(card, qos->pfc_rx));
	SHOW("pause=%u,%u\n", qos->pause_tx, qos->pause_rx);
	SHOW_LIST("classes", PRIORITIES, ",", qos->priority_class[i]);
	SHOW_LIST("groups", PRIORITIES, ",", qos->classes[i].group);
	SHOW_LIST("shares", PRIORITIES, ",", qos->classes[i].share);
	SHOW_LIST("rates", PRIORITIES, ",", qos->classes[i].rate);
	SHOW_LIST("lossless", PRIORITIES, ",", !BUFFER(i, lossy));
	SHOW_LIST("buffer_cells", PRIORITIES, ",", BUFFER(i, size));
	SHOW_LIST("short_of_headroom", PRIORITIES, ",", buffer_lacks_headroom(card, i));
	SHOW("buffers=%s\n", qos->host_owns_buffers ? "host" : "firmware");
	SHOW("ecn=%02x,%02x\n", qos->ecn_priorities[0], qos->ecn_priorities[1]);
	SHOW("cnp_dscp=%u\n", CNP(cnp_dscp));
	SHOW("cnp_priority=%u\n", CNP(cnp_802p_prio));
	SHOW("cnp_priority_mode=%u\n", CNP(cnp_prio_mode));
	return size;
}

ssize_t view_commands(const struct card *card, char *text)
{
	int size = 0;

	for (int i = 0; i < MAX_TALLIES && card->tallies[i].count; i++)
		SHOW("%u %s\n", card->tallies[i].count, card->tallies[i].name);
	return size;
}
