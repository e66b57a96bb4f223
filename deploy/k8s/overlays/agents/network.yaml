# An agent reaches the gateways' agent port, and nothing else: not the bucket or a
# coordinator, which have the gold answers, nor the internet.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: agents
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [command-agent, python-agent]}]}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/component: gateway}}
      ports: [{port: 7300}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway-for-agents
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: gateway}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [command-agent, python-agent]}]}
      ports: [{port: 7300}]
