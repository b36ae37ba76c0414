apiVersion: v1
kind: Service
metadata:
  name: vosmeter
spec:
  # Headless, so that a client sees every replica. One cluster address would send all its streams to one.
  clusterIP: None
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: grpc
    - name: metrics
      port: 9464
      targetPort: metrics
