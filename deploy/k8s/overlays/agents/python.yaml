# Plays remote:python with agent.py. Its image has Python, the package vakra and whatever
# agent.py imports. pod.yaml adds the rest.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: python-agent
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/component: python-agent}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: python-agent}
    spec:
      containers:
        - name: agent
          image: python-agent
          command: [python]
          args: [/opt/code/agent.py, "gateway.vakra.svc:7300", python, --forever]
          env:
            - name: VAKRA_TOKEN
              valueFrom: {secretKeyRef: {name: python-agent, key: token}}
      volumes:
        - name: access
          secret: {secretName: python-agent, defaultMode: 0440}
        - name: code
          configMap: {name: python-agent}
