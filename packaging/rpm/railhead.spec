# SPDX-License-Identifier: GPL-2.0-or-later
# systemd's rpm macros are not used: they apply presets, which may enable a unit, and Debian's
# rpmbuild lacks them.
%global unitdir %{_prefix}/lib/systemd/system
%global rulesdir %{_prefix}/lib/udev/rules.d

# The portable package takes the finished program from the folder "prebuilt", and leaves it as it is.
%if %{defined prebuilt}
%global debug_package %{nil}
%global __strip /bin/true
%global _build_id_links none
%endif

Name:           railhead
Version:        0.1.0
Release:        1%{?dist}
Summary:        Make a GPU server's RDMA fabric ready, or say why it is not
%if %{defined prebuilt}
License:        GPL-2.0-or-later AND LGPL-2.1-or-later AND BSD-3-Clause AND MIT
%(sed -E 's/(.*)=([0-9]+:)?([0-9.]+).*/Provides: bundled(\1) = \3/' %{prebuilt}/notices/versions)
%else
License:        GPL-2.0-or-later
%endif
Group:          System/Monitoring
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  libcsv-devel
BuildRequires:  pkgconfig(expat)
BuildRequires:  pkgconfig(hwloc)
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libconfig)
BuildRequires:  pkgconfig(libibmad)
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libkmod)
BuildRequires:  pkgconfig(libnl-3.0)
BuildRequires:  pkgconfig(libnl-genl-3.0)
BuildRequires:  pkgconfig(libpci)
BuildRequires:  pkgconfig(libsystemd)
BuildRequires:  pkgconfig(sqlite3)
BuildRequires:  pkgconfig(zlib)
# Loaded at run time, where rpm does not see them. Red Hat, SUSE and OFED agree only on sonames.
Requires:       libibverbs.so.1()(64bit)
Requires:       libkmod.so.2()(64bit)
Requires:       libsqlite3.so.0()(64bit)
Requires:       libsystemd.so.0()(64bit)
Recommends:     libibmad.so.5()(64bit)
Recommends:     (mstflint or mft)
Suggests:       lldpd
Suggests:       perftest

%description
railhead checks the PCIe links, the pairing of GPUs and network cards, the
InfiniBand or RoCE ports and the GPUDirect path of a server against a policy.
At boot it can load modules, set the cards' link type and configure lossless
RoCE. Its Slurm hooks keep jobs off a node that is not ready.

Installing this package enables nothing and starts nothing.

%prep
%setup -q

%build
%if %{undefined prebuilt}
%make_build CFLAGS="%{optflags}" LDFLAGS="%{?build_ldflags}"
%endif

%install
%make_install PREFIX=%{_prefix} LIBEXECDIR=%{_libexecdir} UNITDIR=%{unitdir} \
    UDEVRULESDIR=%{rulesdir} DOCDIR=%{_docdir}/%{name} %{?prebuilt:PREBUILT=%{prebuilt}}
install -d %{buildroot}%{_sysconfdir}/%{name}
# Debian's rpmbuild does not compress them.
gzip -9n %{buildroot}%{_mandir}/man*/*

%post
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

%preun
if [ "$1" = 0 ] && command -v systemctl >/dev/null; then
    systemctl --no-reload disable railhead.service || :
    if [ -d /run/systemd/system ]; then
        systemctl stop railhead-check.timer railhead.service railhead-early.service || :
    fi
fi

%postun
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

%files
%dir %{_sysconfdir}/%{name}
%{_bindir}/%{name}
%{_libexecdir}/%{name}/
%{unitdir}/railhead*
%{rulesdir}/*-railhead.rules
%{_prefix}/lib/tmpfiles.d/%{name}.conf
%{_mandir}/man5/railhead.conf.5*
%{_mandir}/man8/railhead.8*
%{_datadir}/bash-completion/completions/%{name}
%{_datadir}/ansible/collections/ansible_collections/railhead/
%{_docdir}/%{name}/

%changelog
* Wed Dec 23 2026 railhead developers <railhead@example.org> - 0.1.0-1
- First release.
