// Package streaming sends whole SSTables to Cassandra nodes by their internode protocol, as the nodes do among themselves,
// and fetches theirs.
//
// A node moves a set that it is sent into its table as it is. It checks neither the bytes nor that it owns them, so the caller must.
//
// # Protocol
//
// A session with a node has two connections, each of which starts with a handshake:
//
//	control  → init, prepare   ← prepared   ...   ← received, for each set   ← complete
//	data     → set, set, ...
//
// The node takes all sets of a session or none, and only "complete" says that it took them. In a fetch, the node dials
// any number of data connections:
//
//	control  → init, prepare   ← prepared   → go ahead   ...   → received, for each set   ← complete
//	data     ← set, set, ...
//
// Numbers are big-endian. A text has a u16 length, an address is u8 length | IP | u16 port, and a vint is as in package
// sstable. The layouts are those of Cassandra 4.0 to 5.0, and stand with the functions that build them.
package streaming

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"net/netip"
)

var be = binary.BigEndian

// The versions of the protocol that are known to have these layouts.
const lowestVersion, highestVersion = 12, 13

// The first byte of each message.
const (
	prepareMessage   = 1
	setMessage       = 2
	receivedMessage  = 3
	completeMessage  = 5
	failedMessage    = 6
	keepAliveMessage = 7
	preparedMessage  = 8
	goAheadMessage   = 9
	initMessage      = 10
)

// ErrVersion is wrapped by the error for a node that speaks another version of the protocol.
var ErrVersion = fmt.Errorf("jgload speaks only versions %d to %d", lowestVersion, highestVersion)

// ErrRefused is wrapped by the error for a node that took the connections, but not the sets.
var ErrRefused = errors.New("the node gave up the session; its log says why")

const magic = 0xca552dfa

// handshake sends magic | highest version | lowest, twice | kind | own address | CRC, and reads the node's highest version |
// the version to use | CRC.
func handshake(conn io.ReadWriter, own netip.AddrPort) error {
	const unframedStream = 8
	hello := append(be.AppendUint32(nil, magic), highestVersion, lowestVersion, lowestVersion, unframedStream)
	hello = appendAddress(hello, own)
	if _, err := conn.Write(be.AppendUint32(hello, checksum(hello))); err != nil {
		return err
	}
	var answer [12]byte
	if _, err := io.ReadFull(conn, answer[:]); err != nil {
		return err
	}
	if be.Uint32(answer[8:]) != checksum(answer[:8]) {
		return errors.New("the answer is not that of a storage port")
	}
	if version := be.Uint32(answer[4:]); version < lowestVersion || version > highestVersion {
		return fmt.Errorf("the node streams in version %d of Cassandra's protocol, and %w", version, ErrVersion)
	}
	return nil
}

func checksum(message []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte{0xfa, 0x2d, 0x55, 0xca}), crc32.IEEETable, message)
}

// identity is how a node finds the session that a message belongs to.
type identity struct {
	own         netip.AddrPort
	plan, table [16]byte
}

// initMessage names one of Cassandra's kinds of operation, which its log and nodetool netstats show.
func (id identity) initMessage(operation string) []byte {
	b := appendAddress([]byte{initMessage}, id.own)
	b = be.AppendUint32(b, 0) // the session's index in the plan
	b = append(b, id.plan[:]...)
	b = appendText(b, operation)
	return be.AppendUint32(append(b, 0), 0) // no repair, no preview
}

// opening gives the messages init and prepare. The node counts components, not sets, and waits for as many as it was told.
func (id identity) opening(sets []Set) []byte {
	var components uint32
	var size int64
	for _, set := range sets {
		components += uint32(len(set.Components))
		size += set.size()
	}
	b := id.initMessage("Bulk Load")

	b = be.AppendUint32(append(b, prepareMessage), 0) // no ranges to fetch
	if len(sets) == 0 {
		return be.AppendUint32(b, 0)
	}
	b = be.AppendUint32(b, 1) // one table to send
	b = append(b, id.table[:]...)
	return be.AppendUint64(be.AppendUint32(b, components), uint64(size))
}

// announcement gives a set's message up to the bytes of its components, which follow with nothing between them.
func (id identity) announcement(set Set, number int) []byte {
	b := append([]byte{setMessage}, id.table[:]...)
	b = appendAddress(b, id.own)
	b = append(b, id.plan[:]...)
	b = be.AppendUint32(append(b, 0), 0) // sent by the side that dialled; the session's index
	b = be.AppendUint32(b, uint32(number))
	b = append(be.AppendUint64(b, 0), 0) // never repaired, and in no repair

	b = appendText(appendText(b, "nb"), "big")
	b = be.AppendUint32(be.AppendUint64(b, 0), 0) // no count of keys, and no sections
	b = be.AppendUint32(b, 1<<32-1)               // no list of chunks
	b = be.AppendUint32(b, 0)                     // the level of compaction
	b = append(b, set.Header...)
	b = append(b, id.table[:]...)
	b = appendVint(append(b, 1), uint64(len(set.Components))) // whole
	for _, component := range set.Components {
		b = appendVint(appendText(b, component.Name), uint64(component.Size))
	}
	return append(appendVint(b, uint64(len(set.FirstKey))), set.FirstKey...)
}

// await reads the node's messages up to one of a kind.
func await(from io.Reader, kind byte) error {
	_, err := awaitBody(from, kind)
	return err
}

// awaitBody also returns as much of that message as has a fixed size.
func awaitBody(from io.Reader, kind byte) ([]byte, error) {
	var buf [20]byte
	for {
		if _, err := io.ReadFull(from, buf[:1]); err != nil {
			return nil, err
		}
		got := buf[0]
		var body []byte
		switch {
		case got == failedMessage:
			return nil, ErrRefused
		case got == receivedMessage:
			body = buf[:20] // the table, and the set's number
		case got != kind && got != keepAliveMessage:
			return nil, fmt.Errorf("the node sent a message of the unexpected kind %d", got)
		case got == preparedMessage:
			body = buf[:4] // how many tables it sends
		}
		if _, err := io.ReadFull(from, body); err != nil || got == kind {
			return body, err
		}
	}
}

func appendAddress(b []byte, address netip.AddrPort) []byte {
	ip := address.Addr().Unmap().AsSlice()
	b = append(b, byte(len(ip)+2))
	return be.AppendUint16(append(b, ip...), address.Port())
}

func appendText(b []byte, text string) []byte {
	return append(be.AppendUint16(b, uint16(len(text))), text...)
}

// appendVint takes numbers below 1<<56. That of package sstable is in a layer that clients may not import.
func appendVint(b []byte, n uint64) []byte {
	extra := (bits.Len64(n|1) - 1) / 7
	b = append(b, be.AppendUint64(nil, n)[7-extra:]...)
	b[len(b)-1-extra] |= ^byte(0xff >> extra)
	return b
}
