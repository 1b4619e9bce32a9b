package main

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protowire"
)

type rawCodec struct{}

func (rawCodec) Name() string                  { return "proto" }
func (rawCodec) Marshal(v any) ([]byte, error) { return v.([]byte), nil }

func (rawCodec) Unmarshal(data []byte, v any) error {
	*v.(*[]byte) = slices.Clone(data)
	return nil
}

func dial(port int) *grpc.ClientConn {
	conn, err := grpc.NewClient(
		fmt.Sprintf("passthrough:///127.0.0.1:%d", port),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{})),
		// With fixed windows it sends no ping after each message, to measure the link.
		grpc.WithStaticStreamWindowSize(1<<20),
		grpc.WithStaticConnWindowSize(1<<20),
	)
	must(err)
	conn.Connect()
	return conn
}

func bearing(token string) context.Context {
	return metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+token)
}

func openStream(ctx context.Context, conn *grpc.ClientConn, method string) grpc.ClientStream {
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	must(err)
	return stream
}

func receive(stream grpc.ClientStream) (message []byte) {
	must(stream.RecvMsg(&message))
	return message
}

// fields yields each value of one field of a serialised message: its bytes, or its varint.
func fields(message []byte, number protowire.Number) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(message) > 0 {
			found, kind, tag := protowire.ConsumeTag(message)
			size := protowire.ConsumeFieldValue(found, kind, message[tag:])
			value := message[tag : tag+size]
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			if found == number && !yield(value) {
				return
			}
			message = message[tag+size:]
		}
	}
}

// field follows a path of field numbers. It gives nil if one of them is not set.
func field(message []byte, path ...protowire.Number) []byte {
	if len(path) == 0 {
		return message
	}
	for value := range fields(message, path[0]) {
		return field(value, path[1:]...)
	}
	return nil
}

func withBytes(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(slices.Clip(message), number, protowire.BytesType), value)
}

func withNumber(message []byte, number protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(slices.Clip(message), number, protowire.VarintType), uint64(value))
}
