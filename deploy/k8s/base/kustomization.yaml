# A standing cluster. docs/operating/kubernetes.md makes the Secrets that it needs, and an
# overlay that names the image and the bucket.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vakra
labels:
  - pairs: {app.kubernetes.io/name: vakra}
    includeTemplates: true
resources:
  - namespace.yaml
  - etcd.yaml
  - coordinator.yaml
  - executor.yaml
  - gateway.yaml
  - network.yaml
configMapGenerator:
  - name: bucket
    literals:
      # Not a valid name, so that results never go to a stranger's bucket.
      - BUCKET=SET_BUCKET_IN_YOUR_OVERLAY
      - AWS_REGION=us-east-1
      # The network policies keep pods from the node's credentials, so do not wait for them.
      - AWS_EC2_METADATA_DISABLED=true
  - name: endpoints
    files: [endpoints.yaml]
    # A gateway reads this file again when it changes, so it needs no new pods.
    options: {disableNameSuffixHash: true}
patches:
  - path: pod.yaml
    target: {kind: Deployment|StatefulSet}
  - path: role.yaml
    target: {kind: Deployment|StatefulSet, name: coordinator|executor|gateway}
