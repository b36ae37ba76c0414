# Adds TLS, from the Secret vosmeter-tls.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../hosted
patches:
  - path: deployment.yaml
