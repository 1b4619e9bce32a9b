package seat

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	pb "turnlog/gen/v1"
)

// ServerKeys are those with which a server's receipts are checked: given, or else first seen.
type ServerKeys struct {
	pin string // empty if they were given

	mu   sync.Mutex
	keys []Hex
}

// PinnedKeys keeps a server's keys in a folder of seats.
func PinnedKeys(root, server string) *ServerKeys {
	return &ServerKeys{pin: filepath.Join(root, "servers", idOf([]byte(server))+".json")}
}

// GivenKeys reads a server's public.key.
func GivenKeys(path string) (*ServerKeys, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("turnlog: %w", err)
	}
	given := new(ServerKeys)
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		if key, ok := parsed.(ed25519.PublicKey); ok {
			given.keys = append(given.keys, Hex(key))
		}
	}
	if len(given.keys) == 0 {
		return nil, fmt.Errorf("turnlog: %s holds no Ed25519 public key. Give the server's public.key", path)
	}
	return given, nil
}

// Check fails unless the receipt would prove something. It asks for keys only if it meets a new one.
func (k *ServerKeys) Check(r *pb.Receipt, matchID string, offered func() ([]*pb.PublicKey, error)) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	signature := r.GetSignature()
	id := signature.GetKeyId()
	if id != "" && k.find(id) == nil {
		if err := k.learn(id, offered); err != nil {
			return err
		}
	}
	text := fmt.Appendf(nil, "turnlog receipt v1\n%s\n%d\n%x\n%d\n%s\n", matchID, r.GetSeq(), r.GetHash(), signature.GetTime().AsTime().UnixMilli(), id)
	if r.GetMatchId() != matchID || !isSigned(k.find(id), signature.GetValue(), text) {
		return fmt.Errorf("%w: its receipt for entry %d of match %s has no valid signature, so it would prove nothing. Keep your earlier receipts",
			ErrBrokenHistory, r.GetSeq(), matchID)
	}
	return nil
}

func (k *ServerKeys) find(id string) Hex {
	if i := slices.IndexFunc(k.keys, func(key Hex) bool { return idOf(key) == id }); i >= 0 {
		return k.keys[i]
	}
	return nil
}

// learn passes trust from each key to the one that it has named as its successor.
func (k *ServerKeys) learn(id string, ask func() ([]*pb.PublicKey, error)) error {
	if err := k.readPin(); err != nil || k.find(id) != nil {
		return err
	}
	offered, err := ask()
	if err != nil {
		return err
	}
	isFirstUse := len(k.keys) == 0
	for _, each := range offered {
		if word := each.Succession; isFirstUse {
			k.keys = append(k.keys, each.Value)
		} else if len(word) == 128 && k.find(idOf(word[32:64])) == nil && bytes.Equal(k.find(idOf(word[:32])), word[:32]) &&
			isSigned(word[:32], word[64:], fmt.Appendf(nil, "turnlog succession v1\n%x\n%x\n", word[:32], word[32:64])) {
			k.keys = append(k.keys, word[32:64])
		}
	}
	source := "the given server key"
	if k.pin != "" {
		source, err = "the key that is pinned in "+k.pin, k.writePin()
	}
	if err == nil && k.find(id) == nil {
		err = fmt.Errorf("%w: it signs with a key that does not follow from %s", ErrBrokenHistory, source)
	}
	return err
}

func (k *ServerKeys) readPin() error {
	if k.pin == "" {
		return nil
	}
	k.keys = []Hex{}
	text, err := os.ReadFile(k.pin)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && json.Unmarshal(text, &k.keys) != nil {
		return fmt.Errorf("turnlog: %s is damaged. Remove it", k.pin)
	}
	return err
}

func (k *ServerKeys) writePin() error {
	folder := Folder(filepath.Dir(k.pin))
	lock := flock.New(folder.path("lock"))
	if err := errors.Join(os.MkdirAll(string(folder), 0o700), lock.Lock()); err != nil {
		return err
	}
	defer lock.Unlock()
	return folder.replace(filepath.Base(k.pin), k.keys)
}

func isSigned(key, signature, text []byte) bool {
	return len(key) == ed25519.PublicKeySize && ed25519.Verify(key, text, signature)
}
