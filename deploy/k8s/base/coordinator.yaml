# One leads and one stands by. Their disks hold only an index that is rebuilt from
# the bucket. pod.yaml and role.yaml add what the roles share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coordinator
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app.kubernetes.io/component: coordinator}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: coordinator}
    spec:
      serviceAccountName: bucket
      terminationGracePeriodSeconds: 45 # --drain, and time to close the stores
      containers:
        - name: vakra
          args:
            - coordinator
            - --listen=0.0.0.0:7400
            - --advertise=[$(POD_IP)]:7400
            - --metrics=0.0.0.0:9090
            - --log-format=json
            - --etcd=$(ETCD)
            - --etcd-roles
            - --tls-ca=/etc/vakra/tls/ca.crt
            - --tls-cert=/etc/vakra/tls/tls.crt
            - --tls-key=/etc/vakra/tls/tls.key
            - --tokens=/etc/vakra/tokens/tokens.yaml
            - --dir=/var/lib/vakra
            - --archive=s3://$(BUCKET)/archive
            - --drain=25s
          env:
            - {name: GOMEMLIMIT, value: 1536MiB}
          envFrom:
            - configMapRef: {name: bucket}
            - secretRef: {name: bucket, optional: true}
          resources:
            requests: {cpu: 500m, memory: 2Gi, ephemeral-storage: 10Gi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/vakra}
            - {name: tls, mountPath: /etc/vakra/tls, readOnly: true}
            - {name: tokens, mountPath: /etc/vakra/tokens, readOnly: true}
      volumes:
        - name: data
          emptyDir: {sizeLimit: 10Gi}
        - name: tls
          secret: {secretName: coordinator-tls, defaultMode: 0440}
        - name: tokens
          secret: {secretName: tokens, defaultMode: 0440}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/component: coordinator}}
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/component: coordinator}}
---
# For users' commands. A standby passes their calls on to the leader.
apiVersion: v1
kind: Service
metadata:
  name: coordinator
spec:
  selector: {app.kubernetes.io/component: coordinator}
  ports:
    - {name: grpc, port: 7400, targetPort: grpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: coordinator
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/component: coordinator}}
