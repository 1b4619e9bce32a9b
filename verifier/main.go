// Turnlog-verify checks turnlog's records and checkpoints. It follows docs/formats.md, shares no
// code with the server, and knows no game's rules.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
)

const usage = `Usage:
  turnlog-verify record [--key FILE] [--receipt FILE] [--json] RECORD...
  turnlog-verify consistency --key FILE OLDER NEWER PROOF

  --key FILE      the server's public.key
  --receipt FILE  a signed receipt that a player kept, to check the record against
  --json          print JSON, for programs

OLDER and NEWER are checkpoints. PROOF has one hash in base64 on each line.
The exit code is 0 if all is well, 1 if a check failed, and 2 for bad usage or input.
`

var errUsage = errors.New("bad usage")

func main() {
	passed, err := run(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case errors.Is(err, errUsage):
		fmt.Fprintf(os.Stderr, "turnlog-verify: %v\n\n%s", err, usage)
		os.Exit(2)
	case err != nil:
		fmt.Fprintln(os.Stderr, "turnlog-verify:", err)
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
		if f.Value.String() == "" {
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

func runRecord(args []string) (passed bool, err error) {
	flags := flag.NewFlagSet("record", flag.ContinueOnError)
	keyFile, receiptFile := flags.String("key", "", ""), flags.String("receipt", "", "")
	asJSON := flags.Bool("json", false, "")
	files, err := parseFlags(flags, args)
	if err != nil {
		return false, err
	}
	if len(files) == 0 {
		return false, fmt.Errorf("%w: name a record", errUsage)
	}
	var trusted keyring
	if *keyFile != "" {
		if trusted, err = readKeys(*keyFile); err != nil {
			return false, err
		}
	}
	var kept *receipt
	if *receiptFile != "" {
		if kept, err = readReceipt(*receiptFile); err != nil {
			return false, err
		}
	}

	passed = true
	var verdicts []verdict
	for _, file := range files {
		text, err := readRecord(file)
		if err != nil {
			return false, err
		}
		v, err := verifyRecord(text, trusted, kept)
		if err != nil {
			return false, fmt.Errorf("%s: %w", file, err)
		}
		v.File, passed = file, passed && v.Valid
		verdicts = append(verdicts, v)
		if !*asJSON {
			report(v)
		}
	}
	if *asJSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(verdicts)
	}
	return passed, err
}

func report(v verdict) {
	if !v.Valid && v.Fault.Seq == 0 {
		fmt.Printf("%s: NOT VALID: %s.\n", v.File, v.Fault.Message)
		return
	}
	if !v.Valid {
		fmt.Printf("%s: NOT VALID at entry %d: %s.\n", v.File, v.Fault.Seq, v.Fault.Message)
		return
	}
	fmt.Printf("%s: valid up to entry %d of match %q (%q).\n", v.File, v.Seq, v.MatchID, v.Game)
	if v.Checked == "chain" {
		fmt.Println("  The dice were not checked: the match is not over, so its seed is secret.")
	} else {
		fmt.Printf("  Every draw was checked. Fairness: %s.\n", v.Fairness)
	}
	if v.Included {
		fmt.Println("  The last entry is in the log's tree.")
	}
	if v.Trusted {
		fmt.Printf("  Signed by the trusted key %s.\n", v.KeyID)
	} else {
		fmt.Printf("  Warning: anyone could have signed this. Give --key to check its signer, %s.\n", v.KeyID)
	}
	fmt.Println("  The moves were not checked against the rules: `turnlog verify` does that.")
}

func runConsistency(args []string) (passed bool, err error) {
	flags := flag.NewFlagSet("consistency", flag.ContinueOnError)
	keyFile := flags.String("key", "", "")
	files, err := parseFlags(flags, args)
	if err != nil {
		return false, err
	}
	if *keyFile == "" || len(files) != 3 {
		return false, fmt.Errorf("%w: give --key, two checkpoints and a proof", errUsage)
	}
	keys, err := readKeys(*keyFile)
	if err != nil {
		return false, err
	}
	proof, err := readProof(files[2])
	if err != nil {
		return false, err
	}
	var trees [2]checkpoint
	for i, file := range files[:2] {
		text, err := readText(file, smallFileMiB)
		if err != nil {
			return false, err
		}
		if trees[i], err = openCheckpoint(append(bytes.TrimSpace(text), '\n'), keys); err != nil {
			fmt.Printf("%s: NOT VALID as a checkpoint: %v.\n", file, err)
			return false, nil
		}
	}
	if err := checkConsistency(trees[0], trees[1], proof); err != nil {
		fmt.Printf("NOT CONSISTENT: %v.\n", err)
		return false, nil
	}
	fmt.Printf("Consistent: %s grew from %d entries to %d, and none was changed.\n", trees[0].origin, trees[0].size, trees[1].size)
	return true, nil
}
