# A training environment. It needs no standing cluster, and can run beside one.
# docs/operating/kubernetes.md makes its Secret, and names its image and its suite.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vakra
labels:
  - pairs: {app.kubernetes.io/name: vakra}
    includeTemplates: true
resources:
  - env.yaml
  - network.yaml
