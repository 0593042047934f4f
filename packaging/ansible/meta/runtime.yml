# SPDX-License-Identifier: GPL-2.0-or-later
---
requires_ansible: ">=2.14.0"
