# What both kinds of agent have in common. The patch's target says where it goes, not
# the name below.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause process is then the first. It reaps what an agent leaves, and a program
      # with no handler for SIGTERM still ends by it.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          workingDir: /tmp
          env:
            - {name: HOME, value: /tmp}
            - {name: VAKRA_TLS_CA, value: /etc/vakra/access/ca.crt}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: access, mountPath: /etc/vakra/access, readOnly: true}
            - {name: code, mountPath: /opt/code, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 2Gi}
