# SPDX-License-Identifier: GPL-2.0-or-later
# Installing, and building the packages; included by the Makefile.

LIBEXECDIR ?= $(PREFIX)/libexec
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
TMPFILESDIR ?= $(PREFIX)/lib/tmpfiles.d
# RHEL 8's udev reads no rules below /usr/local.
UDEVRULESDIR ?= $(if $(filter /usr/local /usr/local/,$(PREFIX)),/etc,$(PREFIX)/lib)/udev/rules.d
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions
COLLECTIONDIR ?= $(DATADIR)/ansible/collections/ansible_collections/railhead/fabric

HOOKS := slurm-health slurm-prolog
UNITS := $(wildcard packaging/systemd/*.service packaging/systemd/*.timer)
DROP_INS := $(patsubst packaging/systemd/%,%,$(wildcard packaging/systemd/*.d/*.conf))
SHARED_DROP_INS := $(notdir $(filter railhead-.service.d/%,$(DROP_INS)))
UDEV_RULES := $(wildcard packaging/udev/*.rules)
COLLECTION_FILES = $(shell cd packaging/ansible && find * -type f ! -name '*.pyc')

.PHONY: dist deb rpm

# $(call install_relocated,FILES,FOLDER): the sources name the paths that a package has.
define install_relocated
	install -d $(DESTDIR)$(2)
	@set -e; for file in $(1); do \
		sed -e 's|/usr/bin/railhead|$(BINDIR)/railhead|g' \
		    -e 's|/usr/libexec/railhead|$(LIBEXECDIR)/railhead|g' \
		    -e 's|/usr/share/doc/railhead|$(DOCDIR)|g' $$file >$(DESTDIR)$(2)/$${file##*/}; \
		chmod 644 $(DESTDIR)$(2)/$${file##*/}; \
	done
endef

# PREBUILT is a folder that `make portable` filled, whose program and notices are taken as they are.
install: $(or $(PREBUILT),$(BUILD))/railhead
	install -D -m 755 $< $(DESTDIR)$(BINDIR)/railhead
	install -d $(DESTDIR)$(LIBEXECDIR)/railhead
	set -e; for hook in $(HOOKS); do \
		ln -sfnr $(DESTDIR)$(BINDIR)/railhead $(DESTDIR)$(LIBEXECDIR)/railhead/$$hook; \
	done
	$(call install_relocated,$(UNITS),$(UNITDIR))
	set -e; for file in $(DROP_INS); do \
		install -D -m 644 packaging/systemd/$$file $(DESTDIR)$(UNITDIR)/$$file; \
	done
	install -d $(DESTDIR)$(UNITDIR)/railhead.service.d
	ln -sf $(SHARED_DROP_INS:%=../railhead-.service.d/%) $(DESTDIR)$(UNITDIR)/railhead.service.d/
	$(call install_relocated,$(UDEV_RULES),$(UDEVRULESDIR))
	$(call install_relocated,docs/railhead.8,$(MANDIR)/man8)
	$(call install_relocated,docs/railhead.conf.5,$(MANDIR)/man5)
	$(call install_relocated,$(wildcard packaging/slurm/*),$(DOCDIR)/examples/slurm)
	$(call install_relocated,$(wildcard packaging/kubernetes/*),$(DOCDIR)/examples/kubernetes)
	install -D -m 644 -t $(DESTDIR)$(TMPFILESDIR) packaging/tmpfiles/railhead.conf
	install -D -m 644 packaging/completion/railhead.bash $(DESTDIR)$(COMPLETIONDIR)/railhead
	install -D -m 644 -t $(DESTDIR)$(DOCDIR) README.md docs/COPYING
	$(if $(PREBUILT),install -D -m 644 -t $(DESTDIR)$(DOCDIR)/notices $(PREBUILT)/notices/*)
	install -D -m 644 -t $(DESTDIR)$(DOCDIR)/docs docs/*.md docs/report.schema.json
	install -D -m 644 -t $(DESTDIR)$(DOCDIR)/docs/reference docs/reference/*.md
	install -D -m 644 -t $(DESTDIR)$(DOCDIR)/examples packaging/examples/*
	install -D -m 644 -t $(DESTDIR)$(DOCDIR)/docs/pictures docs/pictures/*.png
	@set -e; for file in $(COLLECTION_FILES); do \
		install -D -m 644 packaging/ansible/$$file $(DESTDIR)$(COLLECTIONDIR)/$$file; \
	done

# The policy, /var/lib/railhead and an administrator's own drop-ins stay.
uninstall:
	rm -f $(DESTDIR)$(BINDIR)/railhead $(DESTDIR)$(COMPLETIONDIR)/railhead \
		$(DESTDIR)$(MANDIR)/man8/railhead.8 $(DESTDIR)$(MANDIR)/man5/railhead.conf.5 \
		$(DESTDIR)$(TMPFILESDIR)/railhead.conf \
		$(addprefix $(DESTDIR)$(UNITDIR)/,$(notdir $(UNITS))) \
		$(addprefix $(DESTDIR)$(UDEVRULESDIR)/,$(notdir $(UDEV_RULES))) \
		$(addprefix $(DESTDIR)$(PREFIX)/lib/udev/rules.d/,$(notdir $(UDEV_RULES)))
	rm -rf $(DESTDIR)$(LIBEXECDIR)/railhead $(DESTDIR)$(DOCDIR) $(DESTDIR)$(COLLECTIONDIR)
	for file in $(DROP_INS) $(SHARED_DROP_INS:%=railhead.service.d/%); do \
		rm -f $(DESTDIR)$(UNITDIR)/$$file; \
		rmdir $(DESTDIR)$(UNITDIR)/$${file%/*} 2>/dev/null || true; \
	done

PACKAGER ?= $(shell sed -n 's/^Maintainer: //p' packaging/debian/control)
TARBALL := $(BUILD)/railhead-$(VERSION).tar.gz
# A package has its own paths and flags, whatever this make was given.
OWN_ENVIRONMENT := env $(addprefix -u ,MAKEFLAGS MFLAGS MAKELEVEL BUILD DESTDIR PREFIX BINDIR \
	DOCDIR LIBEXECDIR DATADIR MANDIR UNITDIR UDEVRULESDIR COMPLETIONDIR COLLECTIONDIR CFLAGS \
	TMPFILESDIR PREBUILT)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(TARBALL) --sort=name --owner=0 --group=0 --exclude=__pycache__ \
		--transform='s|^|railhead-$(VERSION)/|S' \
		README.md Makefile agent docs fixups packaging policy probes tests

# $(call build_deb,FOLDER,VARIABLES): debhelper wants debian/ at the top, so it works on a copy.
define build_deb
	rm -rf $(1)/deb && mkdir $(1)/deb
	tar -xf $(TARBALL) -C $(1)/deb
	cd $(1)/deb/railhead-$(VERSION) && cp -R packaging/debian debian && \
		$(OWN_ENVIRONMENT) $(2) dpkg-buildpackage --build=binary --no-sign
	cp $(1)/deb/railhead_*.deb $(1)/
endef

# $(call build_rpm,FOLDER,OPTIONS): on Debian, rpm does not know the libraries that are installed.
define build_rpm
	rm -rf $(1)/rpm
	$(OWN_ENVIRONMENT) rpmbuild -bb --define '_topdir $(abspath $(1))/rpm' \
		--define '_sourcedir $(abspath $(BUILD))' --define 'packager $(PACKAGER)' \
		$(if $(wildcard /etc/debian_version),--nodeps) $(2) $(RPMBUILD_FLAGS) \
		packaging/rpm/railhead.spec
	cp $(1)/rpm/RPMS/*/railhead-$(VERSION)-*.rpm $(1)/
endef

deb: dist
	$(call build_deb,$(BUILD))

rpm: dist
	$(call build_rpm,$(BUILD))
