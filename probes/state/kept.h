/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Readings that are slow, or need another program, are made by few runs. They are kept in the run
 * folder, so that every other run, such as a job's prolog, judges the same facts.
 */
#pragma once

#include "probes/machine/machine.h"

/* Each takes a set of enum want. */

/* Fills in the kept readings that these wants would give, each with its age. */
void kept_recall(const struct machine *machine, struct node *node, unsigned int wants);
/* Keeps what this run has for these wants, if the machine keeps state. */
void kept_store(const struct machine *machine, const struct node *node, unsigned int wants);
/* After a change or a repair: the next run that needs them reads them itself. */
void kept_forget(const struct machine *machine, unsigned int wants);
