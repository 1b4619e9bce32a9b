# Used by `make clients`, which installs the plug-ins that pom.xml pins.
version: v2
inputs:
  - directory: .
    paths: [turnlog]
plugins:
  - protoc_builtin: java
    out: .
  - local: protoc-gen-grpc-java
    out: .
