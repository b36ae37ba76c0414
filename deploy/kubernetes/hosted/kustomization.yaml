# Adds hosted truth, tokens and runs in PostgreSQL. docs/operations.md lists what must exist first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: deployment.yaml
# The generated name changes with the content, so an edit restarts the pods.
configMapGenerator:
  - name: vosmeter
    files:
      - vosmeter.yaml
