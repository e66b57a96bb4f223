# Scales the executors on the depth of the queue. It needs Prometheus and an
# adapter for external metrics: see docs/reference/manifests.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - autoscaler.yaml
patches:
  # Or every apply would undo the scaling.
  - target: {kind: Deployment, name: executor}
    patch: |
      - {op: remove, path: /spec/replicas}
