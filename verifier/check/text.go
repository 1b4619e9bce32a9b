package check

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// decode gives a file as UTF-8 with line feeds, whatever mail or Windows made of it.
func decode(data []byte) []byte {
	// Every file starts with an ASCII character, so a zero byte gives UTF-16 away.
	switch {
	case len(data) < 2:
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE, 0, 0}):
		data = fromUTF32(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0, 0, 0xFE, 0xFF}):
		data = fromUTF32(data, binary.BigEndian)
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		data = fromUTF16(data, binary.LittleEndian)
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0:
		data = fromUTF16(data, binary.BigEndian)
	}
	data = bytes.ReplaceAll(data, []byte("\uFEFF"), nil)
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.TrimRight(bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), "\x1a")
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

func fromUTF32(data []byte, order binary.ByteOrder) []byte {
	runes := make([]rune, len(data)/4)
	for i := range runes {
		runes[i] = rune(order.Uint32(data[4*i:]))
	}
	return []byte(string(runes))
}
