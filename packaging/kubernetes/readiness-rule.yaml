# For the Node Readiness Controller: taints a GPU node unless the detector's condition is False.
# Use it in the place of nfd-rule.yaml, and not beside it.
apiVersion: readiness.node.x-k8s.io/v1alpha1
kind: NodeReadinessRule
metadata:
  name: railhead
spec:
  conditions:
    - type: RailheadNotReady
      requiredStatus: "False"
  taint:
    key: readiness.k8s.io/railhead
    effect: NoSchedule
  # bootstrap-only would miss every later reboot and fault.
  enforcementMode: continuous
  nodeSelector:
    matchLabels:
      nvidia.com/gpu.present: "true"
