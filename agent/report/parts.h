/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A part is a GPU, an NVSwitch or a NIC function, as a flat JSON object that can outlive it:
 * "address", "kind", "name", "rail", "slot", "pci_id", and its known facts that are `recorded`.
 */
#pragma once

#include "policy/roles/rail_numbers.h"
#include "probes/base/json.h"

bool function_is_part(const struct function *function);
json_t *part_to_json(const struct rail_numbers *numbers, const struct function *function);
/* The node's own recorded facts. */
json_t *host_part_to_json(const struct host *host);

/* "rail 3 (mlx5_5, 0000:24:00.0, slot 34)", "GPU3 (0000:23:00.0, slot 24)" */
struct str part_name(const json_t *part);
/* "ConnectX-7, part MCX75310AAS-NEAT, serial MT2334X01234", as far as that is known. */
struct str part_identity(const json_t *part);
/* Each is "" where it is not known. */
const char *part_serial(const json_t *part);
const char *part_firmware(const json_t *part);
/* UNSET where a stored one is damaged. */
pci_address part_address(const json_t *part);

/* Whether that is its address, or its own name in any case: "GPU3", "mlx5_3" or "eth3". */
bool part_is_called(const json_t *part, const char *name);
/* Of "rail3", "rail 3", "rail-3" or "rail_3", in any case. UNSET for any other text. */
int rail_name_parse(const char *name);
