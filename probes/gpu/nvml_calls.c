// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/gpu/nvml_calls.h"

#include <dlfcn.h>
#include <link.h>

/* The library is a link to libnvidia-ml.so.570.133.20. Its own answer would need it started. */
static struct text version_in_name(void *library)
{
	struct text version = { .is.state = FACT_ABSENT };
	AUTO_FREE char *path = NULL;
	struct link_map *map;
	const char *ending;

	if (dlinfo(library, RTLD_DI_LINKMAP, &map) == 0)
		path = realpath(map->l_name, NULL);
	ending = path ? text_after(basename(path), "libnvidia-ml.so.") : NULL;
	if (ending && strchr(ending, '.'))
		set_text(version, ending);
	return version;
}

#define RESOLVE(name, ...) ret_nvml->name = dlsym(library, "nvmlDevice" #name);

bool nvml_load(const char *path, struct nvml *ret_nvml, struct text *ret_version)
{
	void *library = dlopen(path, RTLD_LAZY);

	if (!library)
		return false;
	ret_nvml->init = dlsym(library, "nvmlInit_v2");
	ret_nvml->shutdown = dlsym(library, "nvmlShutdown");
	ret_nvml->find_gpu = dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2");
	NVML_GPU_CALLS(RESOLVE)
	*ret_version = version_in_name(library);
	return true;
}

int nvml_heed(const struct nvml_gpu *gpu, int code)
{
	if (code_is_a_fault(code))
		gpu->facts->gpu_code = number_of(code);
	return code;
}

struct fact nvml_fact(int code)
{
	switch (code) {
	case CODE_SUCCESS:
		return (struct fact){ .state = FACT_KNOWN };
	case CODE_INVALID_ARGUMENT: /* a field or a link that this driver does not know */
	case CODE_NOT_SUPPORTED:
	case CODE_NOT_FOUND:
	case CODE_FUNCTION_NOT_FOUND:
	case CODE_ARGUMENT_VERSION_MISMATCH:
		return (struct fact){ .state = FACT_ABSENT };
	case CODE_NO_PERMISSION:
	case CODE_OPERATING_SYSTEM:
		return fact_unreadable(EACCES);
	default:
		return fact_unreadable(EIO);
	}
}

struct number nvml_number(int code, uint64_t value)
{
	return (struct number){ .is = nvml_fact(code),
				.value = code ? 0 : (int64_t)MIN(value, NUMBER_MAX) };
}

struct counter nvml_counter(int code, uint64_t value)
{
	return (struct counter){ .is = nvml_fact(code),
				 .value = code ? 0 : (int64_t)MIN(value, (uint64_t)COUNTER_MAX) };
}

static bool holds_a_count(const struct nvml_field *field)
{
	if (field->type == VALUE_SIGNED_INT)
		return field->value.i32 >= 0;
	if (field->type == VALUE_SIGNED_LONG_LONG)
		return field->value.i64 >= 0;
	return field->type >= VALUE_UNSIGNED_INT && field->type <= VALUE_UNSIGNED_SHORT;
}

void nvml_ask_fields(const struct nvml_gpu *gpu, struct nvml_field *fields, size_t count)
{
	int code = nvml_ask(gpu, GetFieldValues, (int)count, fields);

	for_each_entry(field, fields, count) {
		if (code)
			field->code = code;
		else if (!nvml_heed(gpu, field->code) && !holds_a_count(field))
			field->code = CODE_NOT_SUPPORTED;
	}
}

/* The rest of the union may hold anything. */
uint64_t nvml_field_value(const struct nvml_field *field)
{
	switch (field->type) {
	case VALUE_UNSIGNED_SHORT:
		return field->value.u16;
	case VALUE_UNSIGNED_INT:
	case VALUE_SIGNED_INT:
		return field->value.u32;
	case VALUE_UNSIGNED_LONG:
		return field->value.ulong;
	default:
		return (uint64_t)field->value.i64;
	}
}
