package local

import (
	"context"
	"path/filepath"

	"jgload/internal/local/java"
)

// CassandraTool returns what goes before the main class of a Cassandra tool, such as
// org.apache.cassandra.tools.NodeTool: a java and its arguments. It fetches the jars if they are missing.
//
// The tools refuse to start without a cassandra.yaml, so they get one of their own, with stock ports
// and a storage folder apart from the local server's.
func CassandraTool(ctx context.Context, home string) (javaPath string, jvmArgs []string, err error) {
	home, err = filepath.Abs(home)
	if err != nil {
		return "", nil, err
	}
	javaPath, err = java.Find(ctx)
	if err != nil {
		return "", nil, err
	}
	jars, err := fetchJars(ctx, home, cassandra, func(string) {})
	if err != nil {
		return "", nil, err
	}
	conf := filepath.Join(home, "conf", "tools")
	jvmArgs, err = cassandraArgs(jars, conf, filepath.Join(conf, "data"), DefaultPorts)
	if err != nil {
		return "", nil, err
	}
	return javaPath, append(jvmArgs, "-DLOG_LEVEL=WARN"), nil
}
