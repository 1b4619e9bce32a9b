package check

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// WordsJSON holds the sentences of a verdict and their translations. `make messages` writes it.
//
//go:embed words.json
var WordsJSON []byte

const partAnswer = 1

type sentence struct {
	Kind, Text string
	Part, rank int
}

type catalog struct {
	Parts     []struct{ Name, Heading string } // from part 1
	Sentences []sentence
	Languages map[string]map[string]string
}

var words = sync.OnceValue(func() (c catalog) {
	if err := json.Unmarshal(WordsJSON, &c); err != nil {
		panic(err)
	}
	return c
})

func sentenceOf(kind string) sentence {
	rank := slices.IndexFunc(words().Sentences, func(s sentence) bool { return s.Kind == kind })
	s := words().Sentences[rank]
	s.rank = rank
	return s
}

// A Language holds translations by their English. The zero value is English.
type Language map[string]string

// FindLanguage takes a tag such as "zh-Hans".
func FindLanguage(tag string) (_ Language, isKnown bool) {
	language, isKnown := words().Languages[tag]
	return language, isKnown || tag == "en"
}

var (
	placeholder = regexp.MustCompile(`\{(\w+)(?::([^{}]*))?\}`)
	thousands   = regexp.MustCompile(`^(\d+)(\d{3})`)
)

type values map[string]any

// say fills a template in. `{number:# die|# dice}` picks a form by a number.
func (l Language) say(template string, given values) string {
	if translated, ok := l[template]; ok {
		template = translated
	}
	return placeholder.ReplaceAllStringFunc(template, func(found string) string {
		parts := placeholder.FindStringSubmatch(found)
		text := fmt.Sprint(given[parts[1]])
		number, isNumber := given[parts[1]].(int64)
		for isNumber && thousands.MatchString(text) {
			text = thousands.ReplaceAllString(text, "$1,$2")
		}
		if forms := strings.Split(parts[2], "|"); parts[2] != "" {
			return strings.Replace(either(number == 1, forms[0], forms[len(forms)-1]), "#", text, 1)
		}
		return text
	})
}

func (l Language) listing(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	allButLast := strings.Join(items[:len(items)-1], l.say("{first}, {second}", values{"first": "", "second": ""}))
	return l.say("{first} and {second}", values{"first": allButLast, "second": items[len(items)-1]})
}

func (l Language) entries(seqs []int64) string {
	var numbers []string
	for _, seq := range seqs {
		numbers = append(numbers, strconv.FormatInt(seq, 10))
	}
	list := l.listing(numbers)
	return l.say(either(len(seqs) < 2, "entry {seq}", "entries {seqs}"), values{"seq": list, "seqs": list})
}

func (l Language) span(seconds int64) string {
	unit, length := "second", int64(1)
	for _, larger := range []struct {
		unit   string
		length int64
	}{{"minute", 60}, {"hour", 3600}, {"day", 86_400}} {
		if seconds >= 2*larger.length {
			unit, length = larger.unit, larger.length
		}
	}
	number := int64(math.RoundToEven(float64(seconds) / float64(length)))
	return l.say(fmt.Sprintf("{number:# %s|# %ss}", unit, unit), values{"number": number})
}

// who gives a name always with its seat, so that no player can pass for "you" or for another.
func (v Verdict) who(l Language, seats []int32, starts bool) string {
	var names, numbers []string
	own := func(template string, given values) string {
		if text := l.say(template, given); !starts || names != nil || text[0] > 'z' {
			return text
		} else {
			return strings.ToUpper(text[:1]) + text[1:]
		}
	}
	isNamed := func(seat int32) bool { return seat == v.ReaderSeat || v.Seats[seat-1].Name != "" }
	if len(seats) > 1 && !slices.ContainsFunc(seats, isNamed) {
		for _, seat := range seats {
			numbers = append(numbers, fmt.Sprint(seat))
		}
		return own("seats {numbers}", values{"numbers": l.listing(numbers)})
	}
	for _, seat := range seats {
		given := values{"name": v.Seats[seat-1].Name, "number": seat}
		if seat != v.ReaderSeat && isNamed(seat) {
			names = append(names, l.say("{name} (seat {number})", given))
		} else {
			names = append(names, own(either(seat == v.ReaderSeat, "you", "seat {number}"), given))
		}
	}
	return l.listing(names)
}

// PutInWords gives each finding its Text, and a fault its Message.
func (v Verdict) PutInWords(l Language) {
	if v.Fault != nil {
		v.Fault.Message = l.Explain(v.Fault.cause)
	}
	for i, f := range v.Findings {
		s := sentenceOf(f.Kind)
		v.Findings[i].Part = words().Parts[s.Part-1].Name
		v.Findings[i].Text = l.say(s.Text, values{
			"who":     v.who(l, f.Seats, strings.HasPrefix(s.Text, "{who}")),
			"entries": l.entries(f.Seqs),
			"number":  f.Number,
			"span":    l.span(f.Number),
			"name":    f.Name,
			"place":   f.Place,
			"time":    f.Time.Format("2006-01-02 15:04:05 UTC"),
		})
	}
}

// A Section is one part of a verdict, in words. The answer comes first, with no heading.
type Section struct {
	Heading string   `json:"heading"`
	Lines   []string `json:"lines"`
}

// Sections needs a verdict that has been put in words.
func (v Verdict) Sections(l Language) (sections []Section) {
	for _, part := range words().Parts {
		section := Section{Heading: l.say(part.Heading, nil)}
		for _, f := range v.Findings {
			if f.Part == part.Name {
				section.Lines = append(section.Lines, f.Text)
			}
		}
		if section.Lines != nil {
			sections = append(sections, section)
		}
	}
	return sections
}

// Headline says in one sentence whether the record passed.
func (v Verdict) Headline(l Language) string {
	match, game := strconv.Quote(v.MatchID), strconv.Quote(v.Game)
	switch {
	case v.Valid && !v.Trusted:
		return l.Explain(problem("UNTRUSTED: anyone could have written this record. It agrees with itself up to entry {seq} of match {match} ({game}).", v.Seq, match, game))
	case v.Valid:
		return l.Explain(problem("valid up to entry {seq} of match {match} ({game}).", v.Seq, match, game))
	case v.Fault.Seq == 0:
		return l.Explain(problem("NOT VALID: {why}.", v.Fault.cause))
	}
	return l.Explain(problem("NOT VALID at entry {seq}: {why}.", v.Fault.Seq, v.Fault.cause))
}
