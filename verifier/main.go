// Turnlog-verify checks turnlog's records and checkpoints. It follows docs/reference/formats.md,
// shares no code with the server, and knows no game's rules.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"turnlog-verify/check"
)

const usage = `Usage:
  turnlog-verify record [--key FILE] [--drop-key ID] [--receipt FILE] [--witness KEY] [--locale TAG] [--json] RECORD...
  turnlog-verify consistency --key FILE [--drop-key ID] OLDER NEWER PROOF

  --key FILE      the server's public.key (default: the data folder's, if it signed, or else none)
  --drop-key ID   distrust this key, and the later keys that only it vouches for
  --witness KEY   require this witness's cosignature
  --receipt FILE  a signed receipt that a player kept, to check the record against
  --locale TAG    the language of the verdict: en or zh-Hans
  --json          print JSON, for programs

A folder stands for its .jsonl files. A .key file among the records is passed over.
Each option that takes a file, a key or an id may be repeated.
OLDER and NEWER are checkpoints. PROOF has one hash in base64 on each line.
The exit code is 0 if every check passed, 1 if one failed, 2 for bad usage or input, and 3 if a
record passed but no trusted key has signed it.
`

var (
	errUsage     = errors.New("bad usage")
	errUntrusted = errors.New("no trusted key has signed a record")
)

func main() {
	passed, err := run(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case errors.Is(err, errUsage):
		fmt.Fprintf(os.Stderr, "turnlog-verify: %v\n\n%s", err, usage)
		os.Exit(2)
	case errors.Is(err, errUntrusted):
		os.Exit(3)
	case err != nil:
		fmt.Fprintln(os.Stderr, "turnlog-verify:", oneLine(err.Error()))
		os.Exit(2)
	case !passed:
		os.Exit(1)
	}
}

func run(args []string) (passed bool, err error) {
	if len(args) == 0 {
		return false, fmt.Errorf("%w: name a command", errUsage)
	}
	switch args[0] {
	case "record":
		return runRecord(args[1:])
	case "consistency":
		return runConsistency(args[1:])
	case "help", "-h", "--help":
		return false, flag.ErrHelp
	}
	return false, fmt.Errorf("%w: there is no command %q", errUsage, args[0])
}

// parseFlags returns the file names, which may stand before or after the flags.
func parseFlags(flags *flag.FlagSet, args []string) (files []string, err error) {
	flags.SetOutput(io.Discard)
	// An empty name, as from an unset shell variable, must not switch a check off.
	defer flags.Visit(func(f *flag.Flag) {
		if values, ok := f.Value.(*repeated); ok && slices.Contains(*values, "") {
			err = fmt.Errorf("%w: --%s is empty", errUsage, f.Name)
		}
	})
	for {
		if err := flags.Parse(args); err != nil {
			return nil, fmt.Errorf("%w: %w", errUsage, err)
		}
		if flags.NArg() == 0 {
			return files, nil
		}
		files, args = append(files, flags.Arg(0)), flags.Args()[1:]
	}
}

// repeated is a flag that may be given several times.
type repeated []string

func (r *repeated) String() string { return strings.Join(*r, " ") }

func (r *repeated) Set(value string) error {
	*r = append(*r, value)
	return nil
}

// options are the flags that make up the evidence.
type options struct{ keys, dropped, receipts, witnesses repeated }

func (o *options) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.Var(&o.keys, "key", "")
	flags.Var(&o.dropped, "drop-key", "")
	return flags
}

func (o *options) evidence() (*check.Evidence, error) {
	e := new(check.Evidence)
	for _, option := range []struct {
		values repeated
		add    func(string) error
	}{
		{o.keys, fromFile(e.AddKeys)},
		{o.dropped, e.DropKey},
		{o.receipts, fromFile(e.AddReceipt)},
		{o.witnesses, e.AddWitness},
	} {
		for _, value := range option.values {
			if err := option.add(value); err != nil {
				return nil, fmt.Errorf("%s: %w", value, err)
			}
		}
	}
	return e, nil
}

func runRecord(args []string) (passed bool, err error) {
	var given options
	flags := given.flagSet()
	flags.Var(&given.receipts, "receipt", "")
	flags.Var(&given.witnesses, "witness", "")
	asJSON := flags.Bool("json", false, "")
	locale := flags.String("locale", "en", "")
	files, err := parseFlags(flags, args)
	if err != nil {
		return false, err
	}
	language, isKnown := check.FindLanguage(*locale)
	if !isKnown {
		return false, fmt.Errorf("%w: there is no language %q", errUsage, *locale)
	}
	if len(files) == 0 {
		return false, fmt.Errorf("%w: name a record", errUsage)
	}
	if files, err = recordsAmong(files); err != nil {
		return false, err
	}
	evidence, err := given.evidence()
	if err != nil {
		return false, err
	}

	if own := ownKeyFile(); len(given.keys) == 0 && own != "" {
		if err := fromFile(evidence.AddOwnKeys)(own); err != nil {
			return false, fmt.Errorf("%s: %w", own, err)
		}
	}

	passed = true
	var verdicts []check.Verdict
	for _, file := range files {
		var v check.Verdict
		data, err := readRecord(file)
		if err == nil {
			v, err = check.Record(data, evidence)
		}
		if err != nil {
			return false, fmt.Errorf("%s: %w", file, err)
		}
		v.PutInWords(language)
		v.File, passed = file, passed && v.Valid
		verdicts = append(verdicts, v)
		if !*asJSON {
			report(v, language)
		}
	}
	if *asJSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(verdicts)
	}
	if err == nil && passed && slices.ContainsFunc(verdicts, func(v check.Verdict) bool { return !v.Trusted }) {
		err = errUntrusted
	}
	return passed, err
}

// controls could steer a terminal, or reorder the text around them.
var controls = regexp.MustCompile(`[\p{Cc}\p{Zl}\p{Zp}\x{202a}-\x{202e}\x{2066}-\x{206f}\x{fff9}-\x{fffb}]`)

func oneLine(text string) string {
	return controls.ReplaceAllStringFunc(text, func(c string) string { return strings.Trim(strconv.QuoteToASCII(c), `"`) })
}

func report(v check.Verdict, language check.Language) {
	fmt.Println(oneLine(v.File + ": " + v.Headline(language)))
	for _, section := range v.Sections(language) {
		indent := "  "
		if section.Heading != "" {
			fmt.Println(indent + section.Heading)
			indent += indent
		}
		for _, line := range section.Lines {
			fmt.Println(indent + oneLine(line))
		}
	}
}

func runConsistency(args []string) (passed bool, err error) {
	var given options
	files, err := parseFlags(given.flagSet(), args)
	if err != nil {
		return false, err
	}
	if len(given.keys) == 0 || len(files) != 3 {
		return false, fmt.Errorf("%w: give --key, two checkpoints and a proof", errUsage)
	}
	evidence, err := given.evidence()
	if err != nil {
		return false, err
	}
	var data [3][]byte
	for i, file := range slices.Backward(files) {
		if data[i], err = readAtMost(file, smallFileMiB); err != nil {
			return false, fmt.Errorf("%s: %w", file, err)
		}
	}
	proof, err := check.ParseProof(data[2])
	if err != nil {
		return false, fmt.Errorf("%s: %w", files[2], err)
	}
	finding, passed := check.Consistency(data[0], data[1], proof, evidence)
	fmt.Println(finding)
	return passed, nil
}
