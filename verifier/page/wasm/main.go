//go:build js

// The verifier as WebAssembly, for the page. It offers one function, turnlogCheck.
package main

import (
	"encoding/json"
	"syscall/js"

	"turnlog-verify/check"
)

// An answer holds a verdict, or else why the input allows none.
type answer struct {
	Refused  string          `json:"refused,omitempty"` // the name of the item
	Error    string          `json:"error,omitempty"`
	Verdict  *check.Verdict  `json:"verdict,omitempty"`
	Sections []check.Section `json:"sections,omitempty"`
}

func main() {
	js.Global().Set("turnlogCheck", js.FuncOf(func(_ js.Value, args []js.Value) any {
		text, _ := json.Marshal(judge(args[0]))
		return string(text)
	}))
	select {}
}

// judge takes a record, lists of evidence, and translations in JSON. Each item is a {name, bytes}.
func judge(given js.Value) answer {
	var language check.Language
	if err := json.Unmarshal([]byte(given.Get("words").String()), &language); err != nil {
		return answer{Error: err.Error()}
	}
	refusal := func(item js.Value, err error) answer {
		return answer{Refused: item.Get("name").String(), Error: language.Explain(err)}
	}
	e := new(check.Evidence)
	for _, kind := range []struct {
		list string
		add  func([]byte) error
	}{
		{"keys", e.AddKeys},
		{"dropped", func(id []byte) error { return e.DropKey(string(id)) }},
		{"receipts", e.AddReceipt},
		{"witnesses", func(key []byte) error { return e.AddWitness(string(key)) }},
	} {
		list := given.Get(kind.list)
		for i := range list.Length() {
			if err := kind.add(bytesOf(list.Index(i))); err != nil {
				return refusal(list.Index(i), err)
			}
		}
	}
	v, err := check.Record(bytesOf(given.Get("record")), e)
	if err != nil {
		return refusal(given.Get("record"), err)
	}
	v.PutInWords(language)
	return answer{Verdict: &v, Sections: v.Sections(language)}
}

func bytesOf(item js.Value) []byte {
	data := make([]byte, item.Get("bytes").Length())
	js.CopyBytesToGo(data, item.Get("bytes"))
	return data
}
