package check

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	cosignatureV1 = 4
	latestSecond  = 253402300799 // The end of the year 9999.
)

var witnessKey = regexp.MustCompile(`\A([!-*\--~]{1,200})\+([0-9a-f]{8})\+([A-Za-z0-9+/]{4,}={0,2})\z`)

const mlDSA = 0x06

type witness struct {
	name string
	hint []byte
	key  ed25519.PublicKey
}

// Witnessed is a witness's word on a log that holds the record's last entry.
type Witnessed struct {
	Name   string    `json:"name"`
	Origin string    `json:"origin"`
	Size   int64     `json:"size"`
	Time   time.Time `json:"time"`
}

// AddWitness requires a cosignature by the witness with this verifier key.
func (e *Evidence) AddWitness(text string) error {
	parts := witnessKey.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return problem("it is not a witness's key, like NAME+1a2b3c4d+BASE64")
	}
	encoded, err := base64.StdEncoding.DecodeString(parts[3])
	if err != nil {
		return problem("it is not a witness's key, like NAME+1a2b3c4d+BASE64")
	}
	w := witness{parts[1], digest([]byte(parts[1]+"\n"), encoded)[:4], encoded[1:]}
	switch {
	case encoded[0] == mlDSA:
		return problem("it is an ML-DSA key: ask the witness for its Ed25519 key")
	case encoded[0] != cosignatureV1:
		return problem("it is not a key for cosignatures")
	case len(w.key) != ed25519.PublicKeySize || hex.EncodeToString(w.hint) != parts[2]:
		return problem("it is mistyped: its parts do not agree")
	case !slices.ContainsFunc(e.witnesses, func(o witness) bool { return o.name == w.name && o.key.Equal(w.key) }):
		e.witnesses = append(e.witnesses, w)
	}
	return nil
}

func (w witness) cosigned(tree checkpoint) (time.Time, bool) {
	for _, line := range tree.note.UnverifiedSigs {
		data, _ := base64.StdEncoding.DecodeString(line.Base64)
		if line.Name != w.name || len(data) != 12+ed25519.SignatureSize || !bytes.HasPrefix(data, w.hint) {
			continue
		}
		seconds := binary.BigEndian.Uint64(data[4:])
		text := fmt.Appendf(nil, "cosignature/v1\ntime %d\n%s", seconds, tree.note.Text)
		if seconds <= latestSecond && ed25519.Verify(w.key, text, data[12:]) {
			return time.Unix(int64(seconds), 0).UTC(), true
		}
	}
	return time.Time{}, false
}

// checkWitnesses finds, for each witness, the largest tree with the entry that it has cosigned.
func checkWitnesses(witnesses []witness, proofs []inclusion, hash []byte, keys keyring) (found []Witnessed, err error) {
	for _, w := range witnesses {
		var best Witnessed
		for _, proof := range proofs {
			if tree, err := proof.check(hash, keys); err == nil && tree.size > best.Size {
				if when, ok := w.cosigned(tree); ok {
					best = Witnessed{w.name, tree.origin, tree.size, when}
				}
			}
		}
		if best.Size == 0 {
			return nil, problem("the witness {name} has not cosigned a log with this entry: it lags, is down, or has not been shown this history", w.name)
		}
		found = append(found, best)
	}
	return found, nil
}
