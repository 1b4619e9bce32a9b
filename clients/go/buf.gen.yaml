# Used by `make clients`, which installs the plug-ins that go.mod pins.
version: v2
inputs:
  - directory: .
    paths: [turnlog]
plugins:
  - local: protoc-gen-go
    out: .
    opt: module=turnlog/gen
  - local: protoc-gen-go-grpc
    out: .
    opt: module=turnlog/gen
