package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// DefaultValidity is how long a role's certificate lasts unless told otherwise.
	DefaultValidity   = 365 * 24 * time.Hour
	authorityValidity = 10 * DefaultValidity
	// backdate allows for machines whose clocks are behind.
	backdate = time.Hour
)

var hostName = regexp.MustCompile(`^(\*\.)?[a-z0-9_]([a-z0-9_-]*[a-z0-9])?(\.[a-z0-9_]([a-z0-9_-]*[a-z0-9])?)*$`)

// Request says which certificates to make.
type Request struct {
	// Hosts are the names and IP addresses, besides loopback, at which etcd, the
	// coordinators and the gateways are reached.
	Hosts    []string
	Validity time.Duration
	// Authority, if set, is an earlier folder whose ca.crt and ca.key sign the new
	// certificates. No authority or token is then made.
	Authority string
}

// Check finds what is wrong with the request as it was typed.
func (r Request) Check() error {
	if r.Validity <= 0 {
		return errors.New("--valid-for must be above 0")
	}
	for _, host := range r.Hosts {
		name := strings.ToLower(host)
		if net.ParseIP(host) == nil && !hostName.MatchString(name) {
			return fmt.Errorf("--host %q: want a DNS name or an IP address, with no scheme or port", host)
		}
		if strings.HasSuffix(name, Identity("").Name()) {
			return fmt.Errorf("--host %s would let one role pass for another; leave it out", host)
		}
	}
	return nil
}

// output is a file to be written.
type output struct {
	name string
	data []byte
	mode fs.FileMode
}

// Init writes a cluster's credentials into dir, and returns the files' names. If
// any of them exists, or cannot be written, it leaves dir as it was.
func Init(dir string, r Request) ([]string, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	authority, files, err := r.authority()
	if err != nil {
		return nil, err
	}
	for _, id := range []Identity{Coordinator, Executor, Gateway, Etcd} {
		_, pair, err := issue(string(id), r.template(id), authority)
		if err != nil {
			return nil, err
		}
		files = append(files, pair...)
	}
	if r.Authority == "" {
		list, token, err := withToken("tokens.yaml", []byte(emptyTokens), Grant{Name: "operator", Role: Operator})
		if err != nil {
			return nil, err
		}
		files = append(files, output{"tokens.yaml", list, 0o600}, output{"operator.token", []byte(token + "\n"), 0o600})
	}
	return writeAll(dir, files)
}

func (r Request) authority() (*tls.Certificate, []output, error) {
	if r.Authority == "" {
		return issue("ca", &x509.Certificate{
			// The suffix tells two clusters' authorities apart in a bundle.
			Subject:  pkix.Name{CommonName: "vakra authority " + rand.Text()[:8]},
			NotAfter: time.Now().Add(max(authorityValidity, r.Validity)),
			KeyUsage: x509.KeyUsageCertSign, IsCA: true, MaxPathLenZero: true,
		}, nil)
	}
	pair, err := tls.LoadX509KeyPair(filepath.Join(r.Authority, "ca.crt"), filepath.Join(r.Authority, "ca.key"))
	if err != nil {
		return nil, nil, fmt.Errorf("--ca-from: %w; want a folder with the ca.crt and ca.key of an earlier `vakra credentials init`", err)
	}
	bundle, err := os.ReadFile(filepath.Join(r.Authority, "ca.crt"))
	return &pair, []output{{"ca.crt", bundle, 0o644}}, err
}

func (r Request) template(id Identity) *x509.Certificate {
	cert := &x509.Certificate{
		Subject:     pkix.Name{CommonName: id.Name()},
		DNSNames:    []string{id.Name()},
		NotAfter:    time.Now().Add(r.Validity),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	if id == Executor { // only gateways dial one, and they go by its name
		return cert
	}
	for _, host := range slices.Concat([]string{"localhost", "127.0.0.1", "::1"}, r.Hosts) {
		if ip := net.ParseIP(host); ip != nil {
			cert.IPAddresses = append(cert.IPAddresses, ip)
		} else {
			cert.DNSNames = append(cert.DNSNames, strings.ToLower(host))
		}
	}
	return cert
}

// issue makes a key and its certificate, which signs itself if authority is nil.
func issue(name string, template *x509.Certificate, authority *tls.Certificate) (*tls.Certificate, []output, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template.NotBefore, template.BasicConstraintsValid = time.Now().Add(-backdate), true
	parent, signer := template, crypto.PrivateKey(key)
	if authority != nil {
		parent, signer = authority.Leaf, authority.PrivateKey
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	if err != nil {
		return nil, nil, fmt.Errorf("make %s.crt: %w", name, err)
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	certPEM, keyPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	return &pair, []output{{name + ".crt", certPEM, 0o644}, {name + ".key", keyPEM, 0o600}}, err
}

func writeAll(dir string, files []output) (written []string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for _, file := range files {
		path := filepath.Join(dir, file.name)
		if err = writeNew(path, file.data, file.mode); err == nil {
			written = append(written, file.name)
			continue
		}
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%s exists, and credentials are never overwritten; name a new folder", path)
		}
		for _, name := range written {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
		return nil, err
	}
	return written, nil
}

func writeNew(path string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
