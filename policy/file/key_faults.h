/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a key's type and range cannot say. Each is the `fault` of a row in key_tables.c. */
#pragma once

const char *port_fault(void *owner);
const char *class_fault(void *owner);
const char *gpus_fault(void *owner);
const char *pcie_fault(void *owner);
const char *rails_fault(void *owner);
const char *infiniband_fault(void *owner);
const char *xids_fault(void *owner);
const char *prometheus_fault(void *owner);
const char *kubernetes_fault(void *owner);
const char *slurm_fault(void *owner);
