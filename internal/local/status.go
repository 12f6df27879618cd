package local

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"
)

const probeTimeout = 10 * time.Second

// State says whether a server runs.
type State string

// The states of a server.
const (
	Stopped      State = "stopped"
	NotAnswering State = "not answering" // its JVM lives, and is starting, stopping or stuck
	Running      State = "running"
)

// Server is one server of a home.
type Server struct {
	State State  `json:"state"`
	PID   int    `json:"pid,omitempty"`
	Heap  string `json:"heap"`
	Log   string `json:"log"`
}

// Status describes a home. Its ports are those in use, or else those of the next start.
type Status struct {
	Home       string            `json:"home"`
	Running    bool              `json:"running"` // both servers answer
	GremlinURL string            `json:"gremlinUrl"`
	Ports      Ports             `json:"ports"`
	OpenTo     string            `json:"openTo"` // who may connect
	Cassandra  Server            `json:"cassandra"`
	JanusGraph Server            `json:"janusgraph"`
	Settings   map[string]string `json:"settings"` // those of the first graph
	Graphs     []Graph           `json:"graphs"`
}

// Graph is one graph of a home.
type Graph struct {
	Name     string            `json:"name"`
	Keyspace string            `json:"keyspace"`
	Settings map[string]string `json:"settings"` // from --set, with passwords masked
}

// RunningPorts returns the ports of home's servers, and whether its Cassandra is alive to hold its own.
// It contacts no server.
func RunningPorts(home string) (ports Ports, running bool, err error) {
	running, err = cassandraProcess(home).alive()
	if err != nil || !running {
		return Ports{}, false, err
	}
	saved, err := loadSettings(home)
	return saved.Ports, err == nil, err
}

// Inspect returns the status of home's servers. It changes nothing and waits for no lock.
func Inspect(ctx context.Context, home string) (Status, error) {
	home, err := filepath.Abs(home)
	if err != nil {
		return Status{}, err
	}
	saved, err := loadSettings(home)
	if err != nil {
		return Status{}, err
	}
	status := Status{Home: home, GremlinURL: saved.Ports.GremlinURL(), Ports: saved.Ports}
	for _, name := range saved.graphNames() {
		status.Graphs = append(status.Graphs, Graph{name, keyspaceOf(name), maskPasswords(saved.setFor(name))})
	}
	status.Settings = status.Graphs[0].Settings
	status.Cassandra, err = cassandraProcess(home).inspect(saved.CassandraHeap, func() bool { return cassandraAnswers(ctx, saved.Ports) })
	if err != nil {
		return Status{}, err
	}
	status.OpenTo = cmp.Or(saved.OpenTo, OpenToOwner)
	if saved.OpenTo == "" && status.Cassandra.State != Stopped {
		status.OpenTo = OpenToAnyone // until the next start brings the guard
	}
	answers := func() bool { return probeJanusGraph(ctx, saved) == nil }
	status.JanusGraph, err = janusGraphProcess(home).inspect(saved.JanusGraphHeap, answers)
	status.Running = status.Cassandra.State == Running && status.JanusGraph.State == Running
	return status, err
}

func maskPasswords(values map[string]string) map[string]string {
	for key := range values {
		if strings.Contains(key, "password") {
			values[key] = "***"
		}
	}
	return values
}

func (p process) inspect(heap string, answers func() bool) (Server, error) {
	pid, alive, err := p.find()
	server := Server{State: Stopped, PID: pid, Heap: heap, Log: p.logPath()}
	if alive {
		server.State = NotAnswering
		if answers() {
			server.State = Running
		}
	}
	return server, err
}
