# Taints each node that has an NVIDIA GPU and lacks railhead's "ready" label.
# Apply it last: see docs/kubernetes.md. nfd-master must run with enableTaints.
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeatureRule
metadata:
  name: railhead
spec:
  rules:
    - name: keep pods off until railhead is ready
      taints:
        - key: readiness.k8s.io/railhead
          effect: NoSchedule
      matchFeatures:
        - feature: pci.device
          matchExpressions:
            vendor: {op: In, value: ["10de"]}
            class: {op: In, value: ["0300", "0302"]}
        # NotIn would not match where the file is missing or has expired.
        - feature: local.label
          matchExpressions:
            feature.node.kubernetes.io/railhead.ready: {op: DoesNotExist}
