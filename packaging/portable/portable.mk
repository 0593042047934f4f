# SPDX-License-Identifier: GPL-2.0-or-later
# One program for every distribution with glibc 2.28 or newer, and its packages; included by the
# Makefile. It is built on Debian 12, as a later release's archives need a later glibc.

PORTABLE := $(BUILD)/portable
MACHINE := $(shell uname -m)
# Holds the headers and libraries of glibc 2.28, which is RHEL 8's.
GLIBC_ROOT ?= $(BUILD)/glibc/$(MACHINE)-conda-linux-gnu/sysroot

# Their sonames differ between distributions, or a node is unlikely to have them.
STATIC_ARCHIVES := libconfig.a libcsv.a libexpat.a libhwloc.a libjansson.a
# libibverbs loads the host's libnl, and libpci the host's zlib. Two copies in a process would mix.
HOST_LIBRARIES := libnl-3.so libnl-genl-3.so libpci.so libz.so
library_paths = $(foreach name,$(1),$(shell $(CC) -print-file-name=$(name)))

PORTABLE_OBJECTS := $(patsubst %.c,$(PORTABLE)/%.o,$(SOURCES) packaging/portable/missing_calls.c)
PORTABLE_CFLAGS ?= -O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection
# The old glibc's headers hide this machine's, while the kernel's and the libraries' are its own.
PORTABLE_HEADERS = -isystem $(PORTABLE)/include --sysroot=$(GLIBC_ROOT) \
	$(subst -isystem,-idirafter,$(LIBRARY_CFLAGS)) -idirafter /usr/include

.PHONY: portable packages portable-deb portable-rpm portable-tarball test-portable \
	test-portable-lab test-distributions

portable: $(PORTABLE)/railhead $(PORTABLE)/notices/versions

$(GLIBC_ROOT)/lib64/libc.so.6: | $(AFTER_DEPS)
	@command -v micromamba >/dev/null || { echo "glibc 2.28 is not in $(GLIBC_ROOT)." \
		"Install micromamba to fetch it, or set GLIBC_ROOT; see docs/packages.md." >&2; false; }
	micromamba create --quiet --yes --prefix $(abspath $(BUILD))/glibc --override-channels \
		--channel conda-forge sysroot_linux-$(MACHINE:x86_64=64)=2.28

$(PORTABLE)/include: | $(GLIBC_ROOT)/lib64/libc.so.6
	@mkdir -p $@
	@ln -s $(addprefix /usr/include/,linux rdma asm-generic $(MACHINE)-linux-gnu/asm) $@

$(PORTABLE)/%.o: %.c Makefile packaging/portable/portable.mk | $(PORTABLE)/include
	@mkdir -p $(@D)
	@echo "  CC  $< (portable)"
	@$(CC) $(SOURCE_FLAGS) $(PORTABLE_HEADERS) $(PORTABLE_CFLAGS) -MMD -MP -c -o $@ $<

-include $(PORTABLE_OBJECTS:.o=.d)

# Without -B and -L, gcc takes this machine's glibc in spite of --sysroot. The host's libraries
# name symbols of that glibc, which is no concern of the program's.
$(PORTABLE)/railhead: $(PORTABLE_OBJECTS)
	@echo "  LD  $@"
	@$(CC) --sysroot=$(GLIBC_ROOT) -B$(GLIBC_ROOT)/usr/lib64 -L$(GLIBC_ROOT)/usr/lib64 -s \
		-Wl,-z,relro,-z,now,--as-needed,--gc-sections,--exclude-libs,ALL \
		-Wl,--allow-shlib-undefined -o $@ $^ \
		$(call library_paths,$(STATIC_ARCHIVES) $(HOST_LIBRARIES)) -lm -ldl -lpthread

$(PORTABLE)/notices/versions: $(PORTABLE)/railhead packaging/portable/write-notices
	@rm -rf $(@D)
	@packaging/portable/write-notices $(@D) $(call library_paths,$(STATIC_ARCHIVES))

packages: portable-deb portable-rpm portable-tarball

portable-deb: portable dist
	$(call build_deb,$(PORTABLE),PREBUILT=$(abspath $(PORTABLE)))

portable-rpm: portable dist
	$(call build_rpm,$(PORTABLE),--define 'prebuilt $(abspath $(PORTABLE))')

# It lists no folder, so unpacking it leaves the owners and modes of the node's folders alone.
portable-tarball: portable
	rm -rf $(PORTABLE)/tree
	umask 022 && $(OWN_ENVIRONMENT) make install PREBUILT=$(PORTABLE) DESTDIR=$(PORTABLE)/tree
	cd $(PORTABLE)/tree && find * ! -type d | sort | tar --owner=0 --group=0 --files-from=- \
		--transform='s|^|railhead-$(VERSION)/|S' -czf ../railhead-$(VERSION)-$(MACHINE).tar.gz

test-portable test-portable-lab: TESTED = $(PORTABLE)/railhead

test-portable: portable
	$(PYTEST) $(IN_PARALLEL) tests/cli

test-portable-lab: portable
	$(PYTEST) tests/lab -k main_job-

# Too slow for every change, so pytest does not find the file by itself.
test-distributions: $(BUILD)/railhead
	$(PYTEST) tests/integration/readme_in_bare_roots.py
