package binlog

import (
	"context"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	protocol "github.com/go-mysql-org/go-mysql/mysql"

	"jgload/internal/source/mysql"
)

// texts has the server convert what is not in UTF-8. Its tables differ from the standard ones, and the result must be
// the very text that a snapshot gets.
type texts struct {
	session  *mysql.Session
	charsets map[uint64]string // by the id of a collation
}

func newTexts(ctx context.Context, session *mysql.Session) (*texts, error) {
	// Later MariaDB has collations that only this table lists for each character set.
	rows, err := session.Texts(ctx, "SELECT id, character_set_name FROM information_schema.collation_character_set_applicability")
	if hasCode(err, protocol.ER_BAD_FIELD_ERROR) {
		rows, err = session.Texts(ctx, "SELECT id, character_set_name FROM information_schema.collations")
	}
	t := &texts{session, map[uint64]string{}}
	for _, row := range rows {
		id, _ := strconv.ParseUint(row[0], 10, 64)
		t.charsets[id] = row[1]
	}
	return t, err
}

func (t *texts) toUTF8(ctx context.Context, cell []byte, charset string) ([]byte, error) {
	extendsASCII := !slices.Contains([]string{"ucs2", "utf16", "utf16le", "utf32", "swe7"}, charset)
	if strings.HasPrefix(charset, "utf8") || extendsASCII && !slices.ContainsFunc(cell, func(c byte) bool { return c >= 0x7f }) {
		return cell, nil
	}
	return t.cast(ctx, "CONVERT(UNHEX(?) USING "+mysql.Quote(charset)+")", cell)
}

func (t *texts) cast(ctx context.Context, expression string, cell []byte) ([]byte, error) {
	rows, err := t.session.Texts(ctx, "SELECT "+expression, hex.EncodeToString(cell))
	if err != nil {
		return nil, err
	}
	return text(rows[0][0]), nil
}
