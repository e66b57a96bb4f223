# Only trainers reach it, and not the agents that a cluster measures: rewards give answers
# away. It connects to nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: env
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: env}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {vakra/trainers: allow}}
      ports: [{port: 7300}]
    - from:
        - namespaceSelector: {matchLabels: {vakra/monitoring: allow}}
      ports: [{port: metrics}]
