# SPDX-License-Identifier: GPL-2.0-or-later
---
railhead_usual_feature_folder: /etc/kubernetes/node-feature-discovery/features.d
railhead_added_keys: |-
  {% if railhead_kubernetes | bool %}
  kubernetes = { feature_folder = {{ railhead_feature_folder | to_json(ensure_ascii=false) }}; };
  {% endif %}
  {% if railhead_drivers %}
  drivers = {{ railhead_drivers | to_json }};
  {% endif %}
