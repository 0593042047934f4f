# Helm values for NVIDIA's GPU Operator. Each list replaces the chart's, so add your own entries.
# The node is not ready without its driver, so the driver's pod must pass railhead's taint.
daemonsets:
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: readiness.k8s.io/railhead, operator: Exists, effect: NoSchedule}

# In case the cluster has only GPU nodes. Otherwise a reboot of them all would be for good.
operator:
  tolerations: &controllers
    - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
    - {key: readiness.k8s.io/railhead, operator: Exists, effect: NoSchedule}

# With an NFD of your own, give these to its chart.
node-feature-discovery:
  master:
    tolerations: *controllers
    enableTaints: true
  # Only this pod can report that the node is ready again.
  worker:
    tolerations:
      - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      - {key: readiness.k8s.io/railhead, operator: Exists, effect: NoSchedule}
