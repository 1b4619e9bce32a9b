package check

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
	note   *note.Note
}

var errUnknownSigner = problem("it is not signed by a key of this log")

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
			return checkpoint{}, problem("its first line is not an origin")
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
		return checkpoint{}, problem("it has fewer than three lines")
	}
	size, err := strconv.ParseInt(lines[1], 10, 64)
	if err != nil || size < 0 || size > maxLeaves || strconv.FormatInt(size, 10) != lines[1] {
		return checkpoint{}, problem("its second line is not a number of leaves")
	}
	root, err := tlog.ParseHash(lines[2])
	if err != nil {
		return checkpoint{}, problem("its third line is not a hash")
	}
	return checkpoint{origin, size, root, opened}, nil
}

// An inclusion is the path from a leaf to the root of a signed checkpoint.
type inclusion struct {
	index  int64
	path   tlog.RecordProof
	signed string
}

func parseInclusion(o object) inclusion {
	proof := inclusion{index: o.int64("leaf_index"), signed: o.string("checkpoint")}
	for _, item := range o.items("hashes") {
		var step tlog.Hash
		copy(step[:], item.hash("hashes"))
		proof.path = append(proof.path, step)
	}
	return proof
}

// check gives the checkpoint, if the entry with this hash is a leaf under it.
func (proof inclusion) check(hash []byte, keys keyring) (checkpoint, error) {
	tree, err := openCheckpoint([]byte(proof.signed), keys)
	if err != nil {
		return tree, problem("the inclusion proof's checkpoint is not valid: {why}", err)
	}
	if tlog.CheckRecord(proof.path, tree.size, tree.root, proof.index, tlog.RecordHash(hash)) != nil {
		return tree, problem("the inclusion proof does not lead to its checkpoint")
	}
	return tree, nil
}

// Consistency checks that the log has only grown between two checkpoints, and says so in words.
func Consistency(older, newer []byte, proof tlog.TreeProof, e *Evidence) (string, bool) {
	keys, err := e.trustedKeys(nil)
	if err != nil {
		return fmt.Sprintf("NOT VALID: %v.", err), false
	}
	var trees [2]checkpoint
	for i, file := range [][]byte{older, newer} {
		if trees[i], err = openCheckpoint(append(bytes.TrimSpace(decode(file)), '\n'), keys); err != nil {
			return fmt.Sprintf("The %s file is NOT VALID as a checkpoint: %v.", []string{"first", "second"}[i], err), false
		}
	}
	if err := checkConsistency(trees[0], trees[1], proof); err != nil {
		return fmt.Sprintf("NOT CONSISTENT: %v.", err), false
	}
	return fmt.Sprintf("Consistent: %s grew from %d entries to %d, and none was changed.", trees[0].origin, trees[0].size, trees[1].size), true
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

// ParseProof reads a consistency proof: its hashes in base64, one on each line.
func ParseProof(file []byte) (proof tlog.TreeProof, err error) {
	for _, line := range strings.Fields(string(decode(file))) {
		hash, err := tlog.ParseHash(line)
		if err != nil {
			return nil, errors.New("it is not a proof: give one hash in base64 on each line")
		}
		proof = append(proof, hash)
	}
	return proof, nil
}
