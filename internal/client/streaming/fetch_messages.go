package streaming

import (
	"errors"
	"fmt"
	"io"
)

var errOtherTable = errors.New("the node has another table of that name, so it may belong to another cluster")

// requesting gives the messages init and prepare, with a request: text keyspace | i32 count of tables | own address |
// i32 count | (left, right) of each range | i32 count of transient ranges | text table. A token is i32 8 | i64.
func (id identity) requesting(r Request) []byte {
	b := be.AppendUint32(append(id.initMessage("Other"), prepareMessage), 1)
	b = be.AppendUint32(appendText(b, r.Keyspace), 1)
	b = be.AppendUint32(appendAddress(b, id.own), uint32(len(r.Ranges)))
	for _, tokens := range r.Ranges {
		b = be.AppendUint64(be.AppendUint32(b, 8), uint64(tokens.Left))
		b = be.AppendUint64(be.AppendUint32(b, 8), uint64(tokens.Right))
	}
	b = appendText(be.AppendUint32(b, 0), r.Table)
	return be.AppendUint32(b, 0) // nothing to send
}

// awaitOffer reads the message prepared: i32 count | table id, i32 files and i64 bytes of each.
func awaitOffer(from io.Reader, table [16]byte) (hasFiles bool, _ error) {
	body, err := awaitBody(from, preparedMessage)
	if err != nil || be.Uint32(body) == 0 {
		return false, err
	}
	var offer [28]byte
	if _, err := io.ReadFull(from, offer[:]); err != nil {
		return false, err
	}
	if be.Uint32(body) != 1 || [16]byte(offer[:]) != table {
		return false, errOtherTable
	}
	return true, nil
}

// answerHandshake is the other side of handshake.
func answerHandshake(conn io.ReadWriter) error {
	hello := make([]byte, 9)
	if _, err := io.ReadFull(conn, hello); err != nil {
		return err
	}
	rest := make([]byte, int(hello[8])+4) // the address, and the CRC
	if _, err := io.ReadFull(conn, rest); err != nil {
		return err
	}
	version := min(hello[4], highestVersion)
	if be.Uint32(hello) != magic || version < lowestVersion {
		return ErrVersion
	}
	answer := be.AppendUint32(be.AppendUint32(nil, uint32(version)), uint32(version))
	_, err := conn.Write(be.AppendUint32(answer, checksum(answer)))
	return err
}

// envelope is the start of a set's message. See announcement for its layout.
type envelope struct {
	table, plan [16]byte
	number      uint32
}

func readEnvelope(from io.Reader) (e envelope, err error) {
	next := func(size int) []byte {
		b := make([]byte, size)
		if err == nil {
			_, err = io.ReadFull(from, b)
		}
		return b
	}
	if kind := next(1)[0]; err == nil && kind != setMessage {
		return e, fmt.Errorf("the node sent a message of the unexpected kind %d", kind)
	}
	e.table = [16]byte(next(16))
	next(int(next(1)[0])) // the node's address
	e.plan = [16]byte(next(16))
	next(1 + 4) // who sent it, and the session's index
	e.number = be.Uint32(next(4))
	next(8) // when it was repaired
	if isInRepair := next(1)[0] != 0; isInRepair {
		next(16)
	}
	return e, err
}

func (e envelope) receipt() []byte {
	return be.AppendUint32(append([]byte{receivedMessage}, e.table[:]...), e.number)
}
