package sync

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
)

// checkScript and checkQueries answer alike, with a line for each vertex that has a value.
const checkScript = `
def user = { v -> [v.label(), v.value('userId'), v.value('name'), v.value('email'), v.value('score'),
  *v.edges(Direction.BOTH).collect { it.label() + ' ' + it.inVertex().value('number') }].join(' ') }
def phone = { v -> [v.label(), *v.vertices(Direction.IN, 'uses').collect { it.value('userId') }.sort()].join(' ') }
groovy.json.JsonOutput.toJson(lookUps.collect { property, value ->
  g.V().has(property, value).toList().collect(property == 'number' ? phone : user).sort()
})`

const userLines = "SELECT CONCAT_WS(' ', 'User', id, name, email, score, 'uses', phone) FROM users WHERE "

var checkQueries = map[string]string{
	"userId": userLines + "id = ?",
	// The id spares a scan. No two rows ever have the same address.
	"email":  userLines + "id = ? AND email = ?",
	"number": "SELECT CONCAT('Phone ', GROUP_CONCAT(id ORDER BY id SEPARATOR ' ')) FROM users WHERE phone = ? GROUP BY phone",
}

// check has JanusGraph find a sample of the rows and the changes, through each index and by old values too.
func (t trial) check(ctx context.Context, changes []change) error {
	users, err := t.sampleRows(ctx)
	if err != nil {
		return err
	}
	for _, i := range samplePlaces(int64(len(changes)), t.opt.Sample) {
		users = append(users, changes[i].before, changes[i].after)
	}
	var lookUps [][]any
	var want [][]string
	for _, u := range slices.DeleteFunc(users, func(u *user) bool { return u == nil }) {
		for property, args := range map[string][]any{"userId": {u.id}, "email": {u.id, u.email}, "number": {u.phone}} {
			lines, err := t.lines(ctx, checkQueries[property], args...)
			if err != nil {
				return err
			}
			lookUps = append(lookUps, []any{property, args[len(args)-1]})
			want = append(want, lines)
		}
	}
	for len(lookUps) > 0 {
		var got [][]string
		n := min(len(lookUps), 200)
		if err := t.Client.SubmitJSON(ctx, checkScript, map[string]any{"lookUps": lookUps[:n]}, &got); err != nil {
			return fmt.Errorf("reading the graph back: %w", err)
		}
		for i := range n {
			if !slices.Equal(got[i], want[i]) {
				return fmt.Errorf("for %v the graph has %q, and the table %q", lookUps[i], got[i], want[i])
			}
		}
		lookUps, want = lookUps[n:], want[n:]
	}
	return nil
}

// samplePlaces has the first, the last and n at random.
func samplePlaces(count int64, n int) []int64 {
	if count == 0 {
		return nil
	}
	places := []int64{0, count - 1}
	for range n {
		places = append(places, rand.Int64N(count))
	}
	return places
}

func (t trial) sampleRows(ctx context.Context) (users []*user, err error) {
	var lastID int64
	if err := t.mysql.DB.QueryRowContext(ctx, "SELECT MAX(id) FROM users").Scan(&lastID); err != nil {
		return nil, err
	}
	for _, place := range samplePlaces(lastID, t.opt.Sample) {
		u := new(user)
		row := t.mysql.DB.QueryRowContext(ctx, "SELECT id, email, phone FROM users WHERE id > ? ORDER BY id LIMIT 1", place)
		if err := row.Scan(&u.id, &u.email, &u.phone); err != nil {
			return nil, err
		}
		users = append(users, u)
	}
	return users, nil
}

func (t trial) lines(ctx context.Context, query string, args ...any) (lines []string, err error) {
	rows, err := t.mysql.DB.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, rows.Err()
}
