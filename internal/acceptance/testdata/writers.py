"""Has pandas, NetworkX, igraph, pyarrow and SciPy write one graph, each with its defaults, into the current folder.

It prints the cases as JSON: the arguments of jgload load, and the facts that the graph must then hold. The facts come
from the values below, never from the files. Where a writer itself changes a value, the case says how.
"""

import datetime
import json
import math
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import igraph
import networkx as nx
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet
import scipy.io
import scipy.sparse

Values = dict[str, Any]  # by property; a gap has no entry


@dataclass(frozen=True)
class Graph:
    """Vertices by their key, and edges by the keys of their ends. The value "label" is the element's label."""

    vertices: dict[str, Values]
    edges: dict[tuple[str, str], Values]

    def changed(self, change: Callable[[str, Any], Any]) -> "Graph":
        """Gives each value to change, with its name. None drops it."""

        def apply(values: Values) -> Values:
            results = {name: change(name, value) for name, value in values.items()}
            return {name: value for name, value in results.items() if value is not None}

        return Graph({key: apply(v) for key, v in self.vertices.items()}, {ends: apply(v) for ends, v in self.edges.items()})

    def without(self, *names: str) -> "Graph":
        return self.changed(lambda name, value: None if name in names else value)

    def only(self, *names: str) -> "Graph":
        return self.changed(lambda name, value: value if name in names else None)

    def edges_alone(self) -> "Graph":
        return replace(self, vertices={key: {} for ends in self.edges for key in ends})

    def numbered(self, key: Callable[[int], str], keep_as: str | None = None) -> "Graph":
        """Names each vertex by its position. The old key may stay, as a property."""
        keys = {old: key(i) for i, old in enumerate(self.vertices)}
        return Graph(
            {keys[old]: values | ({keep_as: old} if keep_as else {}) for old, values in self.vertices.items()},
            {(keys[source], keys[target]): values for (source, target), values in self.edges.items()},
        )

    def vertex_rows(self) -> list[Values]:
        return [{"id": key} | values for key, values in self.vertices.items()]

    def edge_rows(self) -> list[Values]:
        return [{"source": source, "target": target} | values for (source, target), values in self.edges.items()]


def awkward_graph() -> Graph:
    """The first elements have the awkward values, and the first of all has no gap. The rest are drawn."""
    draw = random.Random(15)
    texts = ["Åse 张三 🙂", 'say "hi", twice', "two\nlines", "it's; a|b\tc", "<b> & \\n", "#1", "{'a': 1}"]
    floats = [0.1 + 0.2, 1 / 3, 2.0, math.inf, -math.inf, 1e-300, 1.2345678901234567e300, 123456789.12345679]
    integers = [2**53 + 1, -(2**63), 2**63 - 1, 0, 2**31]
    keys = ["007", "7", "7.5", "张三", "é", "9007199254740993", "-1"] + [f"v{i}" for i in range(33)]

    def pick(awkward: list[Any], i: int, other: Any) -> Any:
        return awkward[i] if i < len(awkward) else other

    def with_gaps(i: int, values: Values) -> Values:
        return {name: value for name, value in values.items() if i < len(floats) or draw.random() < 0.7}

    def instant() -> Any:
        return pd.Timestamp(draw.randrange(-(10**18), 2 * 10**18))

    vertices = {
        key: {
            "label": draw.choice(["person", "port"]),
            "country": draw.choice(["NO", "São Tomé/Príncipe", "a=b: 100%"]),
            "zip": pick(["10115", "007"], i, str(draw.randrange(10**4, 10**5))),
            "phone": f"+4930{draw.randrange(10**4)}",
            "account": str(draw.randrange(10**24, 10**25)),
            "big": pick(integers, i, draw.randrange(-(10**18), 10**18)),
            "active": draw.random() < 0.5,
        }
        | with_gaps(i, {
            "title": pick(texts, i, f"title {i}"),
            "age": draw.randrange(100),
            "score": pick(floats, i, draw.random()),
            "checked": draw.random() < 0.5,
            "born": datetime.date(1950, 1, 1) + datetime.timedelta(draw.randrange(20_000)),
            "seen": instant(),
            "shares": pick([[0.5, 0.0, 0.0, 0.25]], i, draw.choices([0.5, 2.0], k=3)),
            "tags": pick([["b", "a", "b"]], i, draw.choices(["x", "y"], k=2)),
        })
        for i, key in enumerate(keys)
    }
    linked = keys[:-1]  # the last vertex has no edge
    pairs = [("007", "7"), ("7", "007"), ("é", "é")] + [(draw.choice(linked), draw.choice(linked)) for _ in range(100)]
    edges = {
        ends: {
            "label": draw.choice(["knows", "visits"]),
            "weight": pick(floats, i, draw.random()),
            "serial": pick(integers, i, draw.randrange(10**18)),
            "open": draw.random() < 0.5,
        }
        | with_gaps(i, {"note": pick(texts, i, f"note {i}"), "since": draw.randrange(1990, 2030), "at": instant()})
        for i, ends in enumerate(dict.fromkeys(pairs))
    }
    return Graph(vertices, edges)


