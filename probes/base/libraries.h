/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Libraries that a machine may lack, or that most checks never use and would pay for linking.
 * They are loaded by the run that needs them: `libkmod.unref(...)` is `kmod_unref(...)`.
 * A call in a list of newer ones is NULL where the library is too old for it.
 */
#pragma once

#include <infiniband/mad.h>
#include <infiniband/verbs.h>
#include <libkmod.h>
#include <sqlite3.h>
#include <systemd/sd-bus.h>
#include <systemd/sd-daemon.h>
#include <systemd/sd-journal.h>

#include "probes/base/error.h"

/* clang-format off */
#define KMOD_CALLS(CALL) \
	CALL(kmod, list_next) \
	CALL(kmod, module_dependency_symbol_get_crc) \
	CALL(kmod, module_dependency_symbol_get_symbol) \
	CALL(kmod, module_dependency_symbols_free_list) \
	CALL(kmod, module_get_dependency_symbols) \
	CALL(kmod, module_get_info) \
	CALL(kmod, module_get_install_commands) \
	CALL(kmod, module_get_module) \
	CALL(kmod, module_get_path) \
	CALL(kmod, module_get_symbols) \
	CALL(kmod, module_info_free_list) \
	CALL(kmod, module_info_get_key) \
	CALL(kmod, module_info_get_value) \
	CALL(kmod, module_new_from_lookup) \
	CALL(kmod, module_new_from_path) \
	CALL(kmod, module_probe_insert_module) \
	CALL(kmod, module_symbol_get_crc) \
	CALL(kmod, module_symbol_get_symbol) \
	CALL(kmod, module_symbols_free_list) \
	CALL(kmod, module_unref) \
	CALL(kmod, module_unref_list) \
	CALL(kmod, new) \
	CALL(kmod, unref)

#define SQLITE_CALLS(CALL) \
	CALL(sqlite3, close) \
	CALL(sqlite3, column_blob) \
	CALL(sqlite3, column_bytes) \
	CALL(sqlite3, errstr) \
	CALL(sqlite3, finalize) \
	CALL(sqlite3, open_v2) \
	CALL(sqlite3, prepare_v2) \
	CALL(sqlite3, step)

#define SYSTEMD_CALLS(CALL) \
	CALL(sd, bus_call_method) \
	CALL(sd, bus_flush_close_unref) \
	CALL(sd, bus_get_property_string) \
	CALL(sd, bus_new) \
	CALL(sd, bus_open_system) \
	CALL(sd, bus_set_address) \
	CALL(sd, bus_start) \
	CALL(sd, journal_send) \
	CALL(sd, notifyf)

/* Since systemd 240. */
#define NEWER_SYSTEMD_CALLS(CALL) \
	CALL(sd, bus_set_method_call_timeout)

#define VERBS_CALLS(CALL) \
	CALL(ibv, alloc_pd) \
	CALL(ibv, close_device) \
	CALL(ibv, dealloc_pd) \
	CALL(ibv, free_device_list) \
	CALL(ibv, get_device_list) \
	CALL(ibv, get_device_name) \
	CALL(ibv, open_device) \
	CALL(ibv, query_port)

/* Since rdma-core 34. */
#define NEWER_VERBS_CALLS(CALL) \
	CALL(ibv, reg_dmabuf_mr)

#define MAD_CALLS(CALL) \
	CALL(mad, get_field) \
	CALL(mad, get_field64) \
	CALL(mad, rpc) \
	CALL(mad, rpc_close_port) \
	CALL(mad, rpc_open_port) \
	CALL(mad, rpc_set_retries) \
	CALL(smp, query_via)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator */
#define CALL_MEMBER(prefix, name) __typeof__(prefix##_##name) *name;
/* clang-format on */

extern struct kmod_calls {
	KMOD_CALLS(CALL_MEMBER)
} libkmod;

extern struct sqlite_calls {
	SQLITE_CALLS(CALL_MEMBER)
} libsqlite;

extern struct systemd_calls {
	SYSTEMD_CALLS(CALL_MEMBER)
	NEWER_SYSTEMD_CALLS(CALL_MEMBER)
} libsystemd;

extern struct verbs_calls {
	VERBS_CALLS(CALL_MEMBER)
	NEWER_VERBS_CALLS(CALL_MEMBER)
} libibverbs;

extern struct mad_calls {
	MAD_CALLS(CALL_MEMBER)
} libibmad;

/*
 * Each fills its table. It fails with -ELIBACC if the library or one that it needs is not
 * installed, and with -ELIBBAD for any other cause, such as a damaged file or a lack of memory.
 */
int libkmod_load(struct error *err);
int libsqlite_load(struct error *err);
int libsystemd_load(struct error *err);
int libibverbs_load(struct error *err);
int libibmad_load(struct error *err);

#define for_each_kmod_entry(entry, list) \
	for ((entry) = (list); (entry); (entry) = libkmod.list_next(list, entry))
