# The sink. Its volume holds the JSONL files, and refills from Kafka if it is lost.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kerneltap-sink
  labels: &labels
    app.kubernetes.io/name: kerneltap
    app.kubernetes.io/component: sink
spec:
  serviceName: kerneltap-sink
  # Each replica would write a whole copy to its own volume.
  replicas: 1
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      # Service links would add KERNELTAP_* variables, which kerneltap reads as settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sink
          image: kerneltap
          args: [sink, --output-dir=/var/lib/kerneltap/workloads]
          env:
            - name: KERNELTAP_CONFIG
              value: /etc/kerneltap/kerneltap.properties
          envFrom:
            - secretRef: {name: kerneltap-credentials, optional: true}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: workloads, mountPath: /var/lib/kerneltap}
            - {name: config, mountPath: /etc/kerneltap, readOnly: true}
            - {name: tls, mountPath: /etc/kerneltap-tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: kerneltap}
        - name: tls
          secret: {secretName: kerneltap-tls, optional: true}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: workloads
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: kerneltap-sink
  labels: &labels
    app.kubernetes.io/name: kerneltap
    app.kubernetes.io/component: sink
spec:
  clusterIP: None
  # A pod that is not ready is the one whose metrics matter most.
  publishNotReadyAddresses: true
  selector: *labels
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
