package seat

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/gofrs/flock"

	pb "turnlog/gen/v1"
)

const stateFile = "seat.json"

var isMatchID = regexp.MustCompile(`\A[0-9a-f-]{36}\z`).MatchString

// A Folder is the path of one seat's files: <root>/<match id>/<key id>. Goroutines and processes may
// share it.
type Folder string

// Folders gives the seats that a device has in a match.
func Folders(root, matchID string) (folders []Folder, err error) {
	if !isMatchID(matchID) {
		return nil, nil
	}
	found, err := os.ReadDir(filepath.Join(root, matchID))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, each := range found {
		folder := Folder(filepath.Join(root, matchID, each.Name()))
		if folder.has(stateFile) || folder.has(olderFile) {
			folders = append(folders, folder)
		}
	}
	return folders, err
}

// Add stores a new seat.
func Add(root string, s *Seat) (Folder, error) {
	if !isMatchID(s.MatchID) {
		return "", fmt.Errorf("turnlog: %.64q is not the id of a match", s.MatchID)
	}
	f := Folder(filepath.Join(root, s.MatchID, idOf(s.PublicKey())))
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(f.path("lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Unlock()
	return f, errors.Join(f.replace(stateFile, s), syncFolder(filepath.Dir(string(f))), syncFolder(root))
}

// Read gives the seat as it is stored.
func (f Folder) Read() (*Seat, error) { return f.Change(func(*Seat) error { return nil }) }

// Change stores what the function changes before it returns, or nothing if the function fails.
func (f Folder) Change(change func(*Seat) error) (*Seat, error) {
	lock := flock.New(f.path("lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Unlock()
	name, decode := stateFile, fromStored
	if !f.has(stateFile) {
		name, decode = olderFile, fromOlder
	}
	data, err := os.ReadFile(f.path(name))
	if err != nil {
		return nil, err
	}
	s, err := decode(data)
	if err != nil || len(s.PrivateKey) != 32 || len(s.LastLink) != 32 {
		return nil, fmt.Errorf("turnlog: %s is damaged. Remove its folder, and ask for a new key", f.path(name))
	}
	before, _ := json.Marshal(s)
	if err := change(s); err != nil {
		return nil, err
	}
	if after, _ := json.Marshal(s); bytes.Equal(after, before) && name == stateFile {
		return s, nil
	}
	if err := f.replace(stateFile, s); err != nil || name == stateFile {
		return s, err
	}
	return s, os.Remove(f.path(olderFile))
}

func fromStored(data []byte) (*Seat, error) {
	s := blank()
	return s, json.Unmarshal(data, s)
}

// Keep keeps the first signed receipt and the latest, in the form that the verifiers take.
func (f Folder) Keep(r *pb.Receipt) error {
	kept := map[string]any{
		"match_id":  r.GetMatchId(),
		"seq":       r.GetSeq(),
		"hash":      hex.EncodeToString(r.GetHash()),
		"time":      r.GetSignature().GetTime().AsTime().UnixMilli(),
		"key_id":    r.GetSignature().GetKeyId(),
		"signature": r.GetSignature().GetValue(),
	}
	_, err := f.Change(func(s *Seat) (err error) {
		if err := s.Expect(r.Seq, r.Hash); err != nil {
			return errors.Join(err, f.replace("conflicting-receipt.json", kept))
		}
		if !f.has("first-receipt.json") {
			err = f.replace("first-receipt.json", kept)
		}
		if r.Seq > s.ReceiptSeq {
			s.ReceiptSeq, err = r.Seq, errors.Join(err, f.replace("receipt.json", kept))
		}
		return err
	})
	return err
}

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

func (f Folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

// idOf names a key, or a server.
func idOf(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:8])
}

// replace writes a file whole and durably, or leaves it as it was.
func (f Folder) replace(name string, content any) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	draft, err := os.OpenFile(f.path(name+".new"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return errors.Join(os.Rename(draft.Name(), f.path(name)), syncFolder(string(f)))
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
