package main

import (
	"cmp"
	"os"

	"github.com/spf13/pflag"

	"jgload/internal/client/access"
)

// accessFlags are the login and certificates of one link. No flag takes a password, since command lines are public.
type accessFlags struct {
	access.Options
	variable string // holds the password, if no file does
}

func (a *accessFlags) addLogin(flags *pflag.FlagSet, link access.Link, server string) {
	a.variable = link.PasswordVariable()
	file := string(link) + "-password-file"
	flags.StringVar(&a.User, string(link)+"-user", "", "`NAME` to log in to "+server)
	flags.Func(file, "`FILE` with that user's password (default: the variable "+a.variable+")", func(path string) (err error) {
		a.Password, err = access.ReadPassword(path)
		return err
	})
	markPaths(flags, file)
}

func (a *accessFlags) addCertificates(flags *pflag.FlagSet, link access.Link, defaultCA string) {
	prefix := string(link) + "-"
	flags.StringVar(&a.CAFile, prefix+"ca", "", "PEM `FILE` with the CAs to trust (default: "+defaultCA+")")
	flags.StringVar(&a.CertFile, prefix+"cert", "", "PEM `FILE` with a client certificate")
	flags.StringVar(&a.KeyFile, prefix+"key", "", "PEM `FILE` with its key, if that is apart")
	flags.StringVar(&a.Verify, prefix+"verify", "", "`CHECK` of the server's certificate: full, or ca to accept any host name (default full)")
	markPaths(flags, prefix+"ca", prefix+"cert", prefix+"key")
}

func (a *accessFlags) options() access.Options {
	options := a.Options
	options.Password = cmp.Or(options.Password, os.Getenv(a.variable))
	return options
}
