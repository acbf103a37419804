package testkit

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// An Identity is a self-signed certificate for localhost and 127.0.0.1.
type Identity struct {
	Server, Client    *tls.Config // the client trusts it alone
	CertFile, KeyFile string      // in PEM, for other programs
}

// NewIdentity returns one that lasts for the test.
func NewIdentity(t testing.TB) Identity {
	t.Helper()
	key := Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{{127, 0, 0, 1}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	dir := t.TempDir()
	save := func(name, kind string, der []byte) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	id := Identity{
		CertFile: save("cert.pem", "CERTIFICATE", Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))),
		KeyFile:  save("key.pem", "PRIVATE KEY", Must(x509.MarshalPKCS8PrivateKey(key))),
	}
	certificate, roots := Must(tls.LoadX509KeyPair(id.CertFile, id.KeyFile)), x509.NewCertPool()
	roots.AddCert(certificate.Leaf)
	id.Server, id.Client = &tls.Config{Certificates: []tls.Certificate{certificate}}, &tls.Config{RootCAs: roots}
	return id
}
