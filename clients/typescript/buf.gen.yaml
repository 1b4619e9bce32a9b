# Used by `make clients`, which installs the plug-in that package.json pins.
version: v2
plugins:
  - local: protoc-gen-es
    out: .
    opt: [target=ts, import_extension=js]
