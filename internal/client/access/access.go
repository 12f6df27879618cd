// Package access holds what it takes to reach a secured server: a login, and the certificates for TLS. It reads them
// from the user's files, and says which flag mends a connection that a server refused. No error of it holds a secret.
package access

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"jgload/internal/smallfile"
)

// Options say how to log in to one kind of server, and how to encrypt. The zero value does neither.
type Options struct {
	User, Password string
	// TLS turns encryption on, as each of the fields below does too.
	TLS bool
	// CAFile holds the trusted certificates, as PEM. If it is empty, those of the system are trusted.
	CAFile string
	// CertFile holds a client certificate and its chain, as PEM, and its key too unless KeyFile does.
	CertFile, KeyFile string
	// Verify is "full", the default, or "ca" to accept any host name in a certificate that a trusted CA signed.
	Verify string
}

// UsesTLS reports whether the options ask for encryption.
func UsesTLS(o Options) bool {
	return o.TLS || o.CAFile != "" || o.CertFile != "" || o.KeyFile != "" || o.Verify != ""
}

// WithFilesOf fills in from other the TLS settings that o lacks, if o asks for encryption.
func WithFilesOf(other, o Options) Options {
	if UsesTLS(o) {
		o.CAFile, o.Verify = cmp.Or(o.CAFile, other.CAFile), cmp.Or(o.Verify, other.Verify)
		if o.CertFile == "" && o.KeyFile == "" {
			o.CertFile, o.KeyFile = other.CertFile, other.KeyFile
		}
	}
	return o
}

// Link is a kind of connection. Its flags start with its name.
type Link string

// The links.
const (
	Gremlin   Link = "gremlin"
	Cassandra Link = "cassandra"
	Stream    Link = "stream"
	JMX       Link = "jmx"
	Search    Link = "search"
)

// PasswordVariable names the environment variable that holds the link's password.
func (l Link) PasswordVariable() string { return "JGLOAD_" + strings.ToUpper(string(l)) + "_PASSWORD" }

// Credentials are Options with their files read.
type Credentials struct {
	User, Password string
	TLS            *TLS // nil for a plain connection
}

// Error is a login or a certificate that is missing, unreadable or refused. Trying again does not help.
type Error struct{ error }

func (e *Error) Unwrap() error { return e.error }

// Errorf returns an *Error.
func Errorf(format string, args ...any) error { return &Error{fmt.Errorf(format, args...)} }

// Load checks the options and reads their files.
func (l Link) Load(o Options) (c Credentials, err error) {
	switch {
	case o.User != "" && o.Password == "":
		return c, Errorf("--%s-user needs a password: give --%[1]s-password-file, or set %s", l, l.PasswordVariable())
	case o.User == "" && o.Password != "":
		return c, Errorf("--%s-password-file and %s need --%[1]s-user", l, l.PasswordVariable())
	}
	c.User, c.Password = o.User, o.Password
	if UsesTLS(o) {
		c.TLS, err = l.loadTLS(o)
	}
	return c, err
}

// ReadPassword returns the one line of a file. Spaces belong to the password; the line's end does not.
func ReadPassword(path string) (string, error) {
	text, err := readFile(path)
	if err != nil {
		return "", err
	}
	text = bytes.TrimRight(text, "\r\n")
	switch {
	case len(text) == 0:
		return "", fmt.Errorf("%s is empty", path)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return "", fmt.Errorf("%s is not UTF-8 text", path)
	case bytes.ContainsAny(text, "\r\n"):
		return "", fmt.Errorf("%s has several lines; expected only the password", path)
	}
	return string(text), nil
}

// maxFileSize is several times that of a system's whole bundle of CAs.
const maxFileSize = 1 << 20

func readFile(path string) ([]byte, error) {
	text, err := smallfile.Read(path, maxFileSize, fmt.Errorf("%s is larger than 1 MiB", path))
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}
