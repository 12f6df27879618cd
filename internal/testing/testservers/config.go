package testservers

import (
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"
)

var givenPorts sync.Map

// FreePort returns a port that is free on 127.0.0.1 and the given addresses. It lies below those that the kernel gives
// to outgoing connections, so that it is still free when a server restarts.
func FreePort(t Owner, addresses ...string) int {
	t.Helper()
	var err error
	for range 100 {
		port := 20000 + rand.IntN(12000)
		if _, given := givenPorts.LoadOrStore(port, true); !given {
			err = tryPort(port, append([]string{"127.0.0.1"}, addresses...))
			if err == nil {
				return port
			}
		}
	}
	t.Fatalf("no free port: %v", err)
	return 0
}

func tryPort(port int, addresses []string) error {
	for _, address := range addresses {
		listener, err := net.Listen("tcp", hostPort(address, port))
		if err != nil {
			return err
		}
		listener.Close()
	}
	return nil
}

func hostPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// overrideYAML replaces top-level keys of a file. A nil value removes one.
func overrideYAML(t testing.TB, path string, overrides ...map[string]any) {
	t.Helper()
	editFile(t, path, func(text []byte) []byte {
		var content map[string]any
		check(t, yaml.Unmarshal(text, &content))
		for _, override := range overrides {
			maps.Copy(content, override)
		}
		maps.DeleteFunc(content, func(_ string, value any) bool { return value == nil })
		text, err := yaml.Marshal(content)
		check(t, err)
		return text
	})
}

func editFile(t testing.TB, path string, edit func([]byte) []byte) {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, edit(text), 0o600))
}

func writeFiles(t Owner, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
}

func settingsMap(t Owner, settings []string) map[string]string {
	t.Helper()
	values := map[string]string{}
	for _, setting := range settings {
		key, value, ok := strings.Cut(setting, "=")
		if !ok {
			t.Fatalf("the setting %q is not KEY=VALUE", setting)
		}
		values[key] = value
	}
	return values
}
