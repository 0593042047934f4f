# A strategic merge patch for node-problem-detector's DaemonSet. Its image lacks railhead's
# libraries, so the plugin runs the host's railhead, in a read-only view of the host.
spec:
  template:
    spec:
      tolerations:
        - {operator: Exists, effect: NoSchedule}
        - {operator: Exists, effect: NoExecute}
      containers:
        - name: node-problem-detector
          volumeMounts:
            - {name: railhead-plugin, mountPath: /railhead, readOnly: true}
            - {name: railhead-host, mountPath: /host, readOnly: true}
      volumes:
        - {name: railhead-plugin, configMap: {name: railhead-plugin}}
        - {name: railhead-host, hostPath: {path: /, type: Directory}}
