# SPDX-License-Identifier: GPL-2.0-or-later
---
namespace: railhead
name: fabric
# The collection has the program's version.
version: 0.1.0  # noqa: galaxy[version-incorrect]
readme: README.md
authors:
  - railhead developers <railhead@example.org>
description: Install railhead, and make the RDMA fabric of GPU servers ready in batches.
# Galaxy demands the key, and the project has no public address yet.
repository: https://example.org/railhead
license:
  - GPL-2.0-or-later
tags:
  - infrastructure
  - linux
  - networking
build_ignore:
  - "*.pyc"
