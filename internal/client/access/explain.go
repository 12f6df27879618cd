package access

import (
	"slices"
	"strings"
)

// certificateRefused starts each verdict on a server's certificate, here and in the JVM of a delivery.
const certificateRefused = "the server's certificate is refused: "

// What Go, Java, OpenSSL and the servers say. Drivers and tools pass on only the text of an error.
var (
	clientCertificateSigns = []string{
		"certificate required", "bad certificate", "unknown certificate", "expired certificate",
		"certificate_required", "bad_certificate", "certificate_unknown", "unknown_ca",
	}
	notTLSSigns = []string{"does not look like a tls handshake", "http response to https client", "unrecognized ssl message"}
	loginSigns  = []string{
		"authentication required", "requires authentication", "authentication failed", "credentials required",
		"password are incorrect",
	}
)

// Explain returns an *Error that names the flags to give, if the text of a failure shows a fault of login or TLS.
// Otherwise it returns nil.
func (l Link) Explain(failure string) error {
	if _, verdict, found := strings.Cut(failure, certificateRefused); found {
		verdict, _, _ = strings.Cut(verdict, "\n")
		return Errorf("%s%s", certificateRefused, verdict)
	}
	failure = strings.ToLower(failure)
	shows := func(signs []string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(failure, sign) })
	}
	switch {
	case shows(clientCertificateSigns):
		return Errorf("the server wants a client certificate that it trusts; give it with --%s-cert and --%[1]s-key", l)
	case shows(notTLSSigns):
		return Errorf("the server does not speak TLS there")
	case shows(loginSigns):
		return l.LoginRefused()
	}
	return nil
}

// LoginRefused is the error for a server that wants a login, or another one.
func (l Link) LoginRefused() error {
	return Errorf("the server wants a valid login; give --%s-user, and the password with --%[1]s-password-file or %s", l, l.PasswordVariable())
}
