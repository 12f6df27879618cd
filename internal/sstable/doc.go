// Package sstable writes Cassandra's "nb" big-format SSTables for tables of the shape
//
//	(key blob, column1 blob, value blob, PRIMARY KEY (key, column1))
//
// under the Murmur3 partitioner. It knows nothing of graphs. A file set holds either cells, which
// have one timestamp and do not expire, or deletions of rows and of ranges of rows.
//
// A Writer belongs to one goroutine; any number may run at once. Each holds about 3.5 MiB, plus
// 1.5 bytes per partition for the filter and the summary, plus the row index of the open partition
// (two columns for each 64 KiB of rows).
//
// # Format
//
// Integers are big-endian unless marked LE. A vint is Cassandra's: the leading 1 bits count the
// bytes that follow. LIVE is 7fffffff 8000000000000000, the deletion time of something not deleted.
//
//	Data.db      chunks: LE u32 plain length | LZ4 block | u32 CRC32 of both. Decompressed:
//	  partition  u16 length | key | LIVE | rows | 01
//	  row        24 | clustering | vint size of the rest | vint size of the previous row | 00 | cell
//	  clustering 00 | vint length | column, or 01 if it is empty
//	  cell       08 | vint length | value, or 0c if it is empty
//	  deletion   10 | clustering | vint size of the rest | vint size of the previous row | times | 01
//	  bound      02 | kind | u16 count of columns | clustering, if there is one | the two sizes | times
//	  times      vint timestamp, since the header's | 00
//	Index.db     per partition: u16 length | key | vint plain offset | vint size of row index | row index
//	  row index  vint size of the partition's head | LIVE | vint count | blocks | u32 offset of each
//	  block      04 | first clustering | 04 | last clustering | vint offset | zigzag vint (width - 65536) | 00
//	             with a bound's kind, count and clustering in place of a row's, and 01 | deletion time if a range stays open
//
// The other components are described where they are built.
package sstable
