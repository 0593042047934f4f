# A merge patch for the NicClusterPolicy of NVIDIA's Network Operator, whose pods bring the
# cards' driver. It replaces the list, so add your own entries.
spec:
  tolerations:
    - {key: readiness.k8s.io/railhead, operator: Exists, effect: NoSchedule}
