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

  # These give notice before railhead's own limits are reached, and name the rail.
  - name: railhead-links
    rules:
      - alert: RailheadLinkFlaps
        expr: increase(railhead_rail_errors_total{counter=~"link_downed|link_losses"}[6h]) > 2.5
        labels:
          severity: warning
        annotations:
          summary: "The rail at {{ $labels.address }} of {{ $labels.instance }} keeps losing its link."

      - alert: RailheadBitErrors
        expr: |
          railhead_rail_bit_error_ratio{fec="corrected"} > 5e-6
          or railhead_rail_bit_error_ratio{fec="uncorrected"} > 1e-14
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The cable at {{ $labels.address }} of {{ $labels.instance }} has many bit errors."

      # Leave this one out on a lossy fabric, or one with adaptive routing.
      - alert: RailheadPacketLoss
        expr: |
          sum without (counter) (rate(railhead_rail_losses_total[20m]))
          / (sum without (direction) (rate(railhead_rail_rdma_packets_total[20m])) > 100) > 5e-5
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "The rail at {{ $labels.address }} of {{ $labels.instance }} loses packets."

      - alert: RailheadRailPaused
        expr: rate(railhead_rail_pause_seconds_total[20m]) > 0.25
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "The rail at {{ $labels.address }} of {{ $labels.instance }} is often paused."

      # Lanes at -30 dBm or less are not in use.
      - alert: RailheadLaneDim
        expr: |
          (railhead_module_light_dbm > -30)
          < ignoring (lane) group_left railhead_module_light_limit_dbm + 1
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "Lane {{ $labels.lane }} at {{ $labels.address }} of {{ $labels.instance }} is dim."

      - alert: RailheadModuleHot
        expr: railhead_module_temperature_celsius > railhead_module_temperature_limit_celsius - 2
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "The module at {{ $labels.address }} of {{ $labels.instance }} is near its heat limit."

      # A skipped check raises no other alert. Only NVIDIA's and AMD's GPUs can be judged.
      - alert: RailheadGpusNotJudged
        expr: railhead_gpus > 0 unless on (instance) railhead_gpu_info
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "The GPUs of {{ $labels.instance }} are not judged; is nvidia-persistenced running?"
