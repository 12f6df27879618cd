package deliver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jgload/internal/client/access"
)

// LoaderOptions name some nodes of the cluster; the others are found through them.
type LoaderOptions struct {
	// Hosts are each HOST:PORT, the port being that for CQL.
	Hosts []string
	// StoragePort is where the nodes take streams, by default 7000.
	StoragePort int
	// CQL is for reading the ring, and Streams for the files. With TLS, a node's certificate must have one of Names.
	CQL, Streams access.Credentials
	Names        []string
}

// HasLoader reports whether the distribution has an sstableloader.
func HasLoader(tools Options) bool {
	_, err := findScript(tools.CassandraHome, "sstableloader")
	return err == nil
}

// NewLoader returns a Deliverer that runs the distribution's sstableloader, without a throttle.
func NewLoader(ctx context.Context, tools Options, opt LoaderOptions) (*Deliverer, error) {
	script, err := findScript(tools.CassandraHome, "sstableloader")
	if err != nil {
		return nil, err
	}
	sstableloader := tool{program: script}
	sstableloader.env, err = loaderEnvironment(ctx, tools, opt)
	if err != nil {
		return nil, err
	}
	nodes := strings.Join(opt.Hosts, ",")
	args := []string{"--no-progress", "--nodes", nodes, "--storage-port", strconv.Itoa(cmp.Or(opt.StoragePort, 7000))}
	if opt.CQL.User != "" || opt.CQL.TLS != nil {
		args = append(args, "--auth-provider", "jgload.Login")
	}
	if opt.CQL.TLS != nil || opt.Streams.TLS != nil {
		sstableloader.input = loaderSettings(opt)
		args = append(args, "--conf-path", inputPath)
	}
	deliver := func(ctx context.Context, f folder) error {
		printed, err := sstableloader.run(ctx, slices.Concat(args, []string{f.path})...)
		if err != nil {
			return explain(access.Stream, err)
		}
		return checkAllStreamed(f.dataFiles, printed)
	}
	return &Deliverer{tool: "streaming to " + nodes, deliver: deliver}, nil
}

// loaderEnvironment returns the variables that give sstableloader its credentials, and the plugin that reads them.
func loaderEnvironment(ctx context.Context, tools Options, opt LoaderOptions) ([]string, error) {
	cql, err := environment(access.Cassandra, opt.CQL, opt.Names)
	if err != nil {
		return nil, err
	}
	streams, err := environment(access.Stream, opt.Streams, opt.Names)
	if err != nil || len(cql)+len(streams) == 0 {
		return nil, err
	}
	plugin, err := loaderPlugin.plugInto(ctx, tools)
	return slices.Concat(cql, streams, []string{plugin}), err
}

// loaderSettings returns a cassandra.yaml for sstableloader. With any such file, it throttles unless told not to.
func loaderSettings(opt LoaderOptions) string {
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
