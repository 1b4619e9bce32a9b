package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"unicode/utf16"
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

// readRecord is readText with a record's limit, which the user may raise.
func readRecord(path string) ([]byte, error) {
	limit := int64(recordMiB)
	if setting := os.Getenv(recordVariable); setting != "" {
		var err error
		if limit, err = strconv.ParseInt(setting, 10, 32); err != nil || limit < 1 {
			return nil, fmt.Errorf("%s must be a positive whole number", recordVariable)
		}
	}
	text, err := readText(path, limit)
	if errors.Is(err, errTooLarge(limit)) {
		err = fmt.Errorf("%w. If it really is a record, raise %s", err, recordVariable)
	}
	return text, err
}

// readAtMost counts what it reads, since a pipe or a device has no size to ask for.
func readAtMost(path string, limitMiB int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limitMiB<<20+1))
	if int64(len(data)) > limitMiB<<20 {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge(limitMiB))
	}
	return data, err
}

// readText reads a file as UTF-8 with line feeds, whatever mail or Windows made of it.
func readText(path string, limitMiB int64) ([]byte, error) {
	data, err := readAtMost(path, limitMiB)
	if err != nil {
		return nil, err
	}
	// Every file starts with an ASCII character, so a zero byte gives UTF-16 away.
	switch {
	case len(data) < 2:
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		data = fromUTF16(data, binary.LittleEndian)
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0:
		data = fromUTF16(data, binary.BigEndian)
	}
	data = bytes.ReplaceAll(data, []byte("\uFEFF"), nil)
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), nil
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
