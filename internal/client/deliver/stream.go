package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jgload/internal/client/access"
)

// StreamOptions name some nodes of the cluster; the others are found through them.
type StreamOptions struct {
	// Hosts are each HOST:PORT, the port being that for CQL.
	Hosts []string
	// StoragePort is where the nodes take streams. Only sstableloader needs it, and by default takes 7000.
	StoragePort int
	// CQL is for reading the ring, and Streams for the files. With TLS, a node's certificate must have one of Names.
	CQL, Streams access.Credentials
	Names        []string
}

// StartStream returns a Deliverer that works as sstableloader does, without a throttle. It does not wait
// for the cluster; trouble with that is reported by Deliver. ctx bounds the Deliverer's life.
func StartStream(ctx context.Context, tools Options, opt StreamOptions) (*Deliverer, error) {
	if len(opt.Hosts) == 0 {
		return nil, errors.New("no host to stream to")
	}
	nodes := strings.Join(opt.Hosts, ",")

	cqlEnv, err := environment(access.Cassandra, opt.CQL, opt.Names)
	if err != nil {
		return nil, err
	}
	env, err := environment(access.Stream, opt.Streams, opt.Names)
	if err != nil {
		return nil, err
	}
	env = append(env, cqlEnv...)

	d := &Deliverer{tool: "streaming to " + nodes}
	var run func(context.Context, folder) error
	if tools.CassandraHome != "" {
		run, err = streamByLoader(ctx, tools, opt, env, nodes)
		if err != nil {
			return nil, err
		}
	} else {
		d.agent, err = startAgent(ctx, tools.Home, streamer, env, opt.Hosts...)
		if err != nil {
			return nil, err
		}
		run = func(ctx context.Context, f folder) error {
			args := []string{f.keyspace, f.table}
			for _, name := range f.dataFiles {
				args = append(args, filepath.Join(f.path, name))
			}
			return d.agent.call(ctx, args...)
		}
	}
	d.deliver = func(ctx context.Context, f folder) error {
		if err := run(ctx, f); err != nil {
			return explain(access.Stream, err)
		}
		return nil
	}
	return d, nil
}

func streamByLoader(
	ctx context.Context, tools Options, opt StreamOptions, env []string, nodes string,
) (func(context.Context, folder) error, error) {
	script, err := findScript(tools.CassandraHome, "sstableloader")
	if err != nil {
		return nil, err
	}
	sstableloader := tool{program: script}
	args := []string{"--no-progress", "--nodes", nodes, "--storage-port", strconv.Itoa(cmp.Or(opt.StoragePort, 7000))}
	if len(env) > 0 {
		plugin, err := loaderPlugin.plugInto(ctx, tools)
		if err != nil {
			return nil, err
		}
		sstableloader.env = append(env, plugin)
	}
	if opt.CQL.User != "" || opt.CQL.TLS != nil {
		args = append(args, "--auth-provider", "jgload.Login")
	}
	if opt.CQL.TLS != nil || opt.Streams.TLS != nil {
		sstableloader.input = loaderSettings(opt)
		args = append(args, "--conf-path", inputPath)
	}
	return func(ctx context.Context, f folder) error {
		printed, err := sstableloader.run(ctx, slices.Concat(args, []string{f.path})...)
		if err != nil {
			return err
		}
		return checkAllStreamed(f.dataFiles, printed)
	}, nil
}

// loaderSettings returns a cassandra.yaml for sstableloader. With any such file, it throttles unless told not to.
func loaderSettings(opt StreamOptions) string {
	const factory = "optional: false, ssl_context_factory: {class_name: jgload.Encryption, parameters: {link: %s}}}\n"
	var yaml strings.Builder
	for _, kind := range []string{"", "inter_dc_", "entire_sstable_", "entire_sstable_inter_dc_"} {
		fmt.Fprintf(&yaml, "%sstream_throughput_outbound: 0MiB/s\n", kind)
	}
	if opt.CQL.TLS != nil {
		fmt.Fprintf(&yaml, "client_encryption_options: {enabled: true, "+factory, "CASSANDRA")
	}
	if opt.Streams.TLS != nil {
		fmt.Fprintf(&yaml, "server_encryption_options: {internode_encryption: all, "+factory, "STREAM")
	}
	return yaml.String()
}

// checkAllStreamed looks for each file in the loader's list, since it skips what it cannot open
// and still succeeds.
func checkAllStreamed(dataFiles []string, printed string) error {
	_, list, _ := strings.Cut(printed, "Streaming relevant part of ")
	list, _, _ = strings.Cut(list, "\n")
	for _, name := range dataFiles {
		if !strings.Contains(list, "/"+name) {
			return withOutput(fmt.Errorf("the loader reported success but skipped %s", name), printed)
		}
	}
	return nil
}
