apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: vosmeter
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: vosmeter
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
  behavior:
    # Validation comes in bursts, with training between them.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies:
        - type: Pods
          value: 1
          periodSeconds: 120
