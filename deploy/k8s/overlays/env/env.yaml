# An episode lives in the pod that opened it. So this is a StatefulSet, whose pods have
# names: a claim may reach any of them, and the episode's URLs then lead to that one.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: env
spec:
  replicas: 2
  podManagementPolicy: Parallel
  serviceName: env-pods
  selector: {matchLabels: {app.kubernetes.io/component: env}}
  template:
    metadata:
      labels: {app.kubernetes.io/component: env}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      terminationGracePeriodSeconds: 320 # --drain, which is an episode's whole time
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: vakra
          image: vakra
          args:
            - env
            - --suite=/srv/suite
            - --listen=0.0.0.0:7300
            - --advertise=$(POD_NAME).env-pods.$(NAMESPACE).svc:7300
            - --metrics=0.0.0.0:9090
            - --log-format=json
            - --tls-cert=/etc/vakra/env/tls.crt
            - --tls-key=/etc/vakra/env/tls.key
            - --tokens=/etc/vakra/env/tokens.yaml
            - --drain=300s
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - {name: GOMEMLIMIT, value: 3GiB}
          ports:
            - {name: trainers, containerPort: 7300}
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: "1", memory: 6Gi, ephemeral-storage: 4Gi}
            limits: {cpu: "2", memory: 6Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: suite, mountPath: /srv/suite, readOnly: true}
            - {name: secret, mountPath: /etc/vakra/env, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: suite
          persistentVolumeClaim: {claimName: suite, readOnly: true}
        - name: secret
          secret: {secretName: env, defaultMode: 0440}
        # For SQLite's large sorts.
        - name: tmp
          emptyDir: {sizeLimit: 4Gi}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/component: env}}
---
# For claims.
apiVersion: v1
kind: Service
metadata:
  name: env
spec:
  selector: {app.kubernetes.io/component: env}
  ports:
    - {name: trainers, port: 7300, targetPort: trainers}
---
# For episodes. A pod that drains is not ready, and must keep its name until they are over.
apiVersion: v1
kind: Service
metadata:
  name: env-pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: env}
  ports:
    - {name: trainers, port: 7300, targetPort: trainers}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: env
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/component: env}}
