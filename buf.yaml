version: v2
modules:
  - path: protos
  # google/rpc/status.proto, staged from googleapis-common-protos by scripts/protos.py.
  - path: build/proto-imports
    lint:
      ignore: [build/proto-imports]
lint:
  use: [STANDARD, COMMENTS]
breaking:
  use: [FILE]
