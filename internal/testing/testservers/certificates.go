package testservers

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// StorePassword opens the Java stores of an Authority.
const StorePassword = "store-password"

// Authority is a CA of a test's own, with one certificate for servers and clients alike. Its fields are paths.
type Authority struct {
	CA, Cert, Key        string // PEM
	TrustStore, KeyStore string // PKCS #12
}

// NewAuthority needs openssl. The names are those of the certificate, as in "IP:127.0.0.1,DNS:localhost".
func NewAuthority(t testing.TB, names string) Authority {
	t.Helper()
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	a := Authority{path("ca.pem"), path("cert.pem"), path("key.pem"), path("trust.p12"), path("key.p12")}
	request := []string{"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"}
	java, err := filepath.EvalSymlinks(defaultJava(t))
	check(t, err)
	for _, command := range [][]string{
		append(request, "-subj", "/CN=test CA", "-keyout", path("ca.key"), "-out", a.CA),
		append(request, "-subj", "/CN=test", "-keyout", a.Key, "-out", a.Cert, "-CA", a.CA, "-CAkey", path("ca.key"),
			"-addext", "subjectAltName="+names, "-addext", "basicConstraints=CA:FALSE"),
		{"openssl", "pkcs12", "-export", "-in", a.Cert, "-inkey", a.Key, "-out", a.KeyStore, "-passout", "pass:" + StorePassword},
		{filepath.Join(filepath.Dir(java), "keytool"), "-importcert", "-noprompt", "-file", a.CA,
			"-keystore", a.TrustStore, "-storepass", StorePassword},
	} {
		if printed, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%q: %v\n%s", command, err, printed)
		}
	}
	return a
}
