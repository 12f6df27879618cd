package access

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/magiconair/properties"
)

// GraphConfig is the settings of a JanusGraph properties file.
type GraphConfig map[string]string

// ReadGraphConfig reads such a file.
func ReadGraphConfig(path string) (GraphConfig, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	settings := GraphConfig{}
	for key, value := range file.Map() {
		settings[key] = strings.TrimSpace(value)
	}
	return settings, nil
}

// IsOn reports whether a setting is true.
func (g GraphConfig) IsOn(name string) bool { return strings.EqualFold(g[name], "true") }

// ApplyAddress replaces the hosts and the port by those that are set under a prefix. Its error completes "FILE has".
func (g GraphConfig) ApplyAddress(prefix string, hosts *[]string, port *int) (err error) {
	if list := g[prefix+"hostname"]; list != "" {
		*hosts = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	}
	if number := g[prefix+"port"]; number != "" {
		*port, err = strconv.Atoi(number)
		if err != nil {
			return fmt.Errorf("%sport=%s; expected a number", prefix, number)
		}
	}
	return nil
}

// ApplyLogin takes from the settings under a prefix what the flags leave open. The file's password goes only with the file's user.
func (g GraphConfig) ApplyLogin(prefix string, with *Options) {
	user := g[prefix+"username"]
	with.User = cmp.Or(with.User, user)
	if with.User == user && user != "" {
		with.Password = cmp.Or(with.Password, g[prefix+"password"])
	}
}

// CheckStores fails if the TLS settings under a prefix need a Java store for which the flags give no PEM file.
// The setting forClient is the one that asks for a client certificate, if any does. The error completes "FILE has".
func (g GraphConfig) CheckStores(l Link, prefix, forClient string, with Options) error {
	switch {
	case g[prefix+"truststore.location"] != "" && with.CAFile == "":
		return fmt.Errorf("%struststore.location, a Java store; give its certificates as PEM with --%s-ca", prefix, l)
	case forClient != "" && with.CertFile == "":
		return fmt.Errorf("%s%s; give the certificate and key as PEM with --%s-cert and --%[3]s-key", prefix, forClient, l)
	}
	return nil
}
