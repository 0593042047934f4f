# Alerts on railhead's metrics, for rule_files in prometheus.yml. The timer checks every 3 to 5
# minutes, so "for: 10m" takes at least two checks that agree.
groups:
  - name: railhead
    rules:
      # Without the second line, a file that nobody renews would go on alerting beside "Stale".
      - alert: RailheadNodeNotReady
        expr: |
          railhead_ready == 0
          and time() - railhead_last_check_timestamp_seconds < 900
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is not fit for jobs; `railhead status` there says why."

      - alert: RailheadCheckWarns
        expr: railhead_findings{status="warn"} > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.check }} warns on {{ $labels.instance }}."

      - alert: RailheadRailDown
        expr: railhead_rail_up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The rail at {{ $labels.address }} of {{ $labels.instance }} has no link."

      - alert: RailheadMetricsStale
        expr: time() - railhead_last_check_timestamp_seconds >= 900
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has stopped checking; see railhead-check.timer there."

      # railhead removes a file that it cannot renew.
      - alert: RailheadMetricsMissing
        expr: max_over_time(railhead_ready[1d]) unless railhead_ready
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} no longer has railhead's metrics."
