package access

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
)

// TLS is whom a client trusts, and how it proves itself.
type TLS struct {
	CAs     []*x509.Certificate // nil for those of the system
	Client  *tls.Certificate    // or nil
	AnyHost bool

	link Link
}

func (l Link) loadTLS(o Options) (_ *TLS, err error) {
	t := &TLS{link: l, AnyHost: o.Verify == "ca"}
	switch {
	case !t.AnyHost && o.Verify != "" && o.Verify != "full":
		return nil, Errorf("--%s-verify is %q; expected full or ca", l, o.Verify)
	case t.AnyHost && o.CAFile == "":
		return nil, Errorf("--%s-verify ca needs --%[1]s-ca, since anyone can have a certificate from a public CA", l)
	case o.KeyFile != "" && o.CertFile == "":
		return nil, Errorf("--%s-key needs --%[1]s-cert", l)
	}
	if o.CAFile != "" {
		t.CAs, err = readCertificates(o.CAFile)
		if err != nil {
			return nil, Errorf("--%s-ca: %w", l, err)
		}
	}
	if o.CertFile != "" {
		t.Client, err = readKeyPair(o.CertFile, cmp.Or(o.KeyFile, o.CertFile))
		if err != nil {
			return nil, Errorf("--%s-cert and --%[1]s-key: %w", l, err)
		}
	}
	return t, nil
}

func readPEM(path string) ([]byte, error) {
	text, err := readFile(path)
	if block, _ := pem.Decode(text); err == nil && block == nil {
		err = fmt.Errorf("%s is not PEM text; convert a Java store with `keytool -list -rfc`, and PKCS #12 with `openssl pkcs12 -nodes`", path)
	}
	return text, err
}

func readCertificates(path string) (certificates []*x509.Certificate, err error) {
	text, err := readPEM(path)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificate, err := x509.ParseCertificate(block.Bytes)
			if err != nil {
				return nil, fmt.Errorf("%s: certificate %d: %w", path, len(certificates)+1, err)
			}
			certificates = append(certificates, certificate)
		}
	}
	if certificates == nil {
		return nil, fmt.Errorf("%s holds no certificate", path)
	}
	return certificates, nil
}

func readKeyPair(certPath, keyPath string) (*tls.Certificate, error) {
	chain, err := readPEM(certPath)
	if err != nil {
		return nil, err
	}
	key, err := readPEM(keyPath)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(key, []byte("BEGIN ENCRYPTED PRIVATE KEY")) || bytes.Contains(key, []byte("Proc-Type: 4,ENCRYPTED")) {
		return nil, fmt.Errorf("the key in %s is encrypted; decrypt it with `openssl pkey` into a file that only you can read", keyPath)
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", certPath, keyPath, err)
	}
	return &pair, nil
}

// Config accepts a server whose certificate has one of the names, which are host names or addresses.
func (t *TLS) Config(names ...string) *tls.Config {
	return &tls.Config{
		ServerName: names[0],
		// The built-in check takes only one name, so VerifyConnection does all of it.
		InsecureSkipVerify: true,
		VerifyConnection:   func(state tls.ConnectionState) error { return t.verify(state.PeerCertificates, names) },
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			return cmp.Or(t.Client, &tls.Certificate{}), nil
		},
	}
}

func (t *TLS) verify(chain []*x509.Certificate, names []string) error {
	options := x509.VerifyOptions{Intermediates: poolOf(chain[1:])}
	if t.CAs != nil {
		options.Roots = poolOf(t.CAs)
	}
	own := chain[0]
	if _, err := own.Verify(options); err != nil {
		return fmt.Errorf("%s%v; --%s-ca names the CA to trust", certificateRefused, err, t.link)
	}
	if t.AnyHost || slices.ContainsFunc(names, func(name string) bool { return own.VerifyHostname(name) == nil }) {
		return nil
	}
	has := slices.Clone(own.DNSNames)
	for _, address := range own.IPAddresses {
		has = append(has, address.String())
	}
	return fmt.Errorf("%sit is for %s, not %s; connect by a name that it has, or give --%s-verify ca", certificateRefused,
		cmp.Or(strings.Join(has, " and "), "no host"), strings.Join(slices.Compact(slices.Clone(names)), " or "), t.link)
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}
