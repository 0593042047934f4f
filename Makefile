# SPDX-License-Identifier: GPL-2.0-or-later
VERSION := 0.1.0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DOCDIR ?= $(PREFIX)/share/doc/railhead
BUILD ?= build
PKG_CONFIG ?= pkg-config
# Debian's Python modules belong to this interpreter, whatever comes first in $PATH.
PYTHON ?= /usr/bin/python3

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
# Bound at the start, a symbol is not looked up again by each worker.
LDFLAGS ?= -Wl,-z,relro,-z,now
WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers \
	$(if $(findstring clang,$(CC)),,-Wno-format-truncation)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
LIBRARIES := libpci hwloc libnl-3.0 libnl-genl-3.0 libconfig jansson expat zlib
# Loaded only by the run that needs them.
LATE_LIBRARIES := libkmod sqlite3 libsystemd libibverbs libibmad

# Asked at first use, so that `make deps all` works before pkg-config is installed.
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,\
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) $(LATE_LIBRARIES))))$(LIBRARY_CFLAGS)
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lcsv -ldl -lm
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -I. $(WARNINGS)
COMPILE_FLAGS = $(SOURCE_FLAGS) $(LIBRARY_CFLAGS) $(CPPFLAGS)

SOURCES := $(sort $(shell find agent fixups policy probes -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/%.o)
GENERATOR_SOURCES := $(wildcard docs/generator/*.c)
GENERATOR_OBJECTS := $(GENERATOR_SOURCES:%.c=$(BUILD)/%.o)
# Under docs/, and made from the program's tables.
PAGES := reference/checks.md reference/commands.md reference/policy.md railhead.8 railhead.conf.5
ALL_BUT_MAIN := $(filter-out $(BUILD)/agent/main.o,$(OBJECTS))
TESTED = $(BUILD)/railhead
PYTEST = RAILHEAD=$(abspath $(TESTED)) $(PYTHON) -B -m pytest -q
# Many tests wait for a read to time out, so there are more workers than CPUs.
IN_PARALLEL = -n $$((2 * $$(nproc))) --maxprocesses 8

# Everything waits for the packages when both are asked for, as in `make -j deps test`.
AFTER_DEPS := $(filter deps deps-all,$(MAKECMDGOALS))

.PHONY: all deps deps-all demo pictures test test-lab test-integration test-all test-sanitized \
	bench fuzz lint format docs docs-current install uninstall clean
.DELETE_ON_ERROR:

all: $(BUILD)/railhead

$(BUILD)/railhead: $(OBJECTS)
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(ALL_BUT_MAIN)
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS) -lcmocka $(LDLIBS)

$(BUILD)/generator: $(GENERATOR_OBJECTS) $(ALL_BUT_MAIN)
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/%.o: %.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(COMPILE_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d) $(GENERATOR_OBJECTS:.o=.d)

deps:
	@packaging/install-packages packaging/packages.txt

deps-all:
	@packaging/install-packages packaging/packages.txt tests/packages.txt tests/*/*packages.txt

# The example node has faults, so `check` is expected to exit with 1.
demo: $(BUILD)/railhead
	@rm -rf $(BUILD)/example $(BUILD)/cluster
	@cd tests && $(PYTHON) -B -m machines.example $(abspath $(BUILD)/example)
	@cd tests && $(PYTHON) -B -m machines.example_cluster $(abspath $< $(BUILD)/cluster)
	@printf '\nThe example node is made up, faults and all. This machine is not touched.\n\n'
	$< check --root $(BUILD)/example --policy $(BUILD)/example/policy.conf || [ $$? = 1 ]
	@echo
	$< plan --root $(BUILD)/example --policy $(BUILD)/example/policy.conf
	@printf '\n$(BUILD)/cluster now holds a made-up cluster. README.md says what to try on it.\n'

# The README's pictures. Chromium has no sandbox as root, and opens only the page made here.
SHRINK_PNG := pngquant --strip --nofs 64
pictures: demo
	$(BUILD)/railhead topo --format dot --root $(BUILD)/example | dot -Tpng -Gdpi=72 | \
		$(SHRINK_PNG) - >docs/pictures/topo.png
	cd $(BUILD)/cluster && { ../railhead fleet accepted --plan cabling.csv --html fleet.html \
		>/dev/null || [ $$? = 1 ]; } && chromium --headless --no-sandbox --log-level=3 \
		--disable-background-networking --hide-scrollbars --window-size=1200,1605 \
		--screenshot=fleet.png fleet.html
	$(SHRINK_PNG) - <$(BUILD)/cluster/fleet.png >docs/pictures/fleet.png

test: $(BUILD)/railhead $(BUILD)/unit-tests
	$(BUILD)/unit-tests
	$(PYTEST) $(IN_PARALLEL) tests/cli

# LAB="-k roce-" picks scenarios.
test-lab: $(BUILD)/railhead
	$(PYTEST) tests/lab $(LAB)

test-integration: $(BUILD)/railhead
	$(PYTEST) tests/integration

# One after the other: the guests keep real time, and suffer on a busy machine.
test-all: test
	$(MAKE) test-lab
	$(MAKE) test-integration

SANITIZED_MAKE = $(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)'
test-sanitized:
	+$(SANITIZED_MAKE) test
	+$(SANITIZED_MAKE) test-lab

# BENCH=check picks parts, and BENCH=month is one more. A missed target in any fails the whole.
BENCH ?= check cards fleet
bench: $(BUILD)/railhead
	@cd tests && status=0 && for part in $(BENCH); do \
		RAILHEAD=$(abspath $<) $(PYTHON) -B -m bench.$$part || status=1; \
	done && exit $$status

include tests/lint.mk

docs: $(PAGES:%=$(BUILD)/pages/%)
	@for page in $(PAGES); do cp $(BUILD)/pages/$$page docs/$$page || exit; done

docs-current: $(PAGES:%=$(BUILD)/pages/%)
	@for page in $(PAGES); do \
		diff -u docs/$$page $(BUILD)/pages/$$page || \
			{ echo "docs/$$page is stale: edit the source, and run make docs"; exit 1; }; \
	done

$(BUILD)/pages/reference/checks.md: $(BUILD)/railhead
	@mkdir -p $(@D)
	@$< explain --markdown >$@

$(BUILD)/pages/%: $(BUILD)/generator
	@mkdir -p $(@D)
	@$< $(@F) >$@

include packaging/packaging.mk
include packaging/portable/portable.mk

clean:
	rm -rf $(BUILD)
