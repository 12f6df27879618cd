package gremlin

import (
	"encoding/base64"
	"net/http"
	"net/url"

	"github.com/coder/websocket"

	"jgload/internal/client/access"
)

// dialOptions leave it to the URL's scheme whether there is TLS.
func dialOptions(u *url.URL, with access.Options) (*websocket.DialOptions, error) {
	encrypted := u.Scheme == "wss" || u.Scheme == "https"
	switch {
	case u.User != nil:
		return nil, access.Errorf("--gremlin must not hold a login, which others could see; give --gremlin-user, "+
			"and the password with --gremlin-password-file or %s", access.Gremlin.PasswordVariable())
	case access.UsesTLS(with) && !encrypted:
		return nil, access.Errorf("the TLS settings for Gremlin Server need a --gremlin URL that starts with wss://")
	}
	with.TLS = encrypted
	credentials, err := access.Gremlin.Load(with)
	if err != nil {
		return nil, err
	}

	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if encrypted {
		transport.TLSClientConfig = credentials.TLS.Config(u.Hostname())
	}
	options := &websocket.DialOptions{HTTPHeader: http.Header{}, HTTPClient: &http.Client{
		Transport: transport,
		// A redirect could lead the login to another host, or out of TLS.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if with.User != "" {
		// Gremlin Server ignores this and asks by SASL; a proxy in front of it asks this way.
		options.HTTPHeader.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(with.User+":"+with.Password)))
	}
	return options, nil
}

func loginFrame(id string, with access.Options) []byte {
	plain := base64.StdEncoding.EncodeToString([]byte("\x00" + with.User + "\x00" + with.Password))
	frame, _ := makeFrame(id, "authentication", map[string]any{"saslMechanism": "PLAIN", "sasl": plain}) // strings always encode
	return frame
}
