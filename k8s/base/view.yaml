# The page. It has no authentication: reach it with `kubectl port-forward service/kerneltap-view 8080`, or put a proxy
# that has some in front of it, and add that proxy's name to --http-name.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kerneltap-view
  labels: &labels
    app.kubernetes.io/name: kerneltap
    app.kubernetes.io/component: view
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      # Service links would add KERNELTAP_* variables, which kerneltap reads as settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: view
          image: kerneltap
          args: [view, --http-host=0.0.0.0, --http-port=8080, --http-name=kerneltap-view]
          env:
            - name: KERNELTAP_CONFIG
              value: /etc/kerneltap/kerneltap.properties
          envFrom:
            - secretRef: {name: kerneltap-credentials, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          # It reads the whole profile before it listens, and keeps it on its heap.
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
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
---
apiVersion: v1
kind: Service
metadata:
  name: kerneltap-view
  labels: &labels
    app.kubernetes.io/name: kerneltap
    app.kubernetes.io/component: view
spec:
  selector: *labels
  ports:
    - {name: http, port: 8080, targetPort: http}
