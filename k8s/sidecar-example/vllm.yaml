# Stands for your own server. The component needs the label, the container's name and the command.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vllm
  labels:
    flashinfer-capture: "true"
spec:
  selector:
    matchLabels: {app: vllm}
  template:
    metadata:
      labels: {app: vllm}
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: vllm/vllm-openai:latest
          # One container cannot read another's output, so it goes to a file as well. The server still gets the signals.
          command: [bash, -c, 'exec "$@" > >(tee -a /var/log/flashinfer/server.log) 2>&1', server]
          args:
            - vllm
            - serve
            - Qwen/Qwen3-8B
            - --attention-backend=FLASHINFER
            # Says which graphs were replayed. --enable-logging-iteration-details does too, with a line for each step.
            - --cudagraph-metrics
            # Several API servers would split those statistics.
            - --api-server-count=1
          env:
            - {name: HOME, value: /tmp}
          resources:
            limits: {nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
