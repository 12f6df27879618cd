"""Opens the exports of one graph with NetworkX, pandas and pyarrow, and says what each of them finds.

The current folder has the exports in graphml, csv and parquet, and JanusGraph's own account of the graph in graph.json.
For each reader, the script prints as JSON the elements that it should find and those that it found, each as a line.
"""

import json
import math
import struct
import sys
import uuid
from collections.abc import Callable, Iterable
from typing import Any

import networkx as nx
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

Row = dict[str, Any]  # by column; a gap has no entry

with open("graph.json", encoding="utf-8") as account:
    GRAPH = json.load(account)
TYPES: dict[str, str] = GRAPH["types"]
LISTS: list[str] = GRAPH["lists"]

ARROW_TYPES = {
    "Boolean": "bool",
    "Byte": "int8",
    "Short": "int16",
    "Integer": "int32",
    "Long": "int64",
    "Float": "float",
    "Double": "double",
    "Date": "timestamp[ms, tz=UTC]",
    "Instant": "timestamp[ns, tz=UTC]",
    "UUID": "extension<arrow.uuid>",
}
GRAPHML_TYPES = {"Boolean": bool, "Byte": int, "Short": int, "Integer": int, "Long": int, "Float": float, "Double": float}


def spell(name: str, x: Any) -> str:
    """Evens out how Java and the readers give the same value."""
    kind = TYPES.get(name)
    if kind == "Float":
        return repr(struct.unpack("f", struct.pack("f", float(x)))[0])
    if kind == "Double":
        return repr(float(x))
    if kind == "Boolean":
        return str(x).lower()
    if kind in ("Date", "Instant"):
        return str(pd.Timestamp(x).isoformat())
    if kind == "UUID" and isinstance(x, bytes):
        return str(uuid.UUID(bytes=x))
    return ascii(str(x)) if kind != "UUID" else str(x)


def line(row: Row) -> str:
    is_vertex = "id" in row
    cells = [f"{name}={[spell(name, v) for v in (x if is_vertex and name in LISTS else [x])]}" for name, x in row.items()]
    return " ".join(sorted(cells))


def with_lists(row: Row) -> Row:
    return {name: json.loads(x) if "id" in row and name in LISTS else x for name, x in row.items()}


def without(is_gap: Callable[[Any], bool], rows: Iterable[Row]) -> list[Row]:
    return [{name: x for name, x in row.items() if not is_gap(x)} for row in rows]


def by_networkx() -> list[Row]:
    graph = nx.read_graphml("graphml/graph.graphml")
    assert isinstance(graph, nx.MultiDiGraph), type(graph)
    rows = [{"id": key, "label": data.pop("labelV"), **data} for key, data in graph.nodes(data=True)]
    rows += [{"source": a, "target": b, "label": data.pop("labelE"), **data} for a, b, data in graph.edges(data=True)]
    for row in rows:
        for name, x in row.items():
            assert type(x) is (str if name in LISTS else GRAPHML_TYPES.get(TYPES.get(name, ""), str)), (name, x)
    return [with_lists(row) for row in rows]


def by_pandas_from_csv() -> list[Row]:
    rows: list[Row] = []
    for name in ("vertices", "edges"):
        as_text = pd.read_csv(f"csv/{name}.csv", dtype=str, keep_default_na=False)
        assert pd.read_csv(f"csv/{name}.csv").shape == as_text.shape
        rows += as_text.to_dict("records")
    return [with_lists(row) for row in without(lambda x: bool(x == ""), rows)]


def by_pyarrow_from_csv() -> list[Row]:
    options = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys([*TYPES, "id", "source", "target"], pa.string()),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    lines = pyarrow.csv.ParseOptions(newlines_in_values=True)
    tables = [pyarrow.csv.read_csv(f"csv/{name}.csv", parse_options=lines, convert_options=options) for name in ("vertices", "edges")]
    return [with_lists(row) for table in tables for row in without(lambda x: x is None, table.to_pylist())]


def by_pyarrow_from_parquet() -> list[Row]:
    rows: list[Row] = []
    for name, own in (("vertices", ["id", "label"]), ("edges", ["source", "target", "label"])):
        table = pyarrow.parquet.read_table(f"parquet/{name}.parquet")
        table.validate(full=True)
        assert table.column_names[: len(own)] == own, table.column_names
        for field in table.schema:
            kind = field.type.value_type if name == "vertices" and field.name in LISTS else field.type
            assert str(kind) == ARROW_TYPES.get(TYPES.get(field.name, ""), "string"), field
        rows += table.to_pylist()
    return without(lambda x: x is None, rows)


def by_pandas_from_parquet() -> list[Row]:
    rows: list[Row] = []
    for name in ("vertices", "edges"):
        typed = pd.read_parquet(f"parquet/{name}.parquet", dtype_backend="pyarrow")
        assert pd.read_parquet(f"parquet/{name}.parquet").shape == typed.shape
        rows += typed.to_dict("records")
    return without(lambda x: x is None or x is pd.NA or isinstance(x, float) and math.isnan(x), rows)


def main() -> None:
    wanted = GRAPH["elements"]
    cases = [
        ("NetworkX", by_networkx(), wanted),
        ("pandas, CSV", by_pandas_from_csv(), without(lambda x: bool(x == ""), wanted)),  # it cannot tell "" from a gap
        ("pyarrow, CSV", by_pyarrow_from_csv(), wanted),
        ("pandas, Parquet", by_pandas_from_parquet(), [without_nan(row) for row in wanted]),  # nor NaN
        ("pyarrow, Parquet", by_pyarrow_from_parquet(), wanted),
    ]
    json.dump([{"name": name, "got": list(map(line, got)), "want": list(map(line, want))} for name, got, want in cases], sys.stdout)


def without_nan(row: Row) -> Row:
    return {name: x for name, x in row.items() if not (x == "NaN" and TYPES.get(name) in ("Float", "Double"))}


main()
