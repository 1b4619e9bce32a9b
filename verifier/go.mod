module turnlog-verify

go 1.26.0

require (
	golang.org/x/mod v0.43.0
	google.golang.org/protobuf v1.36.12
)