TIMES = ("born", "seen", "at")
ARRAYS = ("shares", "tags")
INTEGERS_WITH_GAPS = ("age", "since")

# A case has a name, the arguments that load its files, and the graph that they hold.
Case = tuple[str, list[str], Graph]


def pandas_cases(graph: Graph) -> Iterator[Case]:
    nodes, edges = pd.DataFrame(graph.vertex_rows()), pd.DataFrame(graph.edge_rows())
    framed = graph.changed(lambda name, value: float(value) if name in INTEGERS_WITH_GAPS else value)
    in_csv = framed.changed(lambda name, value: str(value) if name in ARRAYS else value)
    # JSON has a time as milliseconds, a float with ten digits, and no infinity.
    in_json = framed.changed(lambda _, value: json.loads(pd.Series([value]).to_json(orient="values"))[0])

    def both(name: str, suffix: str, write: Callable[[Any, str], object], holds: Graph) -> Case:
        paths = [f"{name}-nodes{suffix}", f"{name}-edges{suffix}"]
        write(nodes, paths[0])
        write(edges, paths[1])
        return name, paths, holds

    yield both("pandas-csv", ".csv", lambda frame, path: frame.to_csv(path), in_csv)
    yield both("pandas-csv-no-index", ".csv", lambda frame, path: frame.to_csv(path, index=False), in_csv)
    yield both("pandas-zip", ".csv.zip", lambda frame, path: frame.to_csv(path), in_csv)
    yield both("pandas-json", ".json", lambda frame, path: frame.to_json(path), in_json)
    yield both("pandas-json-records", ".json", lambda frame, path: frame.to_json(path, orient="records"), in_json)
    yield both("pandas-json-lines", ".jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True), in_json)
    yield both("pandas-parquet", ".parquet", lambda frame, path: frame.to_parquet(path), framed)
    yield both("pandas-partitions", "", lambda frame, path: frame.to_parquet(path, partition_cols=partition_of(frame.columns)), framed)


def partition_of(columns: list[str]) -> list[str]:
    return [name for name in ("label", "country") if name in columns]


def pyarrow_cases(graph: Graph) -> Iterator[Case]:
    def table(rows: list[Values]) -> Any:
        def column(name: str) -> Any:
            return pa.array([row.get(name) for row in rows], pa.timestamp("ns") if name in ("seen", "at") else None)

        return pa.table({name: column(name) for name in rows[0]})

    def both(name: str, suffix: str, write: Callable[[Any, str], object], holds: Graph) -> Case:
        paths = [f"{name}-nodes{suffix}", f"{name}-edges{suffix}"]
        write(table(holds.vertex_rows()), paths[0])
        write(table(holds.edge_rows()), paths[1])
        return name, paths, holds

    def dataset(kind: str) -> Callable[[Any, str], object]:
        return lambda rows, path: pa.dataset.write_dataset(
            rows, path, format=kind, partitioning=partition_of(rows.column_names), partitioning_flavor="hive"
        )

    flat = graph.without(*ARRAYS)  # which pyarrow does not write as CSV
    yield both("pyarrow-parquet", ".parquet", pa.parquet.write_table, graph)
    yield both("pyarrow-csv", ".csv", pa.csv.write_csv, flat)
    yield both("pyarrow-dataset", "", dataset("parquet"), graph)
    yield both("pyarrow-dataset-csv", "", dataset("csv"), flat)


def networkx_cases(graph: Graph) -> Iterator[Case]:
    graph = graph.without("label", *TIMES, *ARRAYS)  # NetworkX has no labels, and its writers take only plain values
    network = nx.DiGraph()
    network.add_nodes_from(graph.vertices.items())
    network.add_edges_from((source, target, values) for (source, target), values in graph.edges.items())

    def written(path: str, write: Callable[[Any, str], object], holds: Graph) -> Case:
        write(network, path)
        return path, [path], holds

    def in_gml(name: str, value: Any) -> Any:
        """GML has no booleans, and NetworkX quotes an integer beyond 32 bits."""
        return int(value) if isinstance(value, bool) else value

    captioned = replace(graph, vertices={key: values | {"caption": key} for key, values in graph.vertices.items()})
    framed = graph.edges_alone().changed(lambda name, value: float(value) if name in INTEGERS_WITH_GAPS else value)
    yield written("networkx.edgelist", nx.write_edgelist, graph.edges_alone())
    yield written("networkx-weighted.edgelist", nx.write_weighted_edgelist, graph.edges_alone().only("weight"))
    yield written("networkx.adjlist", nx.write_adjlist, graph.only())
    yield written("networkx.graphml", nx.write_graphml, graph)
    yield written("networkx.gexf", nx.write_gexf, captioned)
    yield written("networkx.gml", nx.write_gml, graph.changed(in_gml).numbered(str, keep_as="caption"))
    yield written("networkx-pandas.csv", lambda network, path: nx.to_pandas_edgelist(network).to_csv(path), framed)


def igraph_cases(graph: Graph) -> Iterator[Case]:
    # igraph writes a gap in a text as "None", and holds each number as a double, of which it writes 15 digits.
    graph = graph.without("label", "title", "note", "checked", *TIMES, *ARRAYS)
    network = igraph.Graph.DictList(
        [{"name": key} | values for key, values in graph.vertices.items()], graph.edge_rows(), directed=True
    )
    del network.es["source"], network.es["target"]
    rounded = graph.changed(lambda _, value: float(f"{value:.15g}") if type(value) in (int, float) else value)

    def written(path: str, write: Callable[[str], object], holds: Graph) -> Case:
        write(path)
        return path, [path], holds

    def in_gml(name: str, value: Any) -> Any:
        """GML has no booleans, and a whole number is written as an integer."""
        return int(value) if isinstance(value, bool) or name in INTEGERS_WITH_GAPS else value

    yield written("igraph.graphml", network.write_graphml, rounded.numbered(lambda i: f"n{i}", keep_as="name"))
    yield written("igraph.gml", network.write_gml, rounded.changed(in_gml).numbered(str, keep_as="name"))
    yield written("igraph.edgelist", network.write_edgelist, graph.numbered(str).edges_alone().only())
    network.vs["name"] = [f"0{i}" for i in range(network.vcount())]  # NCOL takes only ASCII
    yield written("igraph.ncol", network.write_ncol, rounded.numbered(lambda i: f"0{i}").edges_alone().only("weight"))


def scipy_cases(graph: Graph) -> Iterator[Case]:
    graph = graph.only("weight").numbered(lambda i: str(i + 1))
    rows, columns = zip(*((int(source) - 1, int(target) - 1) for source, target in graph.edges))
    weights = [values["weight"] for values in graph.edges.values()]
    scipy.io.mmwrite("scipy.mtx", scipy.sparse.coo_array((weights, (rows, columns)), shape=(len(graph.vertices),) * 2))
    yield "scipy.mtx", ["scipy.mtx"], graph


def typed(value: Any) -> tuple[str, str]:
    """Returns the Java class that a value must have, and its text."""
    match value:
        case bool():
            return "Boolean", str(value).lower()
        case int():
            return "Long", str(value)
        case float():
            return "Double", repr(value)
        case datetime.datetime():
            return "Instant", value.isoformat() + "Z"
        case datetime.date():
            return "Date", value.isoformat() + "T00:00:00Z"
    return "String", value


def facts(graph: Graph) -> Iterator[dict[str, str]]:
    """Yields each element's label, and each of its values."""
    elements = [(key, "vertex", values) for key, values in graph.vertices.items()]
    elements += [(f"{source} -> {target}", "link", values) for (source, target), values in graph.edges.items()]
    for element, default_label, values in elements:
        for name, value in ({"label": default_label} | values).items():
            for i, item in enumerate(value if isinstance(value, list) else [value]):
                java_class, text = typed(item)
                yield {"element": element, "property": f"{name}[{i}]", "class": java_class, "text": text}


def main() -> None:
    warnings.simplefilter("ignore")  # the writers' own, about what they change
    graph = awkward_graph()
    writers = [pandas_cases, pyarrow_cases, networkx_cases, igraph_cases, scipy_cases]
    cases = [{"name": name, "args": args, "facts": list(facts(holds))} for write in writers for name, args, holds in write(graph)]
    json.dump(cases, sys.stdout)


if __name__ == "__main__":
    main()
