/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading a machine, or a captured tree of one, into a struct node. The inventory finds what is
 * there; the caller works out the roles, and asks for as much of each port as its role needs.
 */
#pragma once

#include "probes/base/dir.h"
#include "probes/machine/reader.h"

struct survey {
	const struct machine *machine;
	struct node *node;
	struct questions questions;
	int64_t deadline_ms; /* on clock_now_ms() */
};

/* Starts the machine's time limit, which the inventory, the files and the details share. */
void survey_begin(struct survey *survey, const struct machine *machine, struct node *node,
		  unsigned int wants);
/* Once the inventory is taken. A function that it did not find is ignored. */
void survey_take_interest(struct survey *survey, pci_address address, enum interest interest);

/* These two fail only where no report could be made. The first replaces the node's content. */
int survey_inventory(struct survey *survey, struct error *err);
int survey_files(struct survey *survey, struct error *err);
void survey_details(struct survey *survey);
/* Each of these two starts a limit of its own, counted from the call. */
void survey_extras(struct survey *survey);
void survey_slow_facts(struct survey *survey, int64_t limit_ms);
