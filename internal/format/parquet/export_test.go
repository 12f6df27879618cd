package parquet

var PageAbove = pageAbove
