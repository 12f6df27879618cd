"""Ladybug's side of the benchmark.

load FOLDER INPUT   copies the Parquet files of writeForLadybug into a new database
read FOLDER KEY...  prints the graph's counts and those vertices as JSON, for peers.go to compare
"""

import json
import sys
from pathlib import Path
from typing import Any

import ladybug

# In the order of the file's columns, after the key and the label.
PROPERTIES = {
    "orderNo": "STRING",
    "status": "STRING",
    "appTime": "STRING",
    "status2": "STRING",
    "Identification": "STRING",
    "bankCardNum": "STRING",
    "historyOverdueTime": "INT32",
    "currentOverdueTime": "INT32",
    "vlabel": "INT32",
    "phoneNum": "INT64",
}
EDGE_LABELS = ("terminal", "bankcard", "recommend")


def load(path: Path, files: Path) -> None:
    with ladybug.Database(path, auto_checkpoint=False, enable_checksums=False) as database, ladybug.Connection(database) as graph:
        columns = ", ".join(f"{name} {kind}" for name, kind in PROPERTIES.items())
        graph.execute(f"CREATE NODE TABLE Vertex(id INT32 PRIMARY KEY, kind STRING, {columns})")
        graph.execute(f"COPY Vertex FROM {quoted(files / 'vertices.parquet')}")
        for label in EDGE_LABELS:
            graph.execute(f"CREATE REL TABLE {label}(FROM Vertex TO Vertex)")
            graph.execute(f"COPY {label} FROM {quoted(files / f'edges-{label}.parquet')}")
        graph.execute("CHECKPOINT")


def quoted(path: Path) -> str:
    return "'" + str(path).replace("\\", "\\\\").replace("'", "\\'") + "'"


def read(path: Path, keys: list[int]) -> dict[str, object]:
    with ladybug.Database(path, read_only=True) as database, ladybug.Connection(database) as graph:
        return {
            "vertices": rows(graph, "MATCH (v:Vertex) RETURN count(v.id)")[0][0],
            "edges": rows(graph, "MATCH (:Vertex)-[]->(v:Vertex) RETURN count(v.id)")[0][0],
            "sample": [read_vertex(graph, key) for key in keys],
        }


def read_vertex(graph: Any, key: int) -> dict[str, object]:
    vertex = rows(graph, f"MATCH (v:Vertex {{id: {key}}}) RETURN v")[0][0]
    out = rows(graph, f"MATCH (:Vertex {{id: {key}}})-[e]->(v:Vertex) RETURN v.id, label(e)")
    arriving = []
    for target in {target for target, _ in out}:
        # The source is not in the query, so that Ladybug must start from the target's own list.
        sources = rows(graph, f"MATCH (:Vertex {{id: {target}}})<-[e]-(v:Vertex) RETURN v.id, label(e)")
        arriving += [f"{target}:{label}" for source, label in sources if source == key]
    return {
        "label": vertex["kind"],
        "values": [f"bulkLoader.vertex.id={vertex['id']}"] + [f"{name}={vertex[name]}" for name in PROPERTIES],
        "out": [f"{target}:{label}" for target, label in out],
        "in": arriving,
    }


def rows(graph: Any, query: str) -> list[list[Any]]:
    return list(graph.execute(query).get_all())


def main(action: str, folder: str, *rest: str) -> None:
    path = Path(folder) / "graph"
    if action == "load":
        load(path, Path(rest[0]))
    else:
        print(json.dumps(read(path, [int(key) for key in rest])))


main(*sys.argv[1:])
