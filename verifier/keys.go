package main

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"fmt"
)

// A keyring holds public keys by their ids.
type keyring map[string]ed25519.PublicKey

func digest(parts ...[]byte) []byte {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return hash.Sum(nil)
}

func keyID(key ed25519.PublicKey) string { return hex.EncodeToString(digest(key)[:8]) }

func readKeys(path string) (keyring, error) {
	text, err := readText(path, smallFileMiB)
	if err != nil {
		return nil, err
	}
	keys := keyring{}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		key, ok := parsed.(ed25519.PublicKey)
		if !ok {
			return nil, fmt.Errorf("%s holds something other than Ed25519 public keys", path)
		}
		keys[keyID(key)] = key
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s holds no public key: give the server's public.key", path)
	}
	return keys, nil
}
