//go:build servers

package local

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/prometheus/procfs"
)

const (
	knockVariable = "JGLOAD_TEST_KNOCK"
	strangerUID   = 65534
)

// TestMain lets this binary be the client that another account runs.
func TestMain(m *testing.M) {
	if target := os.Getenv(knockVariable); target != "" {
		greeting, _ := io.ReadAll(os.Stdin)
		reply, err := knock(target, greeting)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Print(reply)
		return
	}
	os.Exit(m.Run())
}

// knock returns the start of a server's reply, which is empty if it hangs up.
func knock(target string, greeting []byte) (string, error) {
	conn, err := net.Dial("tcp", target)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	conn.Write(greeting)
	reply := make([]byte, len("HTTP/1.1 200"))
	n, _ := conn.Read(reply)
	return string(reply[:n]), nil
}

func (h testHome) knockAsStranger(port int, greeting []byte) string {
	h.t.Helper()
	child := exec.CommandContext(h.t.Context(), "/proc/self/exe")
	child.Env, child.Dir = []string{knockVariable + "=" + address(port)}, "/"
	child.Stdin, child.Stderr = bytes.NewReader(greeting), os.Stderr
	child.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: strangerUID, Gid: strangerUID}}
	reply, err := child.Output()
	must(h.t, err)
	return string(reply)
}

// listeningPorts returns every TCP port that the home's JVMs listen on, including any that they picked themselves.
func (h testHome) listeningPorts() (ports []int) {
	var files []string
	for _, pid := range h.pids() {
		process, err := procfs.NewProc(pid)
		must(h.t, err)
		targets, err := process.FileDescriptorTargets()
		must(h.t, err)
		files = append(files, targets...)
	}
	proc, err := procfs.NewDefaultFS()
	must(h.t, err)
	//lint:ignore SA1019 Netlink is only faster, and a test has few sockets.
	sockets, err := proc.NetTCP()
	must(h.t, err)
	//lint:ignore SA1019 As above.
	sockets6, _ := proc.NetTCP6() // absent without IPv6
	for _, socket := range append(sockets, sockets6...) {
		const listening = 0x0a
		if socket.St == listening && slices.Contains(files, fmt.Sprintf("socket:[%d]", socket.Inode)) {
			ports = append(ports, int(socket.LocalPort))
		}
	}
	if len(ports) < 5 {
		h.t.Fatalf("found only the ports %v; want the home's four and RMI's", ports)
	}
	return ports
}

// greeting returns the first message of a port's protocol.
func (h testHome) greeting(port int) []byte {
	switch port {
	case h.ports.Gremlin:
		return []byte("GET /?gremlin=1 HTTP/1.1\r\nHost: localhost\r\n\r\n")
	case h.ports.CQL:
		return []byte{4, 0, 0, 0, 5, 0, 0, 0, 0} // OPTIONS
	case h.ports.Storage:
		// A magic number, the versions from 12 to 13, the sender's address and a seeded checksum.
		hello := []byte{0xca, 0x55, 0x2d, 0xfa, 13, 12, 12, 1, 6, 127, 0, 0, 1, 0, 1}
		return binary.BigEndian.AppendUint32(hello, crc32.ChecksumIEEE(append([]byte{0xfa, 0x2d, 0x55, 0xca}, hello...)))
	}
	return []byte("JRMI\x00\x02K")
}

func isWelcome(reply string) bool { return reply != "" && reply != "HTTP/1.1 403" }

func (h testHome) expectStrangers(welcome bool) {
	h.t.Helper()
	if os.Geteuid() != 0 {
		h.t.Log("Only root can try the ports as another account.")
	}
	for _, port := range h.listeningPorts() {
		if reply, err := knock(address(port), h.greeting(port)); !isWelcome(reply) {
			h.t.Errorf("port %d of %+v answers its owner with %q, %v", port, h.ports, reply, err)
		}
		if os.Geteuid() != 0 {
			continue
		}
		if reply := h.knockAsStranger(port, h.greeting(port)); isWelcome(reply) != welcome {
			h.t.Errorf("port %d of %+v answers another account with %q", port, h.ports, reply)
		}
	}
}

// request sends a script that creates a file, or opens a WebSocket, and reports whether that came about.
func (h testHome) request(method string, headers ...string) bool {
	h.t.Helper()
	trace := filepath.Join(h.t.TempDir(), "ran")
	script := fmt.Sprintf("new File('%s').createNewFile()", trace)
	body, _ := json.Marshal(map[string]string{"gremlin": script})
	request, err := http.NewRequestWithContext(h.t.Context(), http.MethodGet, "http://"+address(h.ports.Gremlin)+"/gremlin", nil)
	must(h.t, err)
	switch method {
	case "GET":
		request.URL.RawQuery = "gremlin=" + strings.ReplaceAll(script, " ", "+")
	case "POST":
		request.Method, request.Body = method, io.NopCloser(bytes.NewReader(body))
		request.Header.Set("Content-Type", "text/plain")
	case "WebSocket":
		headers = append(headers, "Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13",
			"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==")
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(strings.ReplaceAll(header, "PORT", strconv.Itoa(h.ports.Gremlin)), ": ")
		request.Header.Set(name, value)
	}
	request.Host, request.Close = request.Header.Get("Host"), method != "WebSocket"
	response, err := new(http.Transport).RoundTrip(request)
	must(h.t, err)
	defer response.Body.Close()
	_, err = os.Stat(trace)
	return err == nil || response.StatusCode == http.StatusSwitchingProtocols
}

