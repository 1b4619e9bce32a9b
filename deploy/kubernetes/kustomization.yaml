# It needs three secrets, which docs/operating/operations.md shows how to make:
# turnlog-database, turnlog-keys and turnlog-tls.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [nodes.yaml, service.yaml]
images:
  - {name: turnlog, newName: registry.example.com/turnlog, newTag: 1.1.0}
