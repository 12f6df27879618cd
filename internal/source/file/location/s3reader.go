package location

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// maxBreaks is how often in a row a download may break off without bringing a byte.
	maxBreaks = 3
	// maxSkip bounds what ReadAt reads in vain from a server that ignores Range, as it would do so for each call.
	maxSkip = 8 << 20
)

// stallLimit is how long a server may be silent while we wait for it. Tests shorten it.
var stallLimit = 30 * time.Second

var errChanged = errors.New("it changed while it was being read")

// impatientTransport turns a stall into a broken connection, which is tried again as any other is.
func impatientTransport(secure bool) (*http.Transport, error) {
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	dial := transport.DialContext
	limit := stallLimit
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatientConn{conn, limit}, nil
	}
	return transport, nil
}

type impatientConn struct {
	net.Conn
	limit time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	c.SetDeadline(time.Now().Add(c.limit))
	return c.Conn.Read(p)
}

// Write also gives more time to the read that waits on an idle connection, and will get the answer.
func (c impatientConn) Write(p []byte) (int, error) {
	c.SetDeadline(time.Now().Add(c.limit))
	return c.Conn.Write(p)
}

// s3Reader reads one version of an object, and takes a broken download up again where it stopped.
type s3Reader struct {
	ctx          context.Context
	client       *minio.Core
	name, bucket string
	info         minio.ObjectInfo // its Size is where reading ends
	offset       int64
	isPart       bool // it serves one ReadAt
	body         io.ReadCloser
	skip         int64 // how much of body lies before offset
}

func (r *s3Reader) Read(p []byte) (int, error) {
	for breaks := 0; r.offset < r.info.Size; breaks++ {
		if r.body == nil {
			if err := r.request(); err != nil {
				return 0, explainS3(r.name, err)
			}
		}
		n, err := r.readBody(p[:min(int64(len(p)), r.info.Size-r.offset)])
		r.offset += int64(n)
		if err != nil {
			r.Close()
		}
		if n > 0 || err == nil {
			return n, nil
		}
		if breaks == maxBreaks {
			// An io.EOF must not pass for the object's end.
			return 0, explainS3(r.name, fmt.Errorf("the download broke off %d times at byte %d: %v", breaks+1, r.offset, err))
		}
	}
	return 0, io.EOF
}

// request asks for the rest of the object. Not every server, or proxy, heeds the condition and the range.
func (r *s3Reader) request() error {
	var options minio.GetObjectOptions
	if err := errors.Join(options.SetMatchETag(r.info.ETag), options.SetRange(r.offset, r.info.Size-1)); err != nil {
		return err
	}
	body, info, header, err := r.client.GetObject(r.ctx, r.bucket, r.info.Key, options)
	if err != nil {
		return err
	}
	sent := header.Get("Content-Range")
	switch {
	case info.ETag != "" && strings.Trim(info.ETag, `"`) != strings.Trim(r.info.ETag, `"`):
		err = errChanged
	case sent == "" && r.isPart && r.offset > maxSkip:
		err = errors.New("the server ignores Range, and Parquet and zip archives are read in parts; download the file first")
	case sent == "":
		r.body, r.skip = body, r.offset
	case strings.HasPrefix(sent, fmt.Sprintf("bytes %d-", r.offset)):
		r.body, r.skip = body, 0
	default:
		err = fmt.Errorf("the server was asked for the bytes from %d, and sent %.80q", r.offset, sent)
	}
	if err != nil {
		body.Close()
	}
	return err
}

func (r *s3Reader) readBody(p []byte) (int, error) {
	if r.skip > 0 {
		if _, err := io.CopyN(io.Discard, r.body, r.skip); err != nil {
			return 0, err
		}
		r.skip = 0
	}
	return r.body.Read(p)
}

func (r *s3Reader) ReadAt(p []byte, offset int64) (int, error) {
	part := *r
	part.offset = offset
	part.info.Size = min(offset+int64(len(p)), r.info.Size)
	part.isPart = true
	part.body = nil
	defer part.Close()
	n, err := io.ReadFull(&part, p)
	if err == io.ErrUnexpectedEOF {
		err = io.EOF
	}
	return n, err
}

func (r *s3Reader) Close() error {
	if r.body != nil {
		r.body.Close()
		r.body = nil
	}
	return nil
}
