package main

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// maxLeaves keeps sizes within what tlog's arithmetic handles.
const maxLeaves = 1 << 62

// A checkpoint is the server's signed word on the whole log.
type checkpoint struct {
	origin string
	size   int64
	root   tlog.Hash
}

var errUnknownSigner = errors.New("it is not signed by a key of this log")

// openCheckpoint reads a signed note that one of the keys must have signed.
func openCheckpoint(signed []byte, keys keyring) (checkpoint, error) {
	origin, _, _ := strings.Cut(string(signed), "\n")
	var verifiers []note.Verifier
	for _, key := range keys {
		encoded, err := note.NewEd25519VerifierKey(origin, key)
		if err != nil {
			return checkpoint{}, err
		}
		verifier, err := note.NewVerifier(encoded)
		if err != nil {
			return checkpoint{}, errors.New("its first line is not an origin")
		}
		verifiers = append(verifiers, verifier)
	}
	opened, err := note.Open(signed, note.VerifierList(verifiers...))
	if _, unverified := errors.AsType[*note.UnverifiedNoteError](err); unverified {
		return checkpoint{}, errUnknownSigner
	}
	if err != nil {
		return checkpoint{}, err
	}
	lines := strings.Split(opened.Text, "\n")
	if len(lines) < 4 {
		return checkpoint{}, errors.New("it has fewer than three lines")
	}
	size, err := strconv.ParseInt(lines[1], 10, 64)
	if err != nil || size < 0 || size > maxLeaves || strconv.FormatInt(size, 10) != lines[1] {
		return checkpoint{}, errors.New("its second line is not a number of leaves")
	}
	root, err := tlog.ParseHash(lines[2])
	if err != nil {
		return checkpoint{}, errors.New("its third line is not a hash")
	}
	return checkpoint{origin, size, root}, nil
}

// checkInclusion checks that the entry with this hash is a leaf under the proof's checkpoint.
func checkInclusion(inclusion object, hash []byte, keys keyring) error {
	index, signed := inclusion.int64("leaf_index"), inclusion.string("checkpoint")
	var path tlog.RecordProof
	for _, item := range inclusion.items("hashes") {
		var step tlog.Hash
		copy(step[:], item.hash("hashes"))
		path = append(path, step)
	}
	if *inclusion.err != nil {
		return fmt.Errorf("the inclusion proof cannot be read: %w", *inclusion.err)
	}
	tree, err := openCheckpoint([]byte(signed), keys)
	if err != nil {
		return fmt.Errorf("the inclusion proof's checkpoint is not valid: %w", err)
	}
	if tlog.CheckRecord(path, tree.size, tree.root, index, tlog.RecordHash(hash)) != nil {
		return errors.New("the inclusion proof does not lead to its checkpoint")
	}
	return nil
}

// checkConsistency checks that the newer log holds all of the older one, unchanged.
func checkConsistency(older, newer checkpoint, proof tlog.TreeProof) error {
	switch {
	case older.origin != newer.origin:
		return fmt.Errorf("the origins differ, %s and %s: these are two logs, or one was restored from a backup", older.origin, newer.origin)
	case older.size > newer.size:
		return fmt.Errorf("the log shrank from %d entries to %d, unless the checkpoints are in the wrong order", older.size, newer.size)
	case older.size == 0:
		// Every tree extends the empty one, for which tlog has no proofs.
		if len(proof) == 0 && bytes.Equal(older.root[:], digest()) {
			return nil
		}
	case tlog.CheckTree(proof, newer.size, newer.root, older.size, older.root) == nil:
		return nil
	}
	return fmt.Errorf("the proof does not lead from %d entries to %d: it is for other sizes, or the log was altered", older.size, newer.size)
}

// readProof reads a consistency proof: its hashes in base64, one on each line.
func readProof(path string) (proof tlog.TreeProof, err error) {
	text, err := readText(path, smallFileMiB)
	if err != nil {
		return nil, err
	}
	for _, line := range strings.Fields(string(text)) {
		hash, err := tlog.ParseHash(line)
		if err != nil {
			return nil, fmt.Errorf("%s is not a proof: give one hash in base64 on each line", path)
		}
		proof = append(proof, hash)
	}
	return proof, nil
}
