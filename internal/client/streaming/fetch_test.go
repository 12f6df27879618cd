package streaming

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
)

var fetchedTable = [16]byte{7}

// sender plays a node that has offered files.
type sender struct {
	control net.Conn
	client  netip.AddrPort
	plan    [16]byte
}

// fetchFrom returns the files that came, each of four bytes, from a node that offers some of a table.
func fetchFrom(t *testing.T, table [16]byte, play func(*sender)) (files []string, _ error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	request := Request{Node: listener.Addr().String(), Keyspace: "k", Table: "t", TableID: fetchedTable, Ranges: []Range{{1, 2}}}
	var node sync.WaitGroup
	defer node.Wait()
	node.Go(func() {
		control, _ := listener.Accept()
		defer control.Close()
		answerHandshake(control)
		asked := make([]byte, len(identity{own: netip.MustParseAddrPort("127.0.0.1:1")}.requesting(request)))
		io.ReadFull(control, asked)
		control.Write(slices.Concat([]byte{preparedMessage, 0, 0, 0, 1}, table[:], make([]byte, 12)))
		if await(control, goAheadMessage) == nil {
			play(&sender{control, netip.AddrPortFrom(netip.AddrFrom4([4]byte(asked[2:])), be.Uint16(asked[6:])), [16]byte(asked[12:])})
		}
	})

	request.Receive = func(in io.Reader) error {
		file := make([]byte, 4)
		_, err := io.ReadFull(in, file)
		files = append(files, string(file))
		return err
	}
	var fetcher Fetcher
	defer fetcher.Close()
	err = fetcher.Fetch(t.Context(), request)
	return files, err
}

// send returns once the client has hung up, or has sent a receipt.
func (s *sender) send(plan [16]byte, file string) {
	data, err := dial(context.Background(), s.client.String(), nil, func(netip.Addr) (netip.AddrPort, error) { return s.client, nil })
	if err != nil {
		return
	}
	defer data.Close()
	message := appendAddress(append([]byte{setMessage}, fetchedTable[:]...), s.client)
	data.Write(slices.Concat(message, plan[:], make([]byte, 18), []byte(file)))
	if plan != s.plan {
		io.ReadAll(data)
	} else if len(file) == 4 {
		await(s.control, receivedMessage)
	}
}

func TestAFetchTakesOnlyTheFilesOfItsPlan(t *testing.T) {
	files, err := fetchFrom(t, fetchedTable, func(s *sender) {
		s.send([16]byte{1}, "evil")
		s.send(s.plan, "good")
		s.control.Write([]byte{completeMessage})
	})
	if err != nil || !slices.Equal(files, []string{"good"}) {
		t.Errorf("got %q, %v", files, err)
	}
}

func TestOnlyCompleteEndsAFetchWell(t *testing.T) {
	_, err := fetchFrom(t, fetchedTable, func(s *sender) { s.send(s.plan, "good") })
	if err == nil || !strings.Contains(err.Error(), "closed the connection") {
		t.Errorf("a node that went away after one file: %v", err)
	}
	_, err = fetchFrom(t, fetchedTable, func(s *sender) {
		s.send(s.plan, "go")
		io.ReadAll(s.control)
	})
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a file that was cut short: %v", err)
	}
	_, err = fetchFrom(t, fetchedTable, func(s *sender) { s.control.Write([]byte{completeMessage}) })
	if !errors.Is(err, errSentNothing) {
		t.Errorf("a node that offered files, and sent none: %v", err)
	}
	_, err = fetchFrom(t, fetchedTable, func(s *sender) { s.control.Write([]byte{failedMessage}) })
	if !errors.Is(err, ErrNotReached) {
		t.Errorf("a node that could not dial: %v", err)
	}
	_, err = fetchFrom(t, [16]byte{8}, func(*sender) { t.Error("the node was asked to send another table") })
	if !errors.Is(err, errOtherTable) {
		t.Errorf("a node of another cluster: %v", err)
	}
}
