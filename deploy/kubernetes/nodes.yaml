# A StatefulSet only so that each node keeps its data folder, which notices a restore and
# holds the erasures and revocations to apply again after one.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: turnlog
spec:
  serviceName: turnlog
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: turnlog}
  template:
    metadata:
      labels: {app.kubernetes.io/name: turnlog}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9460"}
    spec:
      automountServiceAccountToken: false
      # A service named turnlog would otherwise add TURNLOG_ variables of its own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: turnlog}
      containers:
        - name: turnlog
          image: turnlog
          env:
            - name: TURNLOG_DATABASE
              valueFrom:
                secretKeyRef: {name: turnlog-database, key: url}
            - {name: TURNLOG_KEYS, value: /keys}
            - {name: TURNLOG_TLS_CERT, value: /tls/tls.crt}
            - {name: TURNLOG_TLS_KEY, value: /tls/tls.key}
            - {name: TURNLOG_DRAIN_DELAY_SECONDS, value: "5"}
          ports:
            - {name: grpc, containerPort: 7460}
            - {name: https, containerPort: 7461}
            - {name: metrics, containerPort: 9460}
          startupProbe:
            httpGet: {path: /live, port: metrics}
            periodSeconds: 2
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 2
          # /live does not depend on the database: a restart would not bring that back.
          livenessProbe:
            httpGet: {path: /live, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: keys, mountPath: /keys, readOnly: true}
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: keys
          secret: {secretName: turnlog-keys, defaultMode: 288} # 0440
        - name: tls
          secret: {secretName: turnlog-tls, defaultMode: 288}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: turnlog
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: turnlog}
