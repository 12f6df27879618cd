package streaming

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"
)

// mockNode answers as a node that is sent one set does. node_test.go holds the messages to a real one.
type mockNode struct {
	version  uint32
	upTo     int  // if set, it hangs up after so many bytes of the set
	isFrozen bool // it never takes the set
	isHasty  bool // it says at once that the session is complete
	isBusy   bool // it takes the set after some keep-alives

	address string
	got     []byte
	serving sync.WaitGroup
}

func (n *mockNode) start(t *testing.T, set Set) *mockNode {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	n.address = listener.Addr().String()
	n.serving.Go(func() { n.serve(listener, set) })
	return n
}

func (n *mockNode) serve(listener net.Listener, set Set) {
	id := identity{own: netip.MustParseAddrPort("127.0.0.1:0")}
	control := n.accept(listener)
	defer control.Close()
	if _, err := io.CopyN(io.Discard, control, int64(len(id.opening([]Set{set})))); err != nil {
		return
	}
	control.Write([]byte{keepAliveMessage, preparedMessage, 0, 0, 0, 0})
	data := n.accept(listener)
	defer data.Close()
	if n.isHasty {
		control.Write([]byte{completeMessage})
		io.Copy(io.Discard, control)
		return
	}
	io.CopyN(io.Discard, data, int64(len(id.announcement(set, 0))))
	size := set.size()
	if n.upTo > 0 {
		size = int64(n.upTo)
	}
	n.got, _ = io.ReadAll(io.LimitReader(data, size))
	if int64(len(n.got)) < set.size() {
		return
	}
	control.Write(append([]byte{receivedMessage}, make([]byte, 20)...))
	if n.isBusy {
		io.CopyN(io.Discard, control, 3)
	}
	if !n.isFrozen {
		control.Write([]byte{completeMessage})
	}
	io.Copy(io.Discard, control)
}

func (n *mockNode) accept(listener net.Listener) net.Conn {
	conn, _ := listener.Accept()
	io.CopyN(io.Discard, conn, 19)
	answer := be.AppendUint32(be.AppendUint32(nil, n.version), n.version)
	conn.Write(be.AppendUint32(answer, checksum(answer)))
	return conn
}

// largeSet is more than a plan's pieces and the sockets hold.
func largeSet() (Set, []byte) {
	content := make([]byte, 20<<20)
	rand.NewChaCha8([32]byte{}).Read(content)
	open := func() io.ReadCloser { return io.NopCloser(bytes.NewReader(content)) }
	return Set{Components: []Component{{"Data.db", int64(len(content))}}, Open: open}, content
}

func TestOneNodesTroubleIsItsOwn(t *testing.T) {
	set, content := largeSet()
	for says, troubled := range map[string]*mockNode{
		"stream #":          {version: 12, upTo: 3 << 20},
		"stopped answering": {version: 12, isFrozen: true},
		"before it had all": {version: 12, isHasty: true},
		"version 14":        {version: 14},
	} {
		well := []*mockNode{{version: 12}, {version: 13, isBusy: true}}
		set.Nodes = []string{well[0].start(t, set).address, troubled.start(t, set).address, well[1].start(t, set).address}
		answers := func(_ context.Context, node string) bool { return node != troubled.address || !troubled.isFrozen }
		plan := Plan{Sets: []Set{set}, Answers: answers, watchPeriod: 10 * time.Millisecond}
		served, err := plan.Send(t.Context())
		if err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), troubled.address) {
			t.Errorf("got %v, want an error with %q and the node", err, says)
		}
		for _, node := range well {
			node.serving.Wait()
			if len(served) != 2 || !slices.Contains(served, node.address) || !bytes.Equal(node.got, content) {
				t.Errorf("%s: %v were served, and %s got %d bytes", says, served, node.address, len(node.got))
			}
		}
	}
}

func TestASetThatCannotBeReadReachesNoNode(t *testing.T) {
	set, content := largeSet()
	set.Open = func() io.ReadCloser {
		return io.NopCloser(io.MultiReader(bytes.NewReader(content[1:]), iotest.ErrReader(errors.New("damaged"))))
	}
	set.Nodes = []string{(&mockNode{version: 12}).start(t, set).address}
	served, err := (&Plan{Sets: []Set{set}}).Send(t.Context())
	if _, ok := errors.AsType[ReadError](err); !ok || len(served) > 0 {
		t.Errorf("%v were served, with the error %v", served, err)
	}
}

func TestVints(t *testing.T) {
	for n, want := range map[uint64]string{0: "\x00", 127: "\x7f", 128: "\x80\x80", 1 << 14: "\xc0\x40\x00", 1 << 35: "\xf8\x08\x00\x00\x00\x00"} {
		if got := appendVint([]byte("x"), n); string(got) != "x"+want {
			t.Errorf("%d is %x, want %x", n, got[1:], want)
		}
	}
}

// Whatever a node says, only its word "complete" counts as a success.
func FuzzAnswers(f *testing.F) {
	f.Add([]byte{keepAliveMessage, completeMessage})
	f.Add([]byte{receivedMessage, completeMessage})
	f.Add([]byte{failedMessage})
	f.Fuzz(func(t *testing.T, said []byte) {
		answers := bytes.NewReader(said)
		if await(answers, completeMessage) == nil && said[len(said)-answers.Len()-1] != completeMessage {
			t.Errorf("%x counts as complete", said)
		}
	})
}
