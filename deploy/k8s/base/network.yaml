# Nothing may connect but what is listed here. A link needs a rule at both ends.
# Other namespaces are let in by a label, such as vakra/models=allow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dns
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
          podSelector: {matchLabels: {k8s-app: kube-dns}}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [etcd, coordinator, executor, gateway]}]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {vakra/monitoring: allow}}
      ports: [{port: metrics}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: traces
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [coordinator, executor, gateway]}]}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {vakra/monitoring: allow}}
      ports: [{port: 4317}, {port: 4318}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: etcd
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: etcd}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [coordinator, executor, gateway]}]}
      ports: [{port: 2379}]
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/component: etcd}}
      ports: [{port: 2379}, {port: 2380}]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/component: etcd}}
      ports: [{port: 2379}, {port: 2380}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: coordinator
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: coordinator}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [coordinator, executor, gateway, sweep]}]}
        - namespaceSelector: {matchLabels: {vakra/operators: allow}}
      ports: [{port: 7400}]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/component: etcd}}
      ports: [{port: 2379}]
    # A standby calls the leader, and the leader has gateways probe and judge.
    - to:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [coordinator, gateway]}]}
      ports: [{port: 7400}]
    # The bucket.
    - ports: [{port: 443}]
    - to:
        - namespaceSelector: {matchLabels: {vakra/bucket: allow}}
---
# EKS Pod Identity's agent, for the pods that use the bucket. It has these addresses
# on every node, and gives a pod only the role of its own service account.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pod-identity
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [coordinator, sweep]}]}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: {cidr: 169.254.170.23/32}
        - ipBlock: {cidr: "fd00:ec2::23/128"}
      ports: [{port: 80}]
---
# Executors run what suites and models wrote, and have no way to the internet.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: executor
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: executor}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/component: gateway}}
      ports: [{port: 7400}]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/component: etcd}}
      ports: [{port: 2379}]
    # Chunks and results; and vectors, for retrievers.
    - to:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [coordinator, gateway]}]}
      ports: [{port: 7400}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: gateway}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [coordinator, executor, gateway]}]}
      ports: [{port: 7400}]
    - from:
        - namespaceSelector: {matchLabels: {vakra/agents: allow}}
      ports: [{port: 7300}]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/component: etcd}}
      ports: [{port: 2379}]
    # Claims, episodes, and calls to a model that another gateway owns.
    - to:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [coordinator, executor, gateway]}]}
      ports: [{port: 7400}]
    # Models.
    - ports: [{port: 443}]
    - to:
        - namespaceSelector: {matchLabels: {vakra/models: allow}}
