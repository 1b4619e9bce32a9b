package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"unicode/utf16"
)

// readText reads a file as UTF-8 with line feeds, whatever mail or Windows made of it.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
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
