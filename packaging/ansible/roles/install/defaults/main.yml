# SPDX-License-Identifier: GPL-2.0-or-later
---
# The package's name in the node's repositories, with a version if wanted.
railhead_package: railhead
# Or a .deb or .rpm on the control node.
railhead_package_file: ""
# The policy's text. With none, the node's policy is left as it is.
railhead_policy: ""
# Whether the units run from the next boot on.
railhead_enabled: true
# Whether the node writes labels for node-feature-discovery, and where.
railhead_kubernetes: false
railhead_feature_folder: "{{ railhead_usual_feature_folder }}"
# "container" where an operator loads the GPU driver.
railhead_drivers: ""
