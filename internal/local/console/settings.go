package console

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"net/url"

	"jgload/internal/client/access"
)

// settings are what Connect.groovy reads.
type settings struct {
	Host        string       `json:"host"`
	Port        string       `json:"port"`
	Path        string       `json:"path"`
	Graph       string       `json:"graph"`
	User        string       `json:"user"`
	Password    string       `json:"password"`
	TLS         *tlsSettings `json:"tls"`
	Interactive bool         `json:"interactive"`
}

// tlsSettings hold DER, which JSON turns into Base64.
type tlsSettings struct {
	CAs     [][]byte `json:"cas"`
	Chain   [][]byte `json:"chain"`
	Key     []byte   `json:"key"`
	AnyHost bool     `json:"anyHost"`
}

func encodeSettings(opt Options) ([]byte, error) {
	u, err := url.Parse(opt.URL)
	if err != nil {
		return nil, err
	}
	port := "80"
	opt.Access.TLS = u.Scheme == "wss" || u.Scheme == "https"
	if opt.Access.TLS {
		port = "443"
	}
	credentials, err := access.Gremlin.Load(opt.Access)
	if err != nil {
		return nil, err
	}
	s := settings{
		Host: u.Hostname(), Port: cmp.Or(u.Port(), port), Path: u.RequestURI(), Graph: opt.Graph,
		User: credentials.User, Password: credentials.Password, Interactive: opt.Interactive,
	}
	if t := credentials.TLS; t != nil {
		s.TLS = &tlsSettings{AnyHost: t.AnyHost}
		for _, ca := range t.CAs {
			s.TLS.CAs = append(s.TLS.CAs, ca.Raw)
		}
		if t.Client != nil {
			s.TLS.Chain = t.Client.Certificate
			s.TLS.Key, err = x509.MarshalPKCS8PrivateKey(t.Client.PrivateKey)
			if err != nil {
				return nil, access.Errorf("--gremlin-key: %w", err)
			}
		}
	}
	return json.Marshal(s)
}
