package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"turnlog-verify/check"
)

const (
	smallFileMiB   = 1 // Keys, receipts, checkpoints and proofs.
	recordMiB      = 256
	recordVariable = "TURNLOG_MAX_RECORD_MIB"
)

// errTooLarge holds the limit that a file passed, in MiB.
type errTooLarge int64

func (limit errTooLarge) Error() string {
	return fmt.Sprintf("it is larger than the limit of %d MiB", int64(limit))
}

// recordsAmong replaces each folder by its .jsonl files, and passes over a key that lies beside
// records, as in DIR/*.
func recordsAmong(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		inside, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(files)
		for _, file := range inside {
			if strings.EqualFold(filepath.Ext(file.Name()), ".jsonl") {
				files = append(files, filepath.Join(path, file.Name()))
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s: it is a folder with no .jsonl file in it", path)
		}
	}
	if records := slices.DeleteFunc(slices.Clone(files), isKey); len(records) > 0 {
		return records, nil
	}
	return files, nil
}

func isKey(path string) bool {
	return filepath.Ext(path) == ".key" && fromFile(new(check.Evidence).AddKeys)(path) == nil
}

// ownKeyFile gives the public.key of this machine's data folder, or "" if there is none.
func ownKeyFile() string {
	folder := cmp.Or(os.Getenv("TURNLOG_DATA"), "~/.turnlog")
	if rest, isAtHome := strings.CutPrefix(folder, "~/"); isAtHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		folder = filepath.Join(home, rest)
	}
	file := filepath.Join(folder, "public.key")
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return file
}

// readRecord is readAtMost with a record's limit, which the user may raise.
func readRecord(path string) ([]byte, error) {
	limit := int64(recordMiB)
	if setting := os.Getenv(recordVariable); setting != "" {
		var err error
		if limit, err = strconv.ParseInt(setting, 10, 32); err != nil || limit < 1 {
			return nil, fmt.Errorf("%s must be a positive whole number", recordVariable)
		}
	}
	text, err := readAtMost(path, limit)
	if errors.Is(err, errTooLarge(limit)) {
		err = fmt.Errorf("%w. If it really is a record, raise %s", err, recordVariable)
	}
	return text, err
}

// readAtMost counts what it reads, since a pipe or a device has no size to ask for.
func readAtMost(path string, limitMiB int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err) // The caller names the file.
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limitMiB<<20+1))
	if int64(len(data)) > limitMiB<<20 {
		return nil, errTooLarge(limitMiB)
	}
	return data, err
}

// fromFile turns a function of a small file's bytes into one of its path.
func fromFile(use func([]byte) error) func(string) error {
	return func(path string) error {
		data, err := readAtMost(path, smallFileMiB)
		if err != nil {
			return err
		}
		return use(data)
	}
}
