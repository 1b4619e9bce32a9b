package check

import (
	"google.golang.org/protobuf/encoding/protowire"
)

// A message is a protobuf message, read without a schema so that the verifier needs no generated
// code. Its methods follow protobuf's rules for a field that occurs more than once.
type message struct {
	fields []field
	// err is shared with the messages inside this one, and holds the first failure of any.
	err *error
}

type field struct {
	number protowire.Number
	kind   protowire.Type
	varint uint64
	bytes  []byte
}

var errNotProtobuf = problem("it is not a protobuf message")

func parseMessage(data []byte) message {
	return message{err: new(error)}.parse(data)
}

func (outer message) parse(data []byte) message {
	inner := message{err: outer.err}
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			*inner.err = errNotProtobuf
			break
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		next := field{number: number, kind: kind}
		switch kind {
		case protowire.VarintType:
			next.varint, _ = protowire.ConsumeVarint(data[tagSize:])
		case protowire.BytesType:
			next.bytes, _ = protowire.ConsumeBytes(data[tagSize:])
		}
		inner.fields = append(inner.fields, next)
		data = data[size:]
	}
	return inner
}

func (m message) int64(number protowire.Number) (value int64) {
	for _, f := range m.fields {
		if f.number == number && f.kind == protowire.VarintType {
			value = int64(f.varint)
		}
	}
	return value
}

func (m message) int32(number protowire.Number) int32 { return int32(m.int64(number)) }

func (m message) bool(number protowire.Number) bool { return m.int64(number) != 0 }

func (m message) repeatedBytes(number protowire.Number) (values [][]byte) {
	for _, f := range m.fields {
		if f.number == number && f.kind == protowire.BytesType {
			values = append(values, f.bytes)
		}
	}
	return values
}

// has reports whether a message field is set, even to an empty message.
func (m message) has(number protowire.Number) bool { return len(m.repeatedBytes(number)) > 0 }

func (m message) bytes(number protowire.Number) []byte {
	values := m.repeatedBytes(number)
	if len(values) == 0 {
		return nil
	}
	return values[len(values)-1]
}

// repeatedInt32 reads a list, packed or not.
func (m message) repeatedInt32(number protowire.Number) (values []int32) {
	for _, f := range m.fields {
		if f.number != number {
			continue
		}
		if f.kind == protowire.VarintType {
			values = append(values, int32(f.varint))
		}
		for packed := f.bytes; len(packed) > 0; {
			value, size := protowire.ConsumeVarint(packed)
			if size < 0 {
				*m.err = errNotProtobuf
				return nil
			}
			values, packed = append(values, int32(value)), packed[size:]
		}
	}
	return values
}

// message merges every occurrence of a field.
func (m message) message(number protowire.Number) message {
	merged := message{err: m.err}
	for _, part := range m.repeatedBytes(number) {
		merged.fields = append(merged.fields, m.parse(part).fields...)
	}
	return merged
}

func (m message) messages(number protowire.Number) (items []message) {
	for _, item := range m.repeatedBytes(number) {
		items = append(items, m.parse(item))
	}
	return items
}

// millis reads a Timestamp or a Duration.
func (m message) millis(number protowire.Number) int64 {
	value := m.message(number)
	return value.int64(1)*1000 + int64(value.int32(2))/1_000_000
}

func (m message) optionalMillis(number protowire.Number) int64 {
	if !m.has(number) {
		return unset
	}
	return m.millis(number)
}

// oneof gives the member that is set among the messages numbered first to last, or 0 for none.
func (m message) oneof(first, last protowire.Number) (protowire.Number, message) {
	var set protowire.Number
	member := message{err: m.err}
	for _, f := range m.fields {
		if f.number < first || f.number > last || f.kind != protowire.BytesType {
			continue
		}
		if f.number != set {
			set, member.fields = f.number, nil
		}
		member.fields = append(member.fields, m.parse(f.bytes).fields...)
	}
	return set, member
}

// oneofBytes is oneof for members that are bytes or text.
func (m message) oneofBytes(first, last protowire.Number) (set protowire.Number, value []byte) {
	for _, f := range m.fields {
		if f.number >= first && f.number <= last && f.kind == protowire.BytesType {
			set, value = f.number, f.bytes
		}
	}
	return set, value
}
