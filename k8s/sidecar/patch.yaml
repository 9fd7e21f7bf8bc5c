apiVersion: apps/v1
kind: Deployment
metadata:
  name: any-that-the-target-selects
spec:
  template:
    spec:
      containers:
        - name: server # The name of your SGLang or vLLM container.
          env:
            - {name: FLASHINFER_LOGLEVEL, value: "3"}
            # %i is the process id. With a file each, ranks cannot tear one another's lines.
            - {name: FLASHINFER_LOGDEST, value: /var/log/flashinfer/fi_%i.log}
            - {name: FLASHINFER_TRACE_DUMP, value: "1"}
            - {name: FLASHINFER_TRACE_DUMP_DIR, value: /var/lib/flashinfer-definitions}
          volumeMounts:
            - {name: flashinfer-logs, mountPath: /var/log/flashinfer}
            - {name: flashinfer-definitions, mountPath: /var/lib/flashinfer-definitions}
      initContainers:
        - name: kerneltap-ship
          image: kerneltap
          # This makes it a sidecar, which is stopped after the server and so sees the server's last lines.
          restartPolicy: Always
          args:
            - ship
            # The API logs, and the server.log to which the server's command copies its output.
            - --log-file=/var/log/flashinfer/*.log
            - --trace-dir=/var/lib/flashinfer-definitions
            - --position-file=/tmp/positions
            - --label=pod=$(POD_NAME)
            - --label=namespace=$(POD_NAMESPACE)
            - --label=host=$(NODE_NAME)
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          envFrom:
            - configMapRef: {name: kerneltap-ship}
            - secretRef: {name: kerneltap-ship, optional: true}
          resources:
            requests: {cpu: 100m, memory: 384Mi}
            limits: {memory: 384Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: flashinfer-logs, mountPath: /var/log/flashinfer, readOnly: true}
            - {name: flashinfer-definitions, mountPath: /var/lib/flashinfer-definitions, readOnly: true}
            - {name: kerneltap-ship, mountPath: /tmp}
      volumes:
        - {name: flashinfer-logs, emptyDir: {}}
        - {name: flashinfer-definitions, emptyDir: {}}
        - {name: kerneltap-ship, emptyDir: {}}
