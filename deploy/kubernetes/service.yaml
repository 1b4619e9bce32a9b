# Headless: the name resolves to every ready node, so a client or a proxy can balance by call.
apiVersion: v1
kind: Service
metadata:
  name: turnlog
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: turnlog}
  ports:
    - {name: grpc, port: 7460, targetPort: grpc}
    - {name: https, port: 7461, targetPort: https}
