package main

import (
	"errors"
	"regexp"
	"slices"

	"github.com/spf13/pflag"
)

var (
	dsnWithPassword = regexp.MustCompile(`(?s)^[^:]*:.+@.*/`)
	secretSetting   = regexp.MustCompile(`(?s)^[^=]*password[^=]*=.`)
)

// refusePasswords checks the command line, which other accounts can read, before variables and the job file add to the flags.
// Each of these flags may hold a password if it comes from there.
func refusePasswords(flags *pflag.FlagSet) error {
	if dsn, _ := flags.GetString("mysql"); dsnWithPassword.MatchString(dsn) {
		return errors.New("--mysql must not hold a password, which others could see; put the DSN in the variable JGLOAD_MYSQL")
	}
	settings, _ := flags.GetStringArray("set")
	if slices.ContainsFunc(settings, secretSetting.MatchString) {
		return errors.New("--set must not hold a password, which others could see; put the settings in the variable JGLOAD_SET, one a line")
	}
	return nil
}
