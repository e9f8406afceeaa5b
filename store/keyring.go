package store

import (
	"context"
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

// keyring seals and authenticates data. The store's own comes from a random root key, which
// secret_key only wraps, so that a new secret_key rewrites one row and keeps the audit chain whole.
type keyring struct {
	root   []byte
	aead   cipher.AEAD
	macKey []byte
}

var errWrongSecret = errors.New("secret_key is not the one that this database was set up with")

func newKeyring(root []byte) keyring {
	// None of these calls can fail with keys of this size.
	derived, _ := hkdf.Key(sha256.New, root, nil, "assent keyring", 64)
	block, _ := aes.NewCipher(derived[:32])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return keyring{root: root, aead: aead, macKey: derived[32:]}
}

// seal binds the result to the row that it belongs to, so that it opens nowhere else.
func (k keyring) seal(row schemas.ID, secret []byte) string {
	return base64.StdEncoding.EncodeToString(k.aead.Seal(nil, nil, secret, row[:]))
}

func (k keyring) open(row schemas.ID, sealed string) ([]byte, error) {
	box, err := base64.StdEncoding.DecodeString(sealed)
	if err != nil {
		return nil, err
	}
	return k.aead.Open(nil, nil, box, row[:])
}

func (k keyring) mac(purpose string, data []byte) string {
	mac := hmac.New(sha256.New, k.macKey)
	mac.Write([]byte(purpose + "\x00"))
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil))
}

// unlock opens the root key, which the first process to get here makes.
func (s *Store) unlock(ctx context.Context) error {
	wrapper := newKeyring([]byte(s.Settings.SecretKey))
	return s.Transact(ctx, Origin{}, func(tx *Tx) error {
		tx.exec(`INSERT INTO keyring (sealed) VALUES ($1) ON CONFLICT DO NOTHING`, wrapper.seal(schemas.ID{}, randomBytes()))
		sealed, err := one[string](tx, `SELECT to_json(sealed) FROM keyring`)
		if err != nil {
			return err
		}
		root, err := wrapper.open(schemas.ID{}, sealed)
		if err != nil {
			return errWrongSecret
		}
		s.keys = newKeyring(root)
		return nil
	})
}

// ReplaceSecretKey makes secret the secret_key from the next start on. Running processes go on.
func (tx *Tx) ReplaceSecretKey(secret string) {
	tx.exec(`UPDATE keyring SET sealed = $1`, newKeyring([]byte(secret)).seal(schemas.ID{}, tx.store.keys.root))
	tx.AuditSystem("secret_key.rotate", schemas.AuditResource{Kind: "instance"}, schemas.AuditDetails{})
}

func randomBytes() []byte {
	random := make([]byte, 32)
	rand.Read(random)
	return random
}

// Digest returns the SHA-256 of text, in hex. For a secret that is long and random it needs no salt or stretching.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
