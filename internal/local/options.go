package local

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Options change how a home's servers run. A home remembers them, and a zero field keeps what it remembers.
type Options struct {
	Ports                         Ports
	CassandraHeap, JanusGraphHeap string   // such as "2g", or "auto" for a share of the machine's memory
	OpenTo                        string   // who may connect: OpenToOwner, OpenToAccounts or OpenToAnyone
	Graph                         string   // the graph of Set and Unset, if not the first; Up adds it, and Reset empties it alone
	Set                           []string // JanusGraph settings, as KEY=VALUE
	Unset                         []string // keys of JanusGraph settings to forget
	Notice                        func(string)
}

func (opt Options) graph() string { return cmp.Or(opt.Graph, FirstGraph) }

// OptionError is an option that is wrong, or that the graph cannot take.
type OptionError struct{ error }

func optionErrorf(format string, args ...any) error {
	return &OptionError{fmt.Errorf(format, args...)}
}

const (
	settingsVersion = 1
	autoHeap        = "auto"
)

// settings is the content of settings.json. A server that runs was started with them.
type settings struct {
	Version        int               `json:"version"`
	InstanceID     string            `json:"instanceId"`
	Ports          Ports             `json:"ports"`
	CassandraHeap  string            `json:"cassandraHeap"`
	JanusGraphHeap string            `json:"janusgraphHeap"`
	OpenTo         string            `json:"openTo"`           // empty if the servers were last started by a jgload that had no guard
	Plugin         string            `json:"plugin,omitempty"` // the name of its jar
	Graph          map[string]string `json:"graph"`            // what --set has given the first graph

	OtherGraphs map[string]map[string]string `json:"otherGraphs,omitempty"` // the same for each graph that was added
}

func settingsPath(home string) string { return filepath.Join(home, "settings.json") }

func loadSettings(home string) (settings, error) {
	text, err := os.ReadFile(settingsPath(home))
	if errors.Is(err, fs.ErrNotExist) {
		return settings{
			Version: settingsVersion, InstanceID: "jgload-local-" + strings.ToLower(rand.Text()[:12]),
			Ports: DefaultPorts, CassandraHeap: autoHeap, JanusGraphHeap: autoHeap,
		}, nil
	} else if err != nil {
		return settings{}, err
	}
	var s settings
	if err := json.Unmarshal(text, &s); err != nil {
		return settings{}, fmt.Errorf("%s: %w: run `jgload local down`, then delete the file to return to the defaults", settingsPath(home), err)
	}
	if s.Version != settingsVersion {
		return settings{}, fmt.Errorf("%s has format version %d, and this jgload reads %d: use the jgload that wrote it, or another JGLOAD_HOME",
			settingsPath(home), s.Version, settingsVersion)
	}
	return s, nil
}

func (s settings) save(home string) error {
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(settingsPath(home), append(text, '\n'))
}

var heapPattern = regexp.MustCompile(`^(auto|[1-9][0-9]*[mMgG])$`)

// with returns the settings that result from opt.
func (s settings) with(opt Options) (settings, error) {
	s.Ports = Ports{
		Gremlin: cmp.Or(opt.Ports.Gremlin, s.Ports.Gremlin),
		CQL:     cmp.Or(opt.Ports.CQL, s.Ports.CQL),
		Storage: cmp.Or(opt.Ports.Storage, s.Ports.Storage),
		JMX:     cmp.Or(opt.Ports.JMX, s.Ports.JMX),
	}
	if err := s.Ports.validate(); err != nil {
		return s, err
	}
	s.CassandraHeap = cmp.Or(opt.CassandraHeap, s.CassandraHeap)
	s.JanusGraphHeap = cmp.Or(opt.JanusGraphHeap, s.JanusGraphHeap)
	for flag, heap := range map[string]string{"--cassandra-heap": s.CassandraHeap, "--janusgraph-heap": s.JanusGraphHeap} {
		if !heapPattern.MatchString(heap) {
			return s, optionErrorf("%s %q: expected a size such as 512m or 4g, or auto", flag, heap)
		}
	}
	s.OpenTo = cmp.Or(opt.OpenTo, s.OpenTo, OpenToOwner)
	if !slices.Contains([]string{OpenToOwner, OpenToAccounts, OpenToAnyone}, s.OpenTo) {
		return s, optionErrorf("--open-to %q: expected %s, %s or %s", s.OpenTo, OpenToOwner, OpenToAccounts, OpenToAnyone)
	}

	name := opt.graph()
	graph := s.setFor(name)
	for _, key := range opt.Unset {
		if _, ok := graph[key]; !ok {
			opt.Notice(key + " was not set")
		}
		delete(graph, key)
	}
	wiring := s.wiring(name)
	for _, setting := range opt.Set {
		key, value, ok := strings.Cut(setting, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		switch wired, isWiring := wiring[key]; {
		case !ok || key == "":
			return s, optionErrorf("--set %q: expected KEY=VALUE, such as ids.block-size=1000000", setting)
		case slices.Contains(opt.Unset, key):
			return s, optionErrorf("%s is in both --set and --unset", key)
		case isWiring && value != wired:
			return s, optionErrorf("--set %s: it ties the two local servers together, and must stay %s", key, wired)
		case !isWiring:
			graph[key] = value
		}
	}
	return s.withGraph(name, graph), nil
}

// heapArgs sizes a heap. By default the JVM, which knows a container's limit too, takes a share of the memory.
func heapArgs(heap string, percent int, limit string) []string {
	if heap == autoHeap {
		return []string{fmt.Sprintf("-XX:MaxRAMPercentage=%d", percent), "-XX:ErgoHeapSizeLimit=" + limit}
	}
	return []string{"-Xmx" + heap}
}
