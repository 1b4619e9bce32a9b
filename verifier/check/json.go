package check

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// maxDepth is far beyond any record, and keeps a hostile file from exhausting the stack.
const maxDepth = 100

// maxLine bounds the memory that one line can take.
const maxLine = 4 << 20

const maxItems = 1000

var codeFence = regexp.MustCompile("\\A\\s*```\\w*|```\\s*\\z")

var (
	looseToken    = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'[^'"\\]*'|//[^\n]*|/\*.*?\*/|\b[A-Za-z_]\w*\s*:`)
	trailingComma = regexp.MustCompile(`(?s)("(?:[^"\\]|\\.)*")|,\s*([\]}])`)
	typography    = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'", "\u200b", "", "\u00a0", " ")
)

// asStrictJSON mends what people and consoles make of JSON: comments, bare names, other quotes
// and trailing commas. It is for receipts, whose signatures cover all that is read from them.
func asStrictJSON(text []byte) []byte {
	mended := looseToken.ReplaceAllStringFunc(typography.Replace(string(text)), func(token string) string {
		switch token[0] {
		case '"':
			return token
		case '/':
			return " "
		case '\'':
			return `"` + strings.Trim(token, "'") + `"`
		}
		return `"` + strings.TrimSpace(strings.TrimSuffix(token, ":")) + `":`
	})
	return trailingComma.ReplaceAll([]byte(mended), []byte("$1$2"))
}

// An object is a JSON object. It is read token by token because json.Unmarshal would accept a key
// given twice, or in another case, and two readers could then see two different records.
type object struct {
	members map[string]any
	// err is shared with the objects inside this one, and holds the first failure of any.
	err *error
}

// An objectReader reads the series of objects in a file whose lines may have been wrapped.
type objectReader struct {
	decoder *json.Decoder
	start   int64 // Of the object that is being read.
}

func newObjectReader(text []byte) objectReader {
	text = codeFence.ReplaceAll(text, nil)
	decoder := json.NewDecoder(bytes.NewReader(bytes.ReplaceAll(text, []byte("\n"), nil)))
	decoder.UseNumber()
	return objectReader{decoder: decoder}
}

// next returns io.EOF after the last object.
func (r objectReader) next() (object, error) {
	token, err := r.decoder.Token()
	if err != nil {
		return object{}, err
	}
	if token != json.Delim('{') {
		return object{}, problem("it is not a JSON object")
	}
	r.start = r.decoder.InputOffset() - 1
	members, err := r.members(1)
	if err == nil {
		err = r.checkLength()
	}
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return object{members, new(error)}, err
}

func (r objectReader) checkLength() error {
	if r.decoder.InputOffset()-r.start > maxLine {
		return problem("it is longer than {number} bytes", maxLine)
	}
	return nil
}

func (r objectReader) members(depth int) (map[string]any, error) {
	members := map[string]any{}
	for r.decoder.More() {
		token, err := r.decoder.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string)
		if _, twice := members[key]; twice {
			return nil, problem("it has the key {name} twice", strconv.Quote(key))
		}
		if members[key], err = r.value(depth); err != nil {
			return nil, err
		}
	}
	_, err := r.decoder.Token()
	return members, err
}

func (r objectReader) value(depth int) (any, error) {
	if depth > maxDepth {
		return nil, problem("it is nested too deeply")
	}
	if err := r.checkLength(); err != nil {
		return nil, err
	}
	token, err := r.decoder.Token()
	switch token {
	case json.Delim('{'):
		return r.members(depth + 1)
	case json.Delim('['):
		items := []any{}
		for r.decoder.More() {
			item, err := r.value(depth + 1)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = r.decoder.Token()
		return items, err
	}
	return token, err
}

func (o object) has(key string) bool {
	_, present := o.members[key]
	return present
}

// either gives the first key if it has a value, and otherwise the second.
func (o object) either(first, second string) string {
	if o.members[first] != nil {
		return first
	}
	return second
}

func (o object) require(ok bool, key string, kind phrase) {
	if !ok && *o.err == nil {
		*o.err = problem("{name} is missing, or is not {kind}", strconv.Quote(key), kind)
	}
}

func (o object) string(key string) string {
	value, ok := o.members[key].(string)
	o.require(ok, key, phrase("a string"))
	return value
}

func (o object) int64(key string) int64 {
	number, _ := o.members[key].(json.Number)
	// Some tools write 7 as 7.0.
	value, err := json.Number(strings.TrimSuffix(string(number), ".0")).Int64()
	o.require(err == nil && value >= 0, key, phrase("a whole number"))
	return value
}

func (o object) base64(key string) []byte {
	value, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(o.string(key), " ", ""))
	o.require(err == nil, key, phrase("base64"))
	return value
}

// protobufBytes reads base64 as protobuf's JSON allows it: in either alphabet, padded or not.
func (o object) protobufBytes(key string) []byte {
	text := strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "").Replace(o.string(key))
	value, err := base64.RawStdEncoding.DecodeString(text)
	o.require(err == nil, key, phrase("base64"))
	return value
}

func (o object) hash(key string) []byte {
	value, err := hex.DecodeString(strings.ReplaceAll(o.string(key), " ", ""))
	o.require(err == nil && len(value) == 32, key, phrase("a hash in hex"))
	return value
}

func (o object) object(key string) object {
	members, ok := o.members[key].(map[string]any)
	o.require(ok, key, phrase("an object"))
	return object{members, o.err}
}

// shortList is items for an optional list, each of whose items may cost a signature's check.
func (o object) shortList(key string) []object {
	if !o.has(key) {
		return nil
	}
	items := o.items(key)
	o.require(len(items) <= maxItems, key, phrase("a list of at most 1,000 items"))
	return items
}

// items gives each item of a list as an object that holds it under the list's own key.
func (o object) items(key string) (items []object) {
	values, ok := o.members[key].([]any)
	o.require(ok, key, phrase("a list"))
	for _, value := range values {
		items = append(items, object{map[string]any{key: value}, o.err})
	}
	return items
}
