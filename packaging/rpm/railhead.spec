# SPDX-License-Identifier: GPL-2.0-or-later
# systemd's rpm macros are not used: they apply presets, which may enable a unit, and Debian's
# rpmbuild lacks them.
%global unitdir %{_prefix}/lib/systemd/system
%global rulesdir %{_prefix}/lib/udev/rules.d

Name:           railhead
Version:        0.1.0
Release:        1%{?dist}
Summary:        Make a GPU server's RDMA fabric ready, or say why it is not
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  libcsv-devel
BuildRequires:  pkgconfig(expat)
BuildRequires:  pkgconfig(hwloc)
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libconfig)
BuildRequires:  pkgconfig(libibmad)
BuildRequires:  pkgconfig(libibumad)
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libkmod)
BuildRequires:  pkgconfig(libnl-3.0)
BuildRequires:  pkgconfig(libnl-genl-3.0)
BuildRequires:  pkgconfig(libnl-route-3.0)
BuildRequires:  pkgconfig(libpci)
BuildRequires:  pkgconfig(libsystemd)
BuildRequires:  pkgconfig(sqlite3)
BuildRequires:  pkgconfig(zlib)
# Loaded at run time, where rpm does not see them.
Requires:       kmod-libs
Requires:       sqlite-libs
Requires:       systemd-libs
Requires:       (mstflint or mft)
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
%make_build CFLAGS="%{optflags}" LDFLAGS="%{?build_ldflags}"

%install
%make_install PREFIX=%{_prefix} LIBEXECDIR=%{_libexecdir} UNITDIR=%{unitdir} \
    UDEVRULESDIR=%{rulesdir} DOCDIR=%{_docdir}/%{name}
install -d %{buildroot}%{_sysconfdir}/%{name}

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
