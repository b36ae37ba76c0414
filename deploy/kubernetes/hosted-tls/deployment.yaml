apiVersion: apps/v1
kind: Deployment
metadata:
  name: vosmeter
spec:
  template:
    spec:
      containers:
        - name: vosmeter
          env:
            - name: VOSMETER_TLS_CERT
              value: /etc/vosmeter/tls/tls.crt
            - name: VOSMETER_TLS_KEY
              value: /etc/vosmeter/tls/tls.key
          volumeMounts:
            - name: tls
              mountPath: /etc/vosmeter/tls
              readOnly: true
          # The kubelet's gRPC probes are plaintext. The metrics port opens together with the gRPC port.
          startupProbe:
            grpc: null
            httpGet: {path: /metrics, port: metrics}
          readinessProbe:
            grpc: null
            httpGet: {path: /metrics, port: metrics}
          livenessProbe:
            grpc: null
            httpGet: {path: /metrics, port: metrics}
      volumes:
        - name: tls
          secret:
            secretName: vosmeter-tls
