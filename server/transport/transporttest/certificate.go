// Package transporttest lets tests and benchmarks run a node with TLS.
package transporttest

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
)

// WriteCertificate puts a certificate for loopback and its key into one file, and returns the
// configuration of a client that trusts it.
func WriteCertificate(file string) (*tls.Config, error) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		return nil, err
	}
	client := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	client.RootCAs.AddCert(lender.Certificate())
	return client, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...,
	), 0o600)
}
