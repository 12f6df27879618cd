// Package testbrowser shows tests what Chromium makes of a page.
//
// It speaks the DevTools protocol over a pipe, as JSON messages that each end in a NUL. The few commands that it needs
// do not justify a driver's generated bindings, which take longer to compile than these tests take to run.
// A Browser belongs to one goroutine.
package testbrowser

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// Browser is a headless Chromium with one tab.
type Browser struct {
	t        testing.TB
	commands *os.File
	answers  *os.File
	reader   *bufio.Reader
	log      string
	session  string
	lastID   int
	loaded   bool
	requests []string
}

// Start runs the chromium on PATH until the test ends.
func Start(t testing.TB) *Browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v; scripts/test-tools.sh installs it", err)
	}
	b := &Browser{t: t}
	// Not t.TempDir, whose removal fails the test if a helper process is still writing there.
	dir, err := os.MkdirTemp("", "chromium")
	b.check(err)
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	commands, toBrowser, err := os.Pipe()
	b.check(err)
	fromBrowser, answers, err := os.Pipe()
	b.check(err)
	log, err := os.CreateTemp(dir, "log")
	b.check(err)
	b.commands, b.answers, b.reader, b.log = toBrowser, fromBrowser, bufio.NewReader(fromBrowser), log.Name()
	process := exec.Command(path, append(args, "--user-data-dir="+dir, "about:blank")...)
	process.ExtraFiles, process.Stderr = []*os.File{commands, answers}, log
	b.check(process.Start())
	for _, file := range []*os.File{commands, answers, log} {
		file.Close()
	}
	t.Cleanup(func() {
		toBrowser.Close() // which tells it to quit
		defer time.AfterFunc(10*time.Second, func() { process.Process.Kill() }).Stop()
		process.Wait()
		fromBrowser.Close()
		os.RemoveAll(dir)
	})

	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Network.enable", nil, nil)
	b.call("Page.enable", nil, nil)
	// A page must be harmless by itself, not only by its policy.
	b.call("Page.setBypassCSP", params{"enabled": true}, nil)
	return b
}

// Open renders a file in a window of some width, with all its details elements open.
func (b *Browser) Open(path string, width int) *Page {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false}, nil)
	url := "file://" + path
	b.loaded, b.requests = false, nil
	var navigation struct{ ErrorText string }
	if b.call("Page.navigate", params{"url": url}, &navigation); navigation.ErrorText != "" {
		b.t.Fatalf("%s: %s", url, navigation.ErrorText)
	}
	for !b.loaded {
		b.receive()
	}
	var document struct{ Root struct{ NodeID int } }
	var details struct{ NodeIDs []int }
	b.call("DOM.getDocument", nil, &document)
	b.call("DOM.querySelectorAll", params{"nodeId": document.Root.NodeID, "selector": "details"}, &details)
	for _, id := range details.NodeIDs {
		b.call("DOM.setAttributeValue", params{"nodeId": id, "name": "open", "value": ""}, nil)
	}
	var s snapshot
	b.call("DOMSnapshot.captureSnapshot", params{"computedStyles": []string{}}, &s)
	return &Page{Node: s.tree(), Width: s.Documents[0].ContentWidth, Requests: slices.Clone(b.requests)}
}

type params map[string]any

type message struct {
	ID     int
	Method string
	Params struct{ Request struct{ URL string } }
	Result json.RawMessage
	Error  *struct{ Message string }
}

func (b *Browser) call(method string, with params, result any) {
	b.t.Helper()
	b.lastID++
	command := params{"id": b.lastID, "method": method}
	if with != nil {
		command["params"] = with
	}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	text, err := json.Marshal(command)
	b.check(err)
	_, err = b.commands.Write(append(text, 0))
	b.check(err)
	answer := b.receive()
	for answer.ID != b.lastID {
		answer = b.receive()
	}
	if answer.Error != nil {
		b.t.Fatalf("%s: %s", method, answer.Error.Message)
	} else if result != nil {
		b.check(json.Unmarshal(answer.Result, result))
	}
}

func (b *Browser) receive() (m message) {
	b.t.Helper()
	b.answers.SetReadDeadline(time.Now().Add(2 * time.Minute))
	text, err := b.reader.ReadBytes(0)
	b.check(err)
	b.check(json.Unmarshal(text[:len(text)-1], &m))
	switch m.Method {
	case "Network.requestWillBeSent":
		b.requests = append(b.requests, m.Params.Request.URL)
	case "Page.loadEventFired":
		b.loaded = len(b.requests) > 0 // else it is the blank tab's
	case "Page.javascriptDialogOpening":
		b.t.Fatal("the page opened a dialog")
	}
	return m
}

func (b *Browser) check(err error) {
	b.t.Helper()
	if err != nil {
		printed, _ := os.ReadFile(b.log)
		b.t.Fatalf("chromium: %v\n%s", err, printed)
	}
}
