//go:build servers

package testservers

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestASearchFrontAdmitsOnlyTheLoginAndTheCertificate(t *testing.T) {
	behind := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
	defer behind.Close()
	authority := NewAuthority(t, "IP:127.0.0.1")
	asked := SearchFrontOptions{User: "ann", Password: "right", Authority: &authority, ClientCertificate: true}
	front := StartSearchFront(t, behind.URL, asked)
	certificates := authority.serverConfig(t, false).Certificates
	status := func(password string, certificates []tls.Certificate) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, front.URL, nil)
		check(t, err)
		request.SetBasicAuth("ann", password)
		transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authority.pool(t), Certificates: certificates}}
		response, err := transport.RoundTrip(request)
		if err != nil {
			return 0
		}
		response.Body.Close()
		return response.StatusCode
	}
	got := [...]int{status("right", certificates), status("wrong", certificates), status("right", nil)}
	if want := [...]int{http.StatusAccepted, http.StatusUnauthorized, 0}; got != want {
		t.Errorf("with both, with a wrong password and with no certificate, the statuses are %v, want %v", got, want)
	}
}
