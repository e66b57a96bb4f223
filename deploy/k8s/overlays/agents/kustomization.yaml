# Remote agents as pods, beside a cluster that is there already: a command, and a Python
# function. docs/operating/kubernetes.md makes their Secrets, and names their images.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vakra
labels:
  - pairs: {app.kubernetes.io/name: vakra}
    includeTemplates: true
resources:
  - command.yaml
  - python.yaml
  - network.yaml
configMapGenerator:
  - {name: command-agent, files: [agent.sh]}
  - {name: python-agent, files: [agent.py]}
patches:
  - path: pod.yaml
    target: {kind: Deployment}
