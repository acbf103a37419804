// Package tlsconfig checks TLS configurations for the modules that serve. It stands alone so
// that the others link no TLS.
package tlsconfig

import (
	"crypto/tls"
	"errors"
)

var errNoCertificate = errors.New("the TLS configuration has no certificate")

// CheckServer refuses a configuration with which every handshake would fail.
func CheckServer(config *tls.Config) error {
	if len(config.Certificates) == 0 && config.GetCertificate == nil && config.GetConfigForClient == nil {
		return errNoCertificate
	}
	return nil
}
