# Little more than what Cassandra has no default for. Every limit on requests (batch size, timeouts) stays stock.
# Data folders come from -Dcassandra.storagedir.
cluster_name: jgload-local
num_tokens: 16
auto_snapshot: false # else every dropped keyspace stays on disk
# Scans fetch SSTables, which a stock node hands over at 24 MiB/s. 0 is no limit.
stream_throughput_outbound: 0MiB/s
entire_sstable_stream_throughput_outbound: 0MiB/s
inter_dc_stream_throughput_outbound: 0MiB/s
entire_sstable_inter_dc_stream_throughput_outbound: 0MiB/s
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
endpoint_snitch: SimpleSnitch
commitlog_sync: periodic
commitlog_sync_period: 10000ms
listen_address: 127.0.0.1
rpc_address: 127.0.0.1
storage_port: {{.Storage}}
native_transport_port: {{.CQL}}
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
    parameters:
      - seeds: "127.0.0.1:{{.Storage}}"
