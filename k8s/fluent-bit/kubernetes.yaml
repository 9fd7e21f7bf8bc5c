# The example configuration, with the pod and its labels added to each line.
includes:
  - fluent-bit.yaml

parsers:
  - name: pod-folder
    format: regex
    regex: '^(?<namespace_name>[^_.]+)_(?<pod_name>[^_]+)\.(?:fi_\d+|server)\.log$'

pipeline:
  filters:
    - name: kubernetes
      # The tag is the file's path, with dots for slashes.
      match: flashinfer.*
      kube_tag_prefix: flashinfer.var.log.flashinfer.
      regex_parser: pod-folder
      annotations: false
      # A server's pod is often larger than the 32 KB that are read of one by default.
      buffer_size: 1M
