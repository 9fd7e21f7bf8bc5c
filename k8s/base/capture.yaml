# The Kafka Streams application. Replicas beyond the partitions of kerneltap.logs add little.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kerneltap-capture
  labels: &labels
    app.kubernetes.io/name: kerneltap
    app.kubernetes.io/component: capture
spec:
  serviceName: kerneltap-capture
  replicas: 2
  podManagementPolicy: Parallel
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
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: capture
          image: kerneltap
          args: [run, --state-dir=/var/lib/kerneltap/state]
          env:
            - name: KERNELTAP_CONFIG
              value: /etc/kerneltap/kerneltap.properties
            # Static membership: a pod that is back within the session timeout keeps its partitions and its state.
            - name: KERNELTAP_KAFKA_GROUP_INSTANCE_ID
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: KERNELTAP_KAFKA_SESSION_TIMEOUT_MS
              value: "90000"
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
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/kerneltap}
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
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: kerneltap-capture
  labels: &labels
    app.kubernetes.io/name: kerneltap
    app.kubernetes.io/component: capture
spec:
  clusterIP: None
  # A pod that is not ready is the one whose metrics matter most.
  publishNotReadyAddresses: true
  selector: *labels
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kerneltap-capture
  labels: &labels
    app.kubernetes.io/name: kerneltap
    app.kubernetes.io/component: capture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: *labels
