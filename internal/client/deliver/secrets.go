package deliver

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"

	"jgload/internal/client/access"
)

// environment returns the variables from which agent/Link.java reads one link's credentials. A server's certificate
// must have one of the names.
func environment(link access.Link, c access.Credentials, names []string) (variables []string, err error) {
	set := func(field string, value []byte) {
		name := fmt.Sprintf("DELIVER_%s_%s", strings.ToUpper(string(link)), field)
		variables = append(variables, name+"="+base64.StdEncoding.EncodeToString(value))
	}
	if c.User != "" {
		set("USER", []byte(c.User))
		set("PASSWORD", []byte(c.Password))
	}
	if c.TLS == nil {
		return variables, nil
	}
	verify := "full"
	if c.TLS.AnyHost {
		verify = "ca"
	}
	set("VERIFY", []byte(verify))
	set("NAMES", []byte(strings.Join(names, ",")))
	for i, ca := range c.TLS.CAs { // one each, as a variable holds at most 128 KiB
		set(fmt.Sprint("CA_", i), ca.Raw)
	}
	if c.TLS.Client != nil {
		for i, certificate := range c.TLS.Client.Certificate {
			set(fmt.Sprint("CERT_", i), certificate)
		}
		key, err := x509.MarshalPKCS8PrivateKey(c.TLS.Client.PrivateKey)
		if err != nil {
			return nil, access.Errorf("--%s-key: %w", link, err)
		}
		set("KEY", key)
	}
	return variables, nil
}

// explain puts what to do in place of a tool's output, if that shows a fault of login or TLS.
func explain(link access.Link, err error) error {
	text := err.Error()
	if failure, ok := err.(*toolError); ok {
		text = failure.printed
	}
	if refused := link.Explain(text); refused != nil {
		return refused
	}
	return err
}
