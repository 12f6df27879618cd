package cassandra

import (
	"errors"
	"strings"

	"github.com/gocql/gocql"

	"jgload/internal/client/access"
)

// login answers any authenticator by SASL PLAIN, as Cassandra's own drivers do. That of gocql knows only a list of classes,
// which lacks those for mutual TLS and LDAP.
type login access.Credentials

// Challenge implements gocql.Authenticator.
func (l login) Challenge(class []byte) ([]byte, gocql.Authenticator, error) {
	byCertificate := l.TLS != nil && l.TLS.Client != nil && strings.Contains(string(class), "MutualTls")
	if l.User == "" && !byCertificate {
		return nil, nil, errors.New("authentication required")
	}
	return []byte("\x00" + l.User + "\x00" + l.Password), noSecondRound{}, nil
}

// Success implements gocql.Authenticator.
func (login) Success([]byte) error { return nil }

// noSecondRound meets an authenticator that asks for more than a password, as one for Kerberos does.
type noSecondRound struct{ login }

// Challenge implements gocql.Authenticator.
func (noSecondRound) Challenge([]byte) ([]byte, gocql.Authenticator, error) {
	return nil, nil, errors.New("the node's authenticator takes neither a password nor a certificate; --engine gremlin needs no login there")
}
