# Stands for your own server. The component needs only the label and the container's name.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sglang
  labels:
    flashinfer-capture: "true"
spec:
  selector:
    matchLabels: {app: sglang}
  template:
    metadata:
      labels: {app: sglang}
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: lmsysorg/sglang:latest
          command: [python3, -m, sglang.launch_server]
          # A replayed CUDA graph logs nothing.
          args: [--model-path=Qwen/Qwen3-8B, --attention-backend=flashinfer, --disable-cuda-graph]
          env:
            - {name: HOME, value: /tmp}
          resources:
            limits: {nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
