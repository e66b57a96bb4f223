# Plays remote:command, with a process of agent.sh for each episode. Its image has vakra,
# /bin/sh and whatever agent.sh starts. pod.yaml adds the rest.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: command-agent
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/component: command-agent}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: command-agent}
    spec:
      terminationGracePeriodSeconds: 120 # --drain, and time to end the processes
      containers:
        - name: agent
          image: command-agent
          command: [vakra]
          args:
            - agent
            - gateway.vakra.svc:7300
            - command
            - --token-file=/etc/vakra/access/token
            - --forever
            - --concurrency=4
            - --drain=100s
            - --
            - sh
            - /opt/code/agent.sh
      volumes:
        - name: access
          secret: {secretName: command-agent, defaultMode: 0440}
        - name: code
          configMap: {name: command-agent}
