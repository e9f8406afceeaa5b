// Package keyring seals and authenticates data with keys that are derived from one root key.
package keyring

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"

	"example.com/assent/schemas"
)

// Keyring is a root key with the keys derived from it.
type Keyring struct {
	root []byte
	aead cipher.AEAD
	MACKey
}

// MACKey is the part of a keyring that authenticates. It opens nothing.
type MACKey []byte

// New returns the keyring of a root key.
func New(root []byte) Keyring {
	// None of these calls can fail with keys of this size.
	derived, _ := hkdf.Key(sha256.New, root, nil, "assent keyring", 64)
	block, _ := aes.NewCipher(derived[:32])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return Keyring{root: root, aead: aead, MACKey: derived[32:]}
}

// Seal encrypts a secret. It binds the result to the row that it belongs to, so that it opens nowhere else.
func (k Keyring) Seal(row schemas.ID, secret []byte) string {
	return base64.StdEncoding.EncodeToString(k.aead.Seal(nil, nil, secret, row[:]))
}

// ErrWrongKey says that something does not open.
var ErrWrongKey = errors.New("it was sealed with another key, or has been changed")

// Open decrypts what was sealed for row.
func (k Keyring) Open(row schemas.ID, sealed string) ([]byte, error) {
	box, err := base64.StdEncoding.DecodeString(sealed)
	if err != nil {
		return nil, err
	}
	secret, err := k.aead.Open(nil, nil, box, row[:])
	if err != nil {
		return nil, ErrWrongKey
	}
	return secret, nil
}

// Wrap seals the root key of inner.
func (k Keyring) Wrap(inner Keyring) string { return k.Seal(schemas.ID{}, inner.root) }

// Unwrap returns the keyring that was wrapped.
func (k Keyring) Unwrap(wrapped string) (Keyring, error) {
	root, err := k.Open(schemas.ID{}, wrapped)
	return New(root), err
}

// MAC authenticates data for one purpose.
func (k MACKey) MAC(purpose string, data []byte) string {
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(purpose + "\x00"))
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil))
}

// RandomBytes returns 32 of them.
func RandomBytes() []byte {
	random := make([]byte, 32)
	rand.Read(random)
	return random
}

// Digest returns the SHA-256 of text, in hex. For a secret that is long and random it needs no salt or stretching.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
