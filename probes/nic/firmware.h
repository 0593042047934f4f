/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A card's stored link types, and the port layout that goes with them. */
#pragma once

#include "probes/nic/firmware_tool.h"

/* From 1. It is the function's number plus one, unless a query has found that it shares a port. */
int firmware_port_of(const struct function *function);
/* "LINK_TYPE_P2". All are reached through function 0. */
struct str firmware_parameter(int port);

struct link_type_row {
	enum link_type current; /* LINK_NONE where the firmware cannot tell */
	enum link_type next;
	bool read_only;
};

/* Returns 0, -EOPNOTSUPP where the tool offers none, or -EBADMSG. */
int firmware_parse_query(const char *output, const char *parameter, struct link_type_row *ret_row);

/* Asks for one port's link type. */
int firmware_ask(const struct machine *machine, pci_address card, int port,
		 struct link_type_row *ret_row, struct error *err);

struct firmware_port {
	pci_address address;
	pci_address card;	      /* the same for all ports that share one firmware */
	enum link_type layout_unless; /* its layout is asked for too, unless this type is stored;
					 LINK_NONE for never */
};

/* Both are given the ports of one card, in the order of their addresses. */
struct card_question {
	void *context;
	/* In a worker. */
	void (*ask)(void *context, const struct firmware_port *ports, size_t count);
	/* In the parent, where that did not end. */
	void (*fail)(void *context, const struct firmware_port *ports, size_t count,
		     const char *message);
};

/* All cards at once, and one tool at a time on each. It sorts `ports`. */
void firmware_ask_cards(const struct machine *machine, const struct card_question *question,
			struct firmware_port *ports, size_t count);

/* Fills in the ports' next-boot link types. */
void firmware_query(const struct machine *machine, struct node *node, struct firmware_port *ports,
		    size_t count);
