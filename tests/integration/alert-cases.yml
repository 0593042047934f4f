# SPDX-License-Identifier: GPL-2.0-or-later
# For `promtool test rules`. Time starts at 0, so "0+300x24" is a check every five minutes.
rule_files: [../../packaging/examples/prometheus-alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 5m
    input_series:
      - {series: 'railhead_ready{instance="good"}', values: 1x24}
      - {series: 'railhead_last_check_timestamp_seconds{instance="good"}', values: 0+300x24}
      - {series: 'railhead_rail_up{instance="good",address="a"}', values: 1x24}
      - {series: 'railhead_findings{instance="good",check="pcie.link",status="warn"}', values: 0x24}

      - {series: 'railhead_ready{instance="blip"}', values: 1 1 1 1 1 0 1x18}
      - {series: 'railhead_last_check_timestamp_seconds{instance="blip"}', values: 0+300x24}

      - {series: 'railhead_ready{instance="bad"}', values: 0x24}
      - {series: 'railhead_last_check_timestamp_seconds{instance="bad"}', values: 0+300x24}
      - {series: 'railhead_rail_up{instance="bad",address="a"}', values: 0x24}
      - {series: 'railhead_findings{instance="bad",check="pcie.link",status="warn"}', values: 1x24}

      - {series: 'railhead_ready{instance="stopped"}', values: 0x24}
      - {series: 'railhead_last_check_timestamp_seconds{instance="stopped"}', values: 0x24}

      - {series: 'railhead_ready{instance="gone"}', values: 1 stale}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 29m
        exp_samples:
          - {labels: '{alertname="RailheadNodeNotReady",instance="bad"}', value: 1}
          - {labels: '{alertname="RailheadRailDown",instance="bad"}', value: 1}
          - {labels: '{alertname="RailheadMetricsStale",instance="stopped"}', value: 1}
          - {labels: '{alertname="RailheadMetricsMissing",instance="gone"}', value: 1}
    alert_rule_test:
      - alertname: RailheadCheckWarns
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, check: pcie.link, status: warn}
            exp_annotations: {summary: pcie.link warns on bad.}
