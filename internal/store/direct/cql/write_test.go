//go:build servers

package cql

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/sstable/sstabletest"
	"jgload/internal/store"
)

// timeouts relays frames of protocol 4 to the real node, and turns its first acknowledgements of batches into timeouts.
type timeouts struct {
	mu             sync.Mutex
	left           int
	owed           map[string]bool // the batches that timed out and were not sent again, byte for byte
	underWay, most int
}

const (
	headerSize   = 9
	batchOpcode  = 0x0d
	writeTimeout = "\x00\x00\x11\x00" + "\x00\x04late" + "\x00\x04" + "\x00\x00\x00\x00" + "\x00\x00\x00\x01" + "\x00\x0eUNLOGGED_BATCH"
)

func relayFrames(from, to net.Conn, edit func(stream uint16, frame []byte) []byte) {
	defer to.Close()
	for {
		frame := make([]byte, headerSize)
		if _, err := io.ReadFull(from, frame); err != nil {
			return
		}
		frame = append(frame, make([]byte, binary.BigEndian.Uint32(frame[5:]))...)
		if _, err := io.ReadFull(from, frame[headerSize:]); err != nil {
			return
		}
		to.Write(edit(binary.BigEndian.Uint16(frame[2:]), frame))
	}
}

func (f *timeouts) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	node, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	driver, relay := net.Pipe()
	batches := map[uint16]string{}
	go relayFrames(relay, node, func(stream uint16, frame []byte) []byte {
		f.mu.Lock()
		defer f.mu.Unlock()
		if frame[4] == batchOpcode {
			batches[stream] = string(frame[headerSize:])
			delete(f.owed, batches[stream])
			f.underWay++
			f.most = max(f.most, f.underWay)
		}
		return frame
	})
	go relayFrames(node, relay, func(stream uint16, frame []byte) []byte {
		f.mu.Lock()
		defer f.mu.Unlock()
		batch, isBatch := batches[stream]
		if !isBatch {
			return frame
		}
		delete(batches, stream)
		if f.underWay--; f.left == 0 {
			return frame
		}
		f.left, f.owed[batch] = f.left-1, true
		return append(binary.BigEndian.AppendUint32([]byte{frame[0], 0, frame[2], frame[3], 0}, uint32(len(writeTimeout))), writeTimeout...)
	})
	return pipeTo{driver, node.RemoteAddr()}, nil
}

type pipeTo struct {
	net.Conn
	node net.Addr
}

func (p pipeTo) RemoteAddr() net.Addr { return p.node }

func TestABatchThatTimesOutIsSentAgainUnchanged(t *testing.T) {
	const rows, timestamp = 10_000, 12345
	keyspace := sstabletest.NewKeyspace(t)
	keyspace.CreateTable(t, "edgestore")
	session, err := cassandra.Connect(t.Context(), cassandra.Config{Hosts: []string{sstabletest.Host}, Port: 9042, Keyspace: keyspace.Name})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	faults := &timeouts{left: 50, owed: map[string]bool{}}
	cluster := gocql.NewCluster(sstabletest.Host)
	cluster.Dialer, cluster.ProtoVersion, cluster.Timeout, cluster.ConnectTimeout = faults, 4, time.Minute, time.Minute
	faulty, err := cluster.CreateSession()
	if err != nil {
		t.Fatal(err)
	}
	session.Session.Close()
	session.Session = faulty

	if _, err := New(session).Write(t.Context(), store.Source{Time: timestamp, Drain: func(sink store.Sink) error {
		for i := range rows {
			key := fmt.Append(nil, i)
			sink.StartPartition(sstable.Token(key), key)
			sink.AddCells(janus.AppendField(janus.AppendField(nil, key), key))
		}
		return sink.Err()
	}}); err != nil {
		t.Fatal(err)
	}
	faults.mu.Lock()
	defer faults.mu.Unlock()
	if faults.left > 0 || len(faults.owed) > 0 || faults.most > batchesPerNode {
		t.Errorf("%d timeouts are unused, %d batches were not repeated, and up to %d were under way", faults.left, len(faults.owed), faults.most)
	}
	var count, earliest, latest int64
	if err := keyspace.Session.Query("SELECT count(*), min(writetime(value)), max(writetime(value)) FROM "+keyspace.Name+".edgestore").
		Scan(&count, &earliest, &latest); err != nil || count != rows || earliest != timestamp || latest != timestamp {
		t.Errorf("the table has %d rows, written from %d to %d (%v)", count, earliest, latest, err)
	}
}
