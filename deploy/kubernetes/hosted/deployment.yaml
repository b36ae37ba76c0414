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
            - name: VOSMETER_CONFIG
              value: /etc/vosmeter/config/vosmeter.yaml
            # Three quarters of the limit below.
            - name: VOSMETER_MEMORY_MIB
              value: "2304"
            - name: VOSMETER_STORE
              valueFrom:
                secretKeyRef:
                  name: vosmeter-store
                  key: url
          resources:
            requests:
              memory: 3Gi
            limits:
              memory: 3Gi
          volumeMounts:
            - name: config
              mountPath: /etc/vosmeter/config
              readOnly: true
            # Without subPath, so that a changed Secret reaches the running server.
            - name: tokens
              mountPath: /etc/vosmeter/tokens
              readOnly: true
            - name: truth
              mountPath: /data
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: vosmeter
        - name: tokens
          secret:
            secretName: vosmeter-tokens
        - name: truth
          persistentVolumeClaim:
            claimName: vosmeter-truth
            readOnly: true
