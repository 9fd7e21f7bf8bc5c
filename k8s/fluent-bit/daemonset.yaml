apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kerneltap-fluent-bit
  labels: &labels
    app.kubernetes.io/name: kerneltap
    app.kubernetes.io/component: fluent-bit
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: kerneltap-fluent-bit
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      securityContext:
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: fluent-bit
          image: fluent/fluent-bit:4.2.3
          command: [/fluent-bit/bin/fluent-bit, --config=/etc/fluent-bit/kubernetes.yaml]
          env:
            # The host is part of a log's identity, so it must outlive this pod.
            - name: HOSTNAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          # KAFKA_USERNAME and KAFKA_PASSWORD.
          envFrom:
            - secretRef: {name: kerneltap-fluent-bit, optional: true}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            # Enough for librdkafka's queue when it is full.
            limits: {memory: 1536Mi}
          securityContext:
            # The kubelet creates both host folders for root.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/fluent-bit, readOnly: true}
            - {name: logs, mountPath: /var/log/flashinfer, readOnly: true}
            - {name: positions, mountPath: /var/lib/fluent-bit}
      volumes:
        - name: config
          configMap: {name: kerneltap-fluent-bit}
        - name: logs
          hostPath: {path: /var/log/flashinfer, type: DirectoryOrCreate}
        - name: positions
          hostPath: {path: /var/lib/kerneltap-fluent-bit, type: DirectoryOrCreate}
