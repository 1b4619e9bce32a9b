package turnlog

import (
	"context"
	"crypto/rand"
	"strings"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	turnlogv1 "turnlog/gen/v1"
)

// CommandFor makes a request's command of a game's own message, such as a Roll, or of a Resign.
func CommandFor(message proto.Message) *turnlogv1.Command {
	command := &turnlogv1.Command{}
	fields := command.ProtoReflect().Descriptor().Oneofs().ByName("game").Fields()
	for index := range fields.Len() {
		if field := fields.Get(index); field.Message() == message.ProtoReflect().Descriptor() {
			command.ProtoReflect().Set(field, protoreflect.ValueOfMessage(message.ProtoReflect()))
			return command
		}
	}
	if packed, err := anypb.New(message); err == nil { // Otherwise the server refuses an empty command.
		command.Game = &turnlogv1.Command_Plugin{Plugin: packed}
	}
	return command
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

func fitsHeader(value string) bool {
	return value != "" && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}

// routed adds the header by which a load balancer keeps a match on one node.
func routed(ctx context.Context, request any) context.Context {
	if r, ok := request.(interface{ GetMatchId() string }); ok {
		if id := r.GetMatchId(); fitsHeader(id) && len(id) <= 64 {
			return metadata.AppendToOutgoingContext(ctx, "turnlog-match-id", id)
		}
	}
	return ctx
}

// withRequestIDs fills in a copy, so that a caller who sends one message twice makes two moves.
func withRequestIDs(request any) any {
	filled := copyOf(request.(proto.Message))
	giveID(filled)
	if batch, ok := filled.(interface {
		GetRequests() []*turnlogv1.SubmitRequest
	}); ok {
		for _, submit := range batch.GetRequests() {
			giveID(submit)
		}
	}
	return filled
}

func giveID(request proto.Message) {
	message := request.ProtoReflect()
	if field := message.Descriptor().Fields().ByName("request_id"); field != nil && !message.Has(field) {
		message.Set(field, protoreflect.ValueOfString(rand.Text()))
	}
}

// copyOf turns a nil message into an empty one, which proto.Clone does not.
func copyOf[M proto.Message](message M) M {
	fresh := message.ProtoReflect().New().Interface()
	proto.Merge(fresh, message)
	return fresh.(M)
}
