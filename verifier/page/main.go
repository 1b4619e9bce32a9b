// Page builds the verifier into one HTML file that needs no network. Run it in the verifier's
// module, with the file to write.
package main

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"turnlog-verify/check"
)

// page is built from clients/web by `make pages`.
//
//go:embed page.html
var page string

func main() {
	if err := build(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "page:", err)
		os.Exit(2)
	}
}

func build(args []string) error {
	if len(args) != 1 || strings.HasPrefix(args[0], "-") {
		return errors.New("name the file to write, such as verify.html")
	}
	program, err := compile()
	if err != nil {
		return err
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	// Go's own glue, which must be that of the compiler. It keeps its copyright notice.
	glue, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	words := strings.ReplaceAll(string(check.WordsJSON), "<", `\u003c`)
	html := strings.NewReplacer("{{words}}", words, "{{glue}}", string(glue), "{{program}}", program).Replace(page)
	return os.WriteFile(args[0], []byte(html), 0o644)
}

// compile gives the WebAssembly program, compressed and in base64.
func compile() (string, error) {
	scratch, err := os.MkdirTemp("", "turnlog-page")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "verify.wasm")
	command := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output, "turnlog-verify/page/wasm")
	command.Env, command.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
	if err := command.Run(); err != nil {
		return "", err
	}
	program, err := os.ReadFile(output)
	if err != nil {
		return "", err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(program)
	err = errors.Join(err, packer.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}
