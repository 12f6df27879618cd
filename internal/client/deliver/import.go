package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"

	"jgload/internal/client/access"
)

// ImportOptions describe the node that imports. It must see the folders at the same paths as we do.
type ImportOptions struct {
	// JMX is the node's HOST:PORT, by default 127.0.0.1:7199.
	JMX string
	// HostID, if set, is the node that must answer there. Another Cassandra on this machine may have a table of the same name.
	HostID string
	// OnlyNode says that the ring has no other node, so that it need not check that it owns each token.
	OnlyNode bool
	// Checked says that the caller checks every byte of the files just before each delivery. The node
	// then does not read them once more for its own, weaker check.
	Checked bool
	// Group is for a node that runs as another user: a group of both users, by name or number. It is given
	// the files, their folder and the keyspace's folder. The node must be able to pass those above.
	Group string
	// Access is the login for JMX.
	Access access.Credentials
}

// StartImport returns a Deliverer that works as "nodetool import" does. It does not wait for the node;
// trouble with that is reported by Deliver. ctx bounds the Deliverer's life.
func StartImport(ctx context.Context, tools Options, opt ImportOptions) (*Deliverer, error) {
	address := cmp.Or(opt.JMX, "127.0.0.1:7199")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--jmx needs HOST:PORT: %w", err)
	}
	group, err := lookUpGroup(opt.Group)
	if err != nil {
		return nil, err
	}

	env, err := environment(access.JMX, opt.Access, nil)
	if err != nil {
		return nil, err
	}

	d := &Deliverer{tool: "import through JMX at " + address}
	var run func(context.Context, folder) error
	if tools.CassandraHome != "" {
		nodetool, err := findNodetool(tools, opt, "-h", host, "-p", port)
		if err != nil {
			return nil, err
		}
		run = func(ctx context.Context, f folder) error { return nodetool(ctx, importArguments(opt, f)...) }
		d.flush = func(ctx context.Context, keyspace string, tables []string) error {
			return nodetool(ctx, append([]string{"flush", keyspace}, tables...)...)
		}
	} else {
		d.agent, err = startAgent(ctx, tools.Home, importer, env, address, opt.HostID)
		if err != nil {
			return nil, err
		}
		run = func(ctx context.Context, f folder) error {
			return d.agent.call(ctx, "import", f.keyspace, f.table, f.path, strconv.FormatBool(!opt.Checked), strconv.FormatBool(!opt.OnlyNode))
		}
		d.flush = func(ctx context.Context, keyspace string, tables []string) error {
			return d.agent.call(ctx, append([]string{"flush", keyspace}, tables...)...)
		}
	}

	d.deliver = func(ctx context.Context, f folder) error {
		if opt.Group != "" {
			if err := share(f.path, group); err != nil {
				return err
			}
		}
		before, _ := os.ReadDir(f.path)
		if err := run(ctx, f); err != nil {
			if after, _ := os.ReadDir(f.path); len(after) != len(before) {
				return fmt.Errorf("%w: %w", ErrBrokenOff, err)
			}
			return explainAccess(explain(access.JMX, err))
		}
		left, err := dataFiles(f.path)
		if len(left) > 0 {
			return fmt.Errorf("the node reported success but did not take %s", strings.Join(left, ", "))
		}
		return err
	}
	return d, nil
}

// findNodetool returns a function that runs one of nodetool's commands on the node.
func findNodetool(tools Options, opt ImportOptions, common ...string) (func(context.Context, ...string) error, error) {
	script, err := findScript(tools.CassandraHome, "nodetool")
	if err != nil {
		return nil, err
	}
	nodetool := tool{program: script}
	if login := opt.Access; login.User != "" {
		if strings.ContainsFunc(login.User+login.Password, unicode.IsSpace) {
			return nil, access.Errorf("nodetool cannot take a JMX user or password with a space; leave out --cassandra-home")
		}
		nodetool.input = login.User + " " + login.Password + "\n"
		common = append(common, "-u", login.User, "-pwf", inputPath)
	}

	var isOurNode atomic.Bool
	return func(ctx context.Context, command ...string) error {
		if opt.HostID != "" && !isOurNode.Load() {
			printed, err := nodetool.run(ctx, slices.Concat(common, []string{"info"})...)
			if err != nil {
				return err
			}
			if !strings.Contains(printed, opt.HostID) {
				return fmt.Errorf("that is not the node %s; give its address with --jmx", opt.HostID)
			}
			isOurNode.Store(true)
		}
		_, err := nodetool.run(ctx, slices.Concat(common, command)...)
		return err
	}, nil
}

func importArguments(opt ImportOptions, f folder) []string {
	args := []string{"import"}
	if opt.OnlyNode {
		args = append(args, "--no-tokens")
	}
	if opt.Checked {
		args = append(args, "--no-verify")
	}
	return append(args, f.keyspace, f.table, f.path)
}

// ErrBrokenOff is wrapped by the error of an import that moved some files. The rest may lack components, and must not be
// delivered.
var ErrBrokenOff = errors.New("it broke off halfway, and the same command writes the files anew")

// ErrNoAccess is wrapped by the error of an import whose node cannot use the folder. It took nothing,
// so the same folder can be streamed instead.
var ErrNoAccess = errors.New("the node cannot use the folder, perhaps since it runs as another user or in a container; " +
	"use --deliver stream")

func explainAccess(err error) error {
	if text := err.Error(); strings.Contains(text, "Insufficient permissions on directory") ||
		strings.Contains(text, "Directory /") && strings.Contains(text, "does not exist") {
		return fmt.Errorf("%w: %w", ErrNoAccess, err)
	}
	return err
}

func lookUpGroup(name string) (int, error) {
	if id, err := strconv.Atoi(name); err == nil || name == "" {
		return id, nil
	}
	group, err := user.LookupGroup(name)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(group.Gid)
}

// share lets a group move the files out of dir. They stay ours, and Linux lets the node make the hard
// links of a snapshot only to files that it may write.
func share(dir string, group int) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	modes := map[string]os.FileMode{filepath.Dir(dir): 0o710, dir: 0o770}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			modes[filepath.Join(dir, entry.Name())] = 0o660
		}
	}
	for path, mode := range modes {
		if err := os.Chown(path, -1, group); err != nil {
			return err
		}
		if err := os.Chmod(path, mode); err != nil {
			return err
		}
	}
	return nil
}
