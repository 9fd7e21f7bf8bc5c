# Fluent Bit asks the API server for the labels of the pods whose logs it reads.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kerneltap-fluent-bit
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kerneltap-fluent-bit
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kerneltap-fluent-bit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kerneltap-fluent-bit}
subjects:
  # A kustomization's namespace replaces this one. kubectl's --namespace does not.
  - {kind: ServiceAccount, name: kerneltap-fluent-bit, namespace: default}
