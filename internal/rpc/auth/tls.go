package auth

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"slices"
)

// Files names one party's PEM files. Any may be empty.
type Files struct {
	Cert, Key string
	// CA holds the authorities that the other end's certificate may come from.
	CA string
}

// TLS is [Files], kept up to date. It is safe for concurrent use.
type TLS struct {
	files Files
	flags Files
	pair  *watched[*tls.Certificate] // nil without a certificate
	roots *watched[*x509.CertPool]   // nil without authorities
}

// Flags names the three flags that begin with a prefix, such as "--tls".
func Flags(prefix string) Files {
	return Files{Cert: prefix + "-cert", Key: prefix + "-key", CA: prefix + "-ca"}
}

// Open reads the files, and returns nil if there are none. flags has what errors
// should call each. The log may be nil.
func (f Files) Open(flags Files, log *slog.Logger) (*TLS, error) {
	if f == (Files{}) {
		return nil, nil
	}
	if (f.Cert == "") != (f.Key == "") {
		return nil, fmt.Errorf("%s and %s go together; give both", flags.Cert, flags.Key)
	}
	t := &TLS{files: f, flags: flags}
	var err error
	if f.Cert != "" {
		if t.pair, err = watch(log, f.parsePair, f.Cert, f.Key); err != nil {
			return nil, fmt.Errorf("%s, %s: %w", flags.Cert, flags.Key, err)
		}
	}
	if f.CA != "" {
		if t.roots, err = watch(log, f.parseRoots, f.CA); err != nil {
			return nil, fmt.Errorf("%s: %w", flags.CA, err)
		}
	}
	return t, nil
}

func (f Files) parsePair(contents [][]byte) (*tls.Certificate, error) {
	pair, err := tls.X509KeyPair(contents[0], contents[1])
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w; want a certificate and its own key, in PEM", f.Cert, f.Key, err)
	}
	return &pair, nil
}

func (f Files) parseRoots(contents [][]byte) (*x509.CertPool, error) {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(contents[0]) {
		return nil, fmt.Errorf("%s holds no certificate; want the cluster's ca.crt, in PEM", f.CA)
	}
	return roots, nil
}

// CommonName is that of this side's certificate, or "" if there is none.
func (t *TLS) CommonName() string {
	if t == nil || t.pair == nil {
		return ""
	}
	return t.pair.get().Leaf.Subject.CommonName
}

// CheckOwn finds at start what would make every peer refuse a role's certificate.
func (t *TLS) CheckOwn(role Identity) error {
	if t.pair == nil || t.roots == nil {
		return fmt.Errorf("a role needs all of %s, %s and %s; `vakra credentials init DIR` makes them", t.flags.Cert, t.flags.Key, t.flags.CA)
	}
	chain, err := x509.ParseCertificates(slices.Concat(t.pair.get().Certificate...))
	if err != nil {
		return fmt.Errorf("%s: %w", t.files.Cert, err)
	}
	if has := Identities(chain[0]); !slices.Contains(has, role) {
		return fmt.Errorf("%s %s is for %s; give the %s's, which lists the DNS name %s", t.flags.Cert, t.files.Cert, Describe(has), role, role.Name())
	}
	for _, use := range []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth} {
		if err := t.verify(chain, use); err != nil {
			return fmt.Errorf("%s %s: %w; want one from an authority in %s, in date, for both server and client use", t.flags.Cert, t.files.Cert, err, t.files.CA)
		}
	}
	return nil
}

func (t *TLS) verify(chain []*x509.Certificate, use x509.ExtKeyUsage) error {
	options := x509.VerifyOptions{Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{use}}
	if t.roots != nil { // or else the system's
		options.Roots = t.roots.get()
	}
	for _, cert := range chain[1:] {
		options.Intermediates.AddCert(cert)
	}
	_, err := chain[0].Verify(options)
	return err
}

// Server returns the settings for accepting one connection. If there are
// authorities, a client's certificate must come from one; it may also have none.
func (t *TLS) Server(protocols ...string) *tls.Config {
	// A resumed session would skip the check against authorities that have changed.
	config := &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: protocols, SessionTicketsDisabled: true, Certificates: []tls.Certificate{*t.pair.get()}}
	if t.roots != nil {
		config.ClientAuth, config.ClientCAs = tls.VerifyClientCertIfGiven, t.roots.get()
	}
	return config
}

// untrustedError means that a server's certificate was refused, and will be again.
type untrustedError struct{ error }

// Client returns the settings for one connection to a server that has any of the
// wanted identities. If host is not empty, a certificate for that host will also
// do, unless it is some other role's: that lets in a proxy, or a company's etcd.
func (t *TLS) Client(host string, want ...Identity) *tls.Config {
	config := &tls.Config{
		MinVersion: tls.VersionTLS12,
		// The built-in check goes by address alone. VerifyConnection takes its place.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if err := t.checkServer(state.PeerCertificates, host, want); err != nil {
				return untrustedError{err}
			}
			return nil
		},
	}
	if t.pair != nil {
		// Sent whatever authorities the server lists, so that a wrong one is refused as that.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return t.pair.get(), nil }
	}
	return config
}

func (t *TLS) checkServer(chain []*x509.Certificate, host string, want []Identity) error {
	if len(chain) == 0 {
		return errors.New("it has no certificate")
	}
	err := t.verify(chain, x509.ExtKeyUsageServerAuth)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		return fmt.Errorf("its certificate is from an unknown authority; give that cluster's own ca.crt with %s", t.flags.CA)
	}
	if err != nil {
		return fmt.Errorf("its certificate is not valid: %w; have it renewed, or check this machine's clock", err)
	}
	has := Identities(chain[0])
	if slices.ContainsFunc(has, func(i Identity) bool { return slices.Contains(want, i) }) ||
		len(has) == 0 && host != "" && chain[0].VerifyHostname(host) == nil {
		return nil
	}
	return fmt.Errorf("its certificate is for %s, not for %s; check the address, and that the certificate lists a DNS name such as %s",
		Describe(has), Describe(want), want[0].Name())
}
