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

  - interval: 5m
    input_series:
      - {series: 'railhead_rail_errors_total{instance="good",address="a",counter="link_losses"}', values: 0 0 0 1x21}
      - {series: 'railhead_rail_bit_error_ratio{instance="good",address="a",fec="corrected"}', values: 1e-8x24}
      - {series: 'railhead_rail_losses_total{instance="good",address="a",counter="packet_seq_err"}', values: 0+10x24}
      - {series: 'railhead_rail_rdma_packets_total{instance="good",address="a",direction="sent"}', values: 0+1000000000x24}
      - {series: 'railhead_rail_pause_seconds_total{instance="good",address="a",direction="received"}', values: 0+6x24}
      - {series: 'railhead_module_light_dbm{instance="good",address="a",direction="received",lane="1"}', values: 2x24}
      - {series: 'railhead_module_light_dbm{instance="good",address="a",direction="received",lane="8"}', values: -40+0x24}
      - {series: 'railhead_module_light_limit_dbm{instance="good",address="a",direction="received"}', values: -7+0x24}
      - {series: 'railhead_module_temperature_celsius{instance="good",address="a"}', values: 55x24}
      - {series: 'railhead_module_temperature_limit_celsius{instance="good",address="a"}', values: 70x24}

      - {series: 'railhead_rail_errors_total{instance="bad",address="a",counter="link_losses"}', values: 0+1x24}
      - {series: 'railhead_rail_bit_error_ratio{instance="bad",address="a",fec="corrected"}', values: 8e-6x24}
      - {series: 'railhead_rail_losses_total{instance="bad",address="a",counter="packet_seq_err"}', values: 0+900000x24}
      - {series: 'railhead_rail_rdma_packets_total{instance="bad",address="a",direction="sent"}', values: 0+1000000000x24}
      - {series: 'railhead_rail_pause_seconds_total{instance="bad",address="a",direction="received"}', values: 0+150x24}
      - {series: 'railhead_module_light_dbm{instance="bad",address="a",direction="received",lane="1"}', values: -6.5+0x24}
      - {series: 'railhead_module_light_dbm{instance="bad",address="a",direction="received",lane="8"}', values: -40+0x24}
      - {series: 'railhead_module_light_limit_dbm{instance="bad",address="a",direction="received"}', values: -7+0x24}
      - {series: 'railhead_module_temperature_celsius{instance="bad",address="a"}', values: 69x24}
      - {series: 'railhead_module_temperature_limit_celsius{instance="bad",address="a"}', values: 70x24}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="RailheadLinkFlaps",instance="bad"}', value: 1}
          - {labels: '{alertname="RailheadBitErrors",instance="bad"}', value: 1}
          - {labels: '{alertname="RailheadPacketLoss",instance="bad"}', value: 1}
          - {labels: '{alertname="RailheadRailPaused",instance="bad"}', value: 1}
          - {labels: '{alertname="RailheadLaneDim",instance="bad"}', value: 1}
          - {labels: '{alertname="RailheadModuleHot",instance="bad"}', value: 1}

  - interval: 5m
    input_series:
      - {series: 'railhead_gpus{instance="good"}', values: 8x24}
      - {series: 'railhead_gpu_info{instance="good",address="a"}', values: 1x24}
      - {series: 'railhead_gpus{instance="cpu"}', values: 0x24}
      - {series: 'railhead_gpus{instance="asleep"}', values: 8x24}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 61m
        exp_samples:
          - {labels: '{alertname="RailheadGpusNotJudged",instance="asleep"}', value: 1}
