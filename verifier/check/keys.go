package check

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A keyring holds public keys by their ids.
type keyring map[string]ed25519.PublicKey

// A succession is a key's word that another signs after it.
type succession struct{ key, next, signature []byte }

const successionSize = 128

var (
	keyBlock       = regexp.MustCompile(`-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----`)
	successionLine = regexp.MustCompile(`Succession:((?:\s*[A-Za-z0-9+/]){171}\s*=)?`)
	notBase64      = regexp.MustCompile(`[^A-Za-z0-9+/=]`)
	isKeyID        = regexp.MustCompile(`\A[0-9a-f]{16}\z`).MatchString
	// DER has one form for each value, so every Ed25519 SubjectPublicKeyInfo starts so (RFC 8410).
	ed25519Info = []byte("\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00")
)

func digest(parts ...[]byte) []byte {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return hash.Sum(nil)
}

func keyID(key ed25519.PublicKey) string { return hex.EncodeToString(digest(key)[:8]) }

// AddKeys trusts the keys in a public.key file.
func (e *Evidence) AddKeys(file []byte) error {
	text := decode(file)
	blocks := keyBlock.FindAllSubmatch(text, -1)
	if len(blocks) == 0 {
		return problem("it holds no public key: give the server's public.key")
	}
	if e.keys == nil {
		e.keys = keyring{}
	}
	for _, block := range blocks {
		key, isEd25519 := bytes.CutPrefix(quotedBase64(block[1]), ed25519Info)
		if !isEd25519 || len(key) != ed25519.PublicKeySize {
			return problem("it holds something other than Ed25519 public keys")
		}
		e.keys[keyID(key)] = key
	}
	for _, line := range successionLine.FindAllSubmatch(text, -1) {
		data := quotedBase64(line[1])
		if len(data) != successionSize {
			return problem("it holds a damaged Succession line")
		}
		e.successions = append(e.successions, parseSuccession(data))
	}
	return nil
}

// AddOwnKeys trusts this machine's public.key, only for the records that one of its keys signed.
// It is for when no other keys are given.
func (e *Evidence) AddOwnKeys(file []byte) error {
	e.own = new(Evidence)
	return e.own.AddKeys(file)
}

// quotedBase64 passes over the indents and quote marks that mail adds.
func quotedBase64(text []byte) []byte {
	data, _ := base64.StdEncoding.DecodeString(string(notBase64.ReplaceAll(text, nil)))
	return data
}

// DropKey distrusts the key with this id, and so the later keys that only it vouches for.
func (e *Evidence) DropKey(id string) error {
	if id = strings.ToLower(strings.TrimSpace(id)); !isKeyID(id) {
		return problem("it is not a key's id, which is 16 hex digits")
	}
	if e.keys == nil {
		return problem("a key can be dropped only if keys are given")
	}
	e.dropped = append(e.dropped, id)
	return nil
}

func parseSuccession(data []byte) succession { return succession{data[:32], data[32:64], data[64:]} }

func (s succession) holds() bool {
	return ed25519.Verify(s.key, fmt.Appendf(nil, "turnlog succession v1\n%x\n%x\n", s.key, s.next), s.signature)
}

// isDropped is also true of a key whose block was taken out of the file that names it.
func (e *Evidence) isDropped(id string) bool {
	names := func(s succession) bool { return keyID(s.key) == id || keyID(s.next) == id }
	return slices.Contains(e.dropped, id) || e.keys[id] == nil && slices.ContainsFunc(e.successions, names)
}

// trustedKeys gives the keys that were added, and all that they lead to.
func (e *Evidence) trustedKeys(offered []succession) (keyring, error) {
	successions, trusted := slices.Concat(e.successions, offered), keyring{}
	for waiting := slices.Collect(maps.Values(e.keys)); len(waiting) > 0; waiting = waiting[1:] {
		key, id := waiting[0], keyID(waiting[0])
		if trusted[id] != nil || e.isDropped(id) {
			continue
		}
		trusted[id] = key
		var next ed25519.PublicKey
		for _, s := range successions {
			if !bytes.Equal(s.key, key) || bytes.Equal(s.next, next) || !s.holds() {
				continue
			}
			if next != nil {
				return nil, problem("key {key} has signed two successors, {first} and {second}, so it was stolen or misused", id, keyID(next), keyID(s.next))
			}
			next, waiting = s.next, append(waiting, s.next)
		}
	}
	return trusted, nil
}
