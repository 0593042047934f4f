/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loading NVML, and turning its answers into facts. Only ever in a worker. */
#pragma once

#include "probes/facts/node.h"
#include "probes/gpu/nvml_abi.h"

#define NVML_MEMBER(name, ...) int (*name)(void *handle, __VA_ARGS__);

/* A call that the library lacks is NULL. */
struct nvml {
	int (*init)(void);
	int (*shutdown)(void);
	int (*find_gpu)(const char *address, void **ret_handle);
	NVML_GPU_CALLS(NVML_MEMBER)
};

struct nvml_gpu {
	const struct nvml *nvml;
	void *handle; /* of no use while its `gpu_code` is an error */
	struct function *facts;
};

/* Loads it without starting it, which touches no GPU. Returns whether there is one. */
bool nvml_load(const char *path, struct nvml *ret_nvml, struct text *ret_version);

/* Returns the call's code. A GPU that has turned out to be lost is asked nothing more. */
#define nvml_ask(gpu, call, ...)                                                             \
	((gpu)->facts->gpu_code.value ? (int)(gpu)->facts->gpu_code.value                    \
	 : (gpu)->nvml->call ? nvml_heed(gpu, (gpu)->nvml->call((gpu)->handle, __VA_ARGS__)) \
			     : CODE_FUNCTION_NOT_FOUND)

/* Keeps a code that speaks of the whole GPU, and returns `code`. */
int nvml_heed(const struct nvml_gpu *gpu, int code);

/* What a code says of the fact that was asked for. */
struct fact nvml_fact(int code);
struct number nvml_number(int code, uint64_t value);
struct counter nvml_counter(int code, uint64_t value);

/* Fills each field's code, whatever becomes of the call. */
void nvml_ask_fields(const struct nvml_gpu *gpu, struct nvml_field *fields, size_t count);
uint64_t nvml_field_value(const struct nvml_field *field);

void nvml_read_health(const struct nvml_gpu *gpu);
void nvml_read_links(const struct nvml_gpu *gpu);
