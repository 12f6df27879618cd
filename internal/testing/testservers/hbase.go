package testservers

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"jgload/internal/local"
)

const hbasePOM = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>jgload</groupId><artifactId>hbase-runtime</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.apache.hbase</groupId><artifactId>hbase-server</artifactId><version>2.6.0-hadoop3</version></dependency>
  </dependencies>
</project>`

// hbaseFlags let HBase run on Java 17.
func hbaseFlags() (flags []string) {
	const opened = "java.lang java.lang.reflect java.io java.nio java.util java.util.concurrent sun.nio.ch jdk.internal.misc jdk.internal.ref"
	for name := range strings.FieldsSeq(opened) {
		flags = append(flags, "--add-opens=java.base/"+name+"=ALL-UNNAMED")
	}
	return flags
}

// HBase is ZooKeeper, a master and a region server in one JVM.
type HBase struct{ zooKeeperPort int }

// StartHBase returns when the server is ready.
func StartHBase(t testing.TB) *HBase {
	t.Helper()
	h, conf := &HBase{FreePort(t)}, t.TempDir()
	site := "<configuration>"
	for name, value := range map[string]any{
		"tmp.dir": conf, "unsafe.stream.capability.enforce": false,
		"zookeeper.property.clientPort": h.zooKeeperPort, "zookeeper.property.clientPortAddress": "127.0.0.1",
		"master.hostname": "localhost", "master.ipc.address": "127.0.0.1", "master.port": 0, "master.info.port": -1,
		"unsafe.regionserver.hostname": "localhost", "regionserver.ipc.address": "127.0.0.1",
		"regionserver.port": 0, "regionserver.info.port": -1,
	} {
		site += fmt.Sprintf("<property><name>hbase.%s</name><value>%v</value></property>", name, value)
	}
	writeFiles(t, conf, map[string]string{
		"hbase-site.xml": site + "</configuration>",
		"log4j.properties": "log4j.rootLogger=INFO,out\nlog4j.appender.out=org.apache.log4j.ConsoleAppender\n" +
			"log4j.appender.out.layout=org.apache.log4j.SimpleLayout",
	})
	classPath := conf + ":" + filepath.Join(fetchJars(t, "hbase", "", []byte(hbasePOM)), "*")
	launch := local.NewLaunch(append(hbaseFlags(), "-cp", classPath), []string{"org.apache.hadoop.hbase.master.HMaster", "start"},
		"Master has completed initialization")
	newProcess(t, conf, defaultJava(t), launch, "-Xmx1g").Start()
	return h
}

func (h *HBase) graphSettings() []string {
	return []string{"storage.backend=hbase", "storage.hostname=127.0.0.1", "storage.port=" + strconv.Itoa(h.zooKeeperPort)}
}

func hbaseJanusGraphJars(t testing.TB) string {
	return fetchJars(t, "janusgraph-hbase", "", bytes.Replace(local.JanusGraphPOM(), []byte("janusgraph-cql"), []byte("janusgraph-hbase"), 1))
}
