package inet

import (
	"crypto/tls"
	"errors"
)

var errNoCertificate = errors.New("the TLS configuration has no certificate")

// CheckServerTLS refuses a configuration with which every handshake would fail.
func CheckServerTLS(config *tls.Config) error {
	if len(config.Certificates) == 0 && config.GetCertificate == nil && config.GetConfigForClient == nil {
		return errNoCertificate
	}
	return nil
}
