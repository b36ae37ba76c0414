apiVersion: apps/v1
kind: Deployment
metadata:
  name: vosmeter
spec:
  # No `replicas`: each apply would undo the autoscaler's choice.
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    spec:
      automountServiceAccountToken: false
      # A Service's links would arrive as VOSMETER_* variables, which are settings.
      enableServiceLinks: false
      # More than the drain's delay and the drain together.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: vosmeter
      containers:
        - name: vosmeter
          image: vosmeter:0.2.0
          env:
            # New streams are still taken while the pod's address leaves DNS.
            - name: VOSMETER_DRAIN_DELAY_SECONDS
              value: "10"
            - name: VOSMETER_DRAIN_SECONDS
              value: "100"
            # Clients find a new replica when they reconnect.
            - name: VOSMETER_MAX_CONNECTION_SECONDS
              value: "60"
          ports:
            - name: grpc
              containerPort: 50051
            - name: metrics
              containerPort: 9464
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
            limits:
              # The number of workers follows this limit.
              cpu: "2"
              # A third more than VOSMETER_MEMORY_MIB, which is 1536 by default.
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Five minutes: the port opens after hosted truth is checked.
          startupProbe:
            grpc:
              port: 50051
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc:
              port: 50051
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            grpc:
              port: 50051
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
