# Ships /var/log/flashinfer/<pod>/fi_<pid>.log from every node. It mounts host paths, so its namespace must allow
# the privileged pod security level.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - daemonset.yaml
configMapGenerator:
  - name: kerneltap-fluent-bit
    files:
      - fluent-bit.yaml
