package check

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"
)

// A receipt is the server's signed word that a match held an entry.
type receipt struct {
	matchID   string
	seq       int64
	hash      []byte
	time      int64
	keyID     string
	signature []byte
}

func parseReceipt(o object) receipt {
	r := receipt{
		matchID:   o.string("match_id"),
		seq:       o.int64("seq"),
		hash:      o.hash("hash"),
		time:      o.int64("time"),
		keyID:     o.string("key_id"),
		signature: o.base64("signature"),
	}
	o.require(r.seq >= 1, "seq", phrase("at least 1"))
	o.require(r.time >= 0 && r.time/1000 <= latestSecond, "time", phrase("a time"))
	return r
}

// AddReceipt takes a receipt that a player kept: as `turnlog receipt` writes it, or as protobuf
// JSON, alone or inside a whole reply.
func (e *Evidence) AddReceipt(file []byte) error {
	objects := newObjectReader(asStrictJSON(codeFence.ReplaceAll(decode(file), nil)))
	o, err := objects.next()
	if err != nil {
		return problem("it is not a signed receipt: {why}", err)
	}
	if _, err := objects.next(); err != io.EOF {
		return problem("it holds more than a receipt")
	}
	for o.has("receipt") || o.has("response") {
		o = o.object(o.either("receipt", "response"))
	}
	parse := parseProtobufReceipt
	if _, isOwnForm := o.members["signature"].(string); isOwnForm {
		parse = parseReceipt
	}
	kept := parse(o)
	if *o.err != nil {
		return problem("it is not a signed receipt: {why}", *o.err)
	}
	e.receipts = append(e.receipts, kept)
	return nil
}

func parseProtobufReceipt(o object) receipt {
	if digits, ok := o.members["seq"].(string); ok {
		o.members["seq"] = json.Number(digits)
	}
	signature := o.object("signature")
	when, err := time.Parse(time.RFC3339, signature.string("time"))
	o.require(err == nil, "time", phrase("a time"))
	r := receipt{
		matchID:   o.string(o.either("matchId", "match_id")),
		seq:       o.int64("seq"),
		hash:      o.protobufBytes("hash"),
		time:      when.UnixMilli(),
		keyID:     signature.string(signature.either("keyId", "key_id")),
		signature: signature.protobufBytes("value"),
	}
	o.require(r.seq >= 1, "seq", phrase("at least 1"))
	return r
}

func (r receipt) signedBy(key ed25519.PublicKey) bool {
	text := fmt.Appendf(nil, "turnlog receipt v1\n%s\n%d\n%x\n%d\n%s\n", r.matchID, r.seq, r.hash, r.time, r.keyID)
	return len(key) == ed25519.PublicKeySize && keyID(key) == r.keyID && ed25519.Verify(key, text, r.signature)
}

// checkKept compares a receipt that a player kept with a record that is sound in itself.
// It returns an error for a receipt that says nothing about the record either way.
func checkKept(kept receipt, c *chain, keys keyring) (*Fault, error) {
	switch {
	case kept.matchID != c.matchID:
		return nil, problem("the kept receipt is for another match, {match}", strconv.Quote(kept.matchID))
	case !kept.signedBy(keys[kept.keyID]):
		return nil, problem("the kept receipt is not signed by a known key, so it proves nothing")
	case kept.seq > c.length():
		return faultAt(c.length()+1, problem("the kept receipt is for entry {seq}: this is an earlier export, or its end was cut off", kept.seq)), nil
	case !bytes.Equal(kept.hash, c.entries[kept.seq-1].hash):
		return faultAt(kept.seq, problem("the kept receipt has another hash: the server has signed two histories")), nil
	}
	return nil, nil
}
