package testservers

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"testing"
)

// SearchFrontOptions say what a SearchFront asks of its clients.
type SearchFrontOptions struct {
	User, Password    string     // if User is set, every request needs this login
	Authority         *Authority // if set, the front speaks HTTPS with its certificate
	ClientCertificate bool       // a client must show a certificate of that authority
}

// SearchFront stands for the security plugin, which conda-forge's OpenSearch lacks.
type SearchFront struct {
	Address string // HOST:PORT
	URL     string // for --search
}

// StartSearchFront passes the requests that it admits to the search server at a URL, until the test ends.
func StartSearchFront(t testing.TB, target string, options SearchFrontOptions) *SearchFront {
	t.Helper()
	parsed, err := url.Parse(target)
	check(t, err)
	silent := log.New(io.Discard, "", 0) // Tests break handshakes and stop servers on purpose.
	proxy := httputil.NewSingleHostReverseProxy(parsed)
	proxy.ErrorLog = silent
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		if options.User != "" && (user != options.User || password != options.Password) {
			w.Header().Set("WWW-Authenticate", `Basic realm="OpenSearch Security"`)
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	server.Config.ErrorLog = silent
	if options.Authority == nil {
		server.Start()
	} else {
		server.TLS = options.Authority.serverConfig(t, options.ClientCertificate)
		server.StartTLS()
	}
	t.Cleanup(server.Close)
	return &SearchFront{Address: server.Listener.Addr().String(), URL: server.URL}
}

func (a Authority) serverConfig(t testing.TB, checksClients bool) *tls.Config {
	t.Helper()
	certificate, err := tls.LoadX509KeyPair(a.Cert, a.Key)
	check(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{certificate}}
	if checksClients {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs = a.pool(t)
	}
	return config
}

func (a Authority) pool(t testing.TB) *x509.CertPool {
	t.Helper()
	pem, err := os.ReadFile(a.CA)
	check(t, err)
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(pem)
	return pool
}
