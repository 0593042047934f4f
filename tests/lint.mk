# SPDX-License-Identifier: GPL-2.0-or-later
# The linters and the fuzzers; included by the Makefile.

C_FILES := $(shell find agent docs fixups packaging policy probes tests -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^\#!.*sh$$|^\# shellcheck shell=' .ci packaging tests)
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(SOURCES) $(UNIT_SOURCES) $(FUZZ_SOURCES) \
	$(GENERATOR_SOURCES) $(wildcard packaging/portable/*.c))

format:
	@clang-format -i $(C_FILES)

lint: $(TIDY_STAMPS)
	@clang-format --dry-run --Werror $(C_FILES)
	$(MAKE) BUILD=$(BUILD)/strict CFLAGS='-O2 -D_FORTIFY_SOURCE=2 -Werror' all docs-current
	shellcheck -x $(SHELL_FILES)
	$(PYTHON) -m flake8 packaging tests
	tests/check-layers

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter-out tests/%,$(filter %.h,$(C_FILES))) | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  TIDY  $<"
	@clang-tidy --quiet $< -- $(COMPILE_FLAGS) -Wno-unknown-warning-option \
		-Xclang -analyzer-config -Xclang max-nodes=50000 \
		 >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

# A fixed number of runs from a fixed seed; FUZZ_LIMIT=-max_total_time=600 makes it a search.
FUZZ_LIMIT ?= -runs=4000 -seed=1
FUZZERS := $(FUZZ_SOURCES:tests/fuzz/%.c=%)

fuzz:
	$(MAKE) CC=clang BUILD=$(BUILD)/fuzz CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(FUZZERS:%=fuzz-%)

$(BUILD)/fuzzer-%: $(BUILD)/tests/fuzz/%.o $(ALL_BUT_MAIN)
	@$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LIBS)

fuzz-%: $(BUILD)/fuzzer-%
	@rm -rf $(BUILD)/found-$* && mkdir $(BUILD)/found-$*
	$< $(FUZZ_LIMIT) -timeout=20 -close_fd_mask=1 -artifact_prefix=$(BUILD)/ $(BUILD)/found-$* \
		tests/fuzz/seeds/$* $(if $(filter policy,$*),packaging/examples) 2>$(BUILD)/$*.log \
		|| { tail -40 $(BUILD)/$*.log; false; }
	@tail -1 $(BUILD)/$*.log

.PRECIOUS: $(BUILD)/fuzzer-% $(BUILD)/%.o
