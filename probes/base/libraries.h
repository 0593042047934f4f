/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Libraries that a check never uses, and that would cost each one a sixth of its time to link.
 * They are loaded by the run that needs them: `libkmod.unref(...)` is `kmod_unref(...)`.
 */
#pragma once

#include <libkmod.h>
#include <sqlite3.h>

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

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator */
#define CALL_MEMBER(prefix, name) __typeof__(prefix##_##name) *name;
/* clang-format on */

extern struct kmod_calls {
	KMOD_CALLS(CALL_MEMBER)
} libkmod;

extern struct sqlite_calls {
	SQLITE_CALLS(CALL_MEMBER)
} libsqlite;

/* Each fills its table, or fails with -ELIBACC. */
int libkmod_load(struct error *err);
int libsqlite_load(struct error *err);

#define for_each_kmod_entry(entry, list) \
	for ((entry) = (list); (entry); (entry) = libkmod.list_next(list, entry))