const firefox = "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"

var (
	pageHeaders = [][]string{
		{"Origin: https://example.com"},
		{"Origin: null"},
		{"Origin: http://localhost:3"},
		{"Origin: http://localhost.example.com:PORT"},
		{"Origin: http://localhost", firefox},
		{"Sec-Fetch-Site: cross-site"},
		{firefox},
		{"Host: rebound.example.com:PORT"},
		{"Host: 127.0.0.1.example.com:PORT", "Origin: http://127.0.0.1.example.com:PORT"},
	}
	programHeaders = [][]string{
		{},
		{"Origin: http://127.0.0.1:PORT"},
		{"Origin: http://localhost/"},
		{"Host: localhost:1", "Origin: ws://localhost:1"}, // through a tunnel
		{"Sec-Fetch-Mode: cors", "User-Agent: node"},
		{"User-Agent: Mozilla/5.0 (Linux; en-US) PowerShell/7.4.0"},
	}
)

func (h testHome) expectRequests(welcome bool, cases [][]string) {
	h.t.Helper()
	for _, headers := range cases {
		for _, method := range []string{"GET", "POST", "WebSocket"} {
			if served := h.request(method, headers...); served != welcome {
				h.t.Errorf("%s with %q: served is %v", method, headers, served)
			}
		}
	}
}

// forgetTheGuard leaves what a jgload without a guard stored.
func (h testHome) forgetTheGuard() {
	var saved map[string]any
	text, err := os.ReadFile(settingsPath(h.dir))
	must(h.t, err)
	must(h.t, json.Unmarshal(text, &saved))
	delete(saved, "openTo")
	text, _ = json.Marshal(saved)
	must(h.t, os.WriteFile(settingsPath(h.dir), text, 0o600))
	must(h.t, os.Chmod(h.dir, 0o755))
}

const (
	buildMixedIndex = `def m = graph.openManagement(), name = m.makePropertyKey('name').dataType(String).make()
		m.buildIndex('byName', Vertex).addKey(name).buildMixedIndex('search'); m.commit(); []`
	countInMixedIndex = `graph.indexQuery('byName', 'v.name:ann').vertexTotals()`
)

// TestOnlyTheOwnerGetsIn is one story, since each start of the servers costs seconds.
func TestOnlyTheOwnerGetsIn(t *testing.T) {
	ctx, h := t.Context(), newTestHome(t)
	index := t.TempDir()

	t.Log("Servers with no guard let everyone in.")
	must(t, Up(ctx, h.dir, Options{Ports: h.ports, CassandraHeap: "512m", JanusGraphHeap: "512m", OpenTo: OpenToAnyone,
		Set: []string{"index.search.backend=lucene", "index.search.directory=" + index, "ids.authority.wait-time=50"}}))
	h.forgetTheGuard()
	h.expect(buildMixedIndex, "[]")
	h.expect("g.addV().property('name', 'Ann').count()", "[1]")
	h.expectStrangers(true)
	h.expectRequests(true, pageHeaders[:1])

	t.Log("A plain up guards them, closes the home, and keeps the data.")
	must(t, Up(ctx, h.dir, Options{}))
	h.expect("g.V().values('name')", "[Ann]")
	h.expect(countInMixedIndex, "[1]")
	h.expectStrangers(false)
	h.expectRequests(false, pageHeaders)
	h.expectRequests(true, programHeaders)
	if info, err := os.Stat(h.dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the home is %v, %v", info.Mode(), err)
	}

	t.Log("Cassandra turns a page's request away, whatever its body.")
	for _, port := range h.listeningPorts() {
		if port != h.ports.Gremlin {
			post := append([]byte("POST / HTTP/1.1\r\nHost: localhost\r\n\r\n"), h.greeting(port)...)
			if reply, err := knock(address(port), post); reply != "" && reply != "HTTP/1.1 400" || err != nil {
				t.Errorf("port %d of %+v answers a POST with %q, %v", port, h.ports, reply, err)
			}
		}
	}

	t.Log("Reset deletes the Lucene index, and nothing beside it.")
	notes := filepath.Join(index, "byName", "notes.txt")
	must(t, os.WriteFile(notes, nil, 0o600))
	must(t, Reset(ctx, h.dir, Options{}))
	h.expect(buildMixedIndex, "[]")
	h.expect(countInMixedIndex, "[0]")
	_, err := os.Stat(notes)
	must(t, err)
}
