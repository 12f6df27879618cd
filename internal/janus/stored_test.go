package janus_test

import (
	"math"

	"jgload/internal/janus"
)

// This file holds a schema, and cells that JanusGraph 1.1.0 stored for it, as "table key column value".

func storedSchema() *janus.Catalog {
	return &janus.Catalog{
		Keys: []*janus.RelationType{
			{ID: 1029, Name: "str", TypeName: "String", Cardinality: "SINGLE"},
			{ID: 2053, Name: "chr", TypeName: "Character", Cardinality: "SINGLE"},
			{ID: 3077, Name: "bool", TypeName: "Boolean", Cardinality: "SINGLE"},
			{ID: 4101, Name: "i8", TypeName: "Byte", Cardinality: "SINGLE"},
			{ID: 5125, Name: "i16", TypeName: "Short", Cardinality: "SINGLE"},
			{ID: 6149, Name: "i32", TypeName: "Integer", Cardinality: "SINGLE"},
			{ID: 7173, Name: "i64", TypeName: "Long", Cardinality: "SINGLE"},
			{ID: 8197, Name: "f32", TypeName: "Float", Cardinality: "SINGLE"},
			{ID: 9221, Name: "f64", TypeName: "Double", Cardinality: "SINGLE"},
			{ID: 10245, Name: "date", TypeName: "Date", Cardinality: "SINGLE"},
			{ID: 11269, Name: "inst", TypeName: "Instant", Cardinality: "SINGLE"},
			{ID: 12293, Name: "uuid", TypeName: "UUID", Cardinality: "SINGLE"},
			{ID: 13317, Name: "geo", TypeName: "Geoshape", Cardinality: "SINGLE"},
			{ID: 15365, Name: "name", TypeName: "String", Cardinality: "SINGLE"},
			{ID: 16389, Name: "email", TypeName: "String", Cardinality: "SINGLE"},
			{ID: 17413, Name: "age", TypeName: "Integer", Cardinality: "SINGLE"},
			{ID: 18437, Name: "city", TypeName: "String", Cardinality: "SINGLE"},
			{ID: 19461, Name: "code", TypeName: "String", Cardinality: "SINGLE"},
			{ID: 20485, Name: "note", TypeName: "String", Cardinality: "SINGLE"},
			{ID: 21509, Name: "weight", TypeName: "Double", Cardinality: "SINGLE"},
			{ID: 22533, Name: "since", TypeName: "Integer", Cardinality: "SINGLE"},
			{ID: 23557, Name: "ref", TypeName: "String", Cardinality: "SINGLE"},
			{ID: 25605, Name: "off", TypeName: "String", Cardinality: "SINGLE"},
			{ID: 26629, Name: "sku", TypeName: "String", Cardinality: "SINGLE"},
			{ID: 27653, Name: "tags", TypeName: "String", Cardinality: "SET"},
			{ID: 28677, Name: "scores", TypeName: "Integer", Cardinality: "LIST", Copies: []*janus.RelationType{
				{ID: 51205, Name: "bySince", SortOrder: "ASC", SortKeyIDs: []uint64{22533}},
			}},
			{ID: 29701, Name: "aliases", TypeName: "String", Cardinality: "LIST"},
			{ID: 71685, Name: "k1", TypeName: "Integer", Cardinality: "SINGLE"},
		},
		EdgeLabels: []*janus.RelationType{
			{ID: 35861, Name: "multi", Multiplicity: "MULTI", Direction: "BOTH"},
			{ID: 36885, Name: "simple", Multiplicity: "SIMPLE", Direction: "BOTH"},
			{ID: 37909, Name: "one2many", Multiplicity: "ONE2MANY", Direction: "BOTH"},
			{ID: 38933, Name: "many2one", Multiplicity: "MANY2ONE", Direction: "BOTH"},
			{ID: 39957, Name: "one2one", Multiplicity: "ONE2ONE", Direction: "BOTH"},
			{ID: 40981, Name: "signed", Multiplicity: "MULTI", Direction: "BOTH", SignatureIDs: []uint64{21509, 20485}},
			{ID: 42005, Name: "sorted", Multiplicity: "MULTI", Direction: "BOTH", SortOrder: "ASC", SortKeyIDs: []uint64{22533, 20485}},
			{ID: 43029, Name: "uni", Multiplicity: "MULTI", Direction: "OUT"},
			{ID: 44053, Name: "rated", Multiplicity: "SIMPLE", Direction: "BOTH", Copies: []*janus.RelationType{
				{ID: 45077, Name: "byWeightDesc", Multiplicity: "MULTI", Direction: "BOTH", SortOrder: "DESC", SortKeyIDs: []uint64{21509}},
			}},
			{ID: 46101, Name: "typed", Multiplicity: "MULTI", Direction: "BOTH", Copies: []*janus.RelationType{
				{ID: 47125, Name: "byAll", Multiplicity: "MULTI", Direction: "OUT", SortOrder: "ASC", SortKeyIDs: []uint64{1029, 2053, 3077, 4101, 5125, 6149, 7173, 8197, 9221, 10245, 12293}},
			}},
		},
		VertexLabels: []*janus.VertexLabel{{ID: 15373, Name: "person"}, {ID: 15885, Name: "item"}},
		Indexes: []*janus.Index{
			{ID: 13065, Name: "byName", On: "VERTEX", FieldIDs: []uint64{15365}, Card: "SET", Status: "ENABLED"},
			{ID: 13321, Name: "byEmail", On: "VERTEX", FieldIDs: []uint64{16389}, Card: "SINGLE", Status: "ENABLED"},
			{ID: 13577, Name: "byAgeCity", On: "VERTEX", FieldIDs: []uint64{17413, 18437}, Card: "SET", Status: "ENABLED"},
			{ID: 13833, Name: "byCityAge", On: "VERTEX", FieldIDs: []uint64{18437, 17413}, Card: "SET", Status: "ENABLED"},
			{ID: 14089, Name: "itemByCode", On: "VERTEX", FieldIDs: []uint64{19461}, Card: "SET", Status: "ENABLED", Only: "item"},
			{ID: 14345, Name: "byTag", On: "VERTEX", FieldIDs: []uint64{27653}, Card: "LIST", Status: "ENABLED"},
			{ID: 14601, Name: "byScoreName", On: "VERTEX", FieldIDs: []uint64{28677, 15365}, Card: "LIST", Status: "ENABLED"},
			{ID: 14857, Name: "byAlias", On: "VERTEX", FieldIDs: []uint64{29701}, Card: "SINGLE", Status: "ENABLED"},
			{ID: 15113, Name: "bySku", On: "VERTEX", FieldIDs: []uint64{26629}, Card: "SET", Status: "ENABLED", Inline: []string{"name", "age", "tags"}},
			{ID: 15625, Name: "byF64", On: "VERTEX", FieldIDs: []uint64{9221}, Card: "SET", Status: "ENABLED"},
			{ID: 16393, Name: "edgeByRef", On: "EDGE", FieldIDs: []uint64{23557}, Card: "SET", Status: "ENABLED"},
			{ID: 16905, Name: "offDisabled", On: "VERTEX", FieldIDs: []uint64{25605}, Card: "SET", Status: "DISABLED"},
			{ID: 17161, Name: "offDiscarded", On: "VERTEX", FieldIDs: []uint64{25605}, Card: "SET", Status: "DISCARDED"},
			{ID: 17417, Name: "offLate", On: "VERTEX", FieldIDs: []uint64{25605}, Card: "SET", Status: "INSTALLED"},
		},
	}
}

var storedProperties = []struct {
	name          string
	property      property
	column, value string
}{
	{"SINGLE String", property{"str", 1029, text("hello")}, "50a0", "a068656c6cef0885"},
	{"SINGLE Character", property{"chr", 1541, janus.Value{Int: 'é'}}, "50c0", "0000e90c85"},
	{"SINGLE Boolean", property{"bool", 2053, janus.Value{Int: 1}}, "50e0", "00011085"},
	{"SINGLE Byte", property{"i8", 2565, janus.Value{Int: -2}}, "5180", "007e1485"},
	{"SINGLE Short", property{"i16", 3077, janus.Value{Int: 300}}, "51a0", "00812c1885"},
	{"SINGLE Integer", property{"i32", 3589, janus.Value{Int: -300}}, "51c0", "0004d91c85"},
	{"SINGLE Long", property{"i64", 4101, janus.Value{Int: -2}}, "51e0", "007ffffffffffffffe2085"},
	{"SINGLE Float", property{"f32", 4613, janus.Value{Float: 1.5}}, "5280", "003fc000002485"},
	{"SINGLE Double", property{"f64", 5125, janus.Value{Float: -2.25}}, "52a0", "00c0020000000000002885"},
	{"SINGLE Date", property{"date", 5637, janus.Value{Int: 1700000000123}}, "52c0", "008000018bcfe5687b2c85"},
	{"SINGLE Instant", property{"inst", 6149, janus.Value{Int: 1700000000, Nanos: 123456789}}, "52e0", "00800000006553f100755e34aa3085"},
	{"SINGLE UUID", property{"uuid", 6661, janus.Value{Bytes: unhex("123e4567e89b12d3a456426614174000")}}, "5380", "00123e4567e89b12d3a4564266141740003485"},
	{"SINGLE Geoshape", property{"geo", 7173, janus.Value{Float: 59.91, Lon: 10.75}}, "53a0", "009201014025800000000000404df47ae147ae143885"},
	{"empty String", property{"str", 1025, text("")}, "50a0", "900881"},
	{"non-ASCII String with a surrogate pair", property{"str", 1054, text("é€😀")}, "50a0", "c8c3a9e282aceda0bdedb880089e"},
	{"String holding NUL", property{"str", 2061, text("a\u0000b")}, "50a0", "b8610062108d"},
	{"smallest Integer", property{"i32", 2049, janus.Value{Int: -2147483648}}, "51c0", "0010000000811081"},
	{"three-byte column head", property{"k1", 11269, janus.Value{Int: 1}}, "5011c0", "00825885"},
	{"SET property", property{"tags", 4626, text("yy")}, "56e0a079f9", "2492"},
	{"LIST property", property{"aliases", 6162, text("annie")}, "57a0803012", "a0616e6e69e5"},
}

var storedEdges = []struct {
	name, label       string
	relation, out, in uint64
	properties        []property
	cells             []string
}{
	{"MULTI edge", "multi", 8722, 4240, 4232, nil, []string{
		"edgestore 9000000000000080 78e0802108804412 ",
		"edgestore 8800000000000080 78e1802110804412 ",
	}},
	{"SIMPLE edge", "simple", 9234, 4240, 4232, nil, []string{
		"edgestore 9000000000000080 7980802108 4892",
		"edgestore 8800000000000080 7981802110 4892",
	}},
	{"ONE2MANY edge", "one2many", 9746, 4240, 4232, nil, []string{
		"edgestore 9000000000000080 79a0802108 4c92",
		"edgestore 8800000000000080 79a1 21904c92",
	}},
	{"MANY2ONE edge", "many2one", 10258, 4240, 4232, nil, []string{
		"edgestore 9000000000000080 79c0 21885092",
		"edgestore 8800000000000080 79c1802110 5092",
	}},
	{"ONE2ONE edge", "one2one", 10770, 4240, 4232, nil, []string{
		"edgestore 9000000000000080 79e0 21885492",
		"edgestore 8800000000000080 79e1 21905492",
	}},
	{"MULTI self-loop", "multi", 3597, 4200, 4200, nil, []string{
		"edgestore 6800000000000080 78e0802068801c0d ",
		"edgestore 6800000000000080 78e1802068801c0d ",
	}},
	{"ONE2ONE self-loop", "one2one", 4621, 4200, 4200, nil, []string{
		"edgestore 6800000000000080 79e0 20e8248d",
		"edgestore 6800000000000080 79e1 20e8248d",
	}},
	{"signature, String absent", "signed", 12818, 4240, 4232, []property{
		{"weight", 0, janus.Value{Float: 0.5}},
		{"since", 0, janus.Value{Int: 3}},
	}, []string{
		"edgestore 9000000000000080 7a80802108806412 003fe0000000000000800b800086",
		"edgestore 8800000000000080 7a81802110806412 003fe0000000000000800b800086",
	}},
	{"signature, Double absent", "signed", 13330, 4240, 4232, []property{{"note", 0, text("n")}}, []string{
		"edgestore 9000000000000080 7a80802108806812 ffa0ee",
		"edgestore 8800000000000080 7a81802110806812 ffa0ee",
	}},
	{"sort key", "sorted", 13842, 4240, 4232, []property{
		{"since", 0, janus.Value{Int: 2020}},
		{"weight", 0, janus.Value{Float: 1.0}},
		{"note", 0, text("hé")},
	}, []string{
		"edgestore 9000000000000080 7aa000800007e400006800e90000802108806c12 0ac0003ff0000000000000",
		"edgestore 8800000000000080 7aa100800007e400006800e90000802110806c12 0ac0003ff0000000000000",
	}},
	{"sort key, both absent", "sorted", 14354, 4240, 4232, nil, []string{
		"edgestore 9000000000000080 7aa0ffff802108807012 ",
		"edgestore 8800000000000080 7aa1ffff802110807012 ",
	}},
	{"unidirected edge with edge index", "uni", 15890, 4240, 4200, []property{{"ref", 0, text("r2")}}, []string{
		"edgestore 9000000000000080 7ac0802068807c12 0bc0a072b2",
		"graphindex 010089a072b2 007c92 7c92219002509520e8",
	}},
	{"descending vertex-centric index on a SIMPLE label", "rated", 14866, 4240, 4232, []property{
		{"weight", 0, janus.Value{Float: 4.5}},
		{"note", 0, text("ok")},
	}, []string{
		"edgestore 9000000000000080 7ae0802108 74920a80a06feb0ac0004012000000000000",
		"edgestore 8800000000000080 7ae1802110 74920a80a06feb0ac0004012000000000000",
		"edgestore 9000000000000080 bb80ff3fedffffffffffff802108807412 0a80a06feb",
		"edgestore 8800000000000080 bb81ff3fedffffffffffff802110807412 0a80a06feb",
	}},
	{"descending vertex-centric index, key absent", "rated", 15378, 4240, 4200, nil, []string{
		"edgestore 9000000000000080 7ae0802068 7892",
		"edgestore 6800000000000080 7ae1802110 7892",
		"edgestore 9000000000000080 bb8000802068807812 ",
		"edgestore 6800000000000080 bb8100802110807812 ",
	}},
	{"every byte-ordered type, OUT-only index", "typed", 16914, 4240, 4232, []property{
		{"i64", 0, janus.Value{Int: -2}},
		{"i8", 0, janus.Value{Int: -2}},
		{"i16", 0, janus.Value{Int: 300}},
		{"uuid", 0, janus.Value{Bytes: unhex("123e4567e89b12d3a456426614174000")}},
		{"bool", 0, janus.Value{Int: 1}},
		{"date", 0, janus.Value{Int: 1700000000123}},
		{"str", 0, text("a😀")},
		{"chr", 0, janus.Value{Int: 'é'}},
		{"f32", 0, janus.Value{Float: -1.5}},
		{"f64", 0, janus.Value{Float: -2.25}},
		{"i32", 0, janus.Value{Int: -300}},
	}, []string{
		"edgestore 9000000000000080 7ba0802108810412 c0b861eda0bdedb88001800000e901c000010280007e02c000812c03800004d903c0007ffffffffffffffe048000bfc0000004c000c0020000000000000580008000018bcfe5687b068000123e4567e89b12d3a456426614174000",
		"edgestore 8800000000000080 7ba1802110810412 c0b861eda0bdedb88001800000e901c000010280007e02c000812c03800004d903c0007ffffffffffffffe048000bfc0000004c000c0020000000000000580008000018bcfe5687b068000123e4567e89b12d3a456426614174000",
		"edgestore 9000000000000080 bbc0000061d83dde0000000000e90001007e00812c007ffffed4007ffffffffffffffe00403fffff003ffdffffffffffff008000018bcfe5687b00123e4567e89b12d3a456426614174000802108810412 ",
	}},
}

var storedEntries = []struct {
	name       string
	vertex     uint64
	indexes    []string
	properties []property
	cells      []string
}{
	{"non-unique index", 4240, []string{"byName"}, []property{{"name", 1554, text("ann")}}, []string{
		"graphindex 6689a0616eee 002190 2190",
	}},
	{"unique index", 4240, []string{"byEmail"}, []property{{"email", 2066, text("ann@example.org")}}, []string{
		"graphindex 6889a0616e6e406578616d706c652e6f72e7 00 2190",
	}},
	{"two-key indexes, both field orders", 4240, []string{"byAgeCity", "byCityAge"}, []property{
		{"age", 2578, janus.Value{Int: 30}},
		{"city", 3090, text("Oslo")},
	}, []string{
		"graphindex 6a89bca04f736cef 002190 2190",
		"graphindex 6c89a04f736cefbc 002190 2190",
	}},
	{"indexOnly", 4232, []string{"itemByCode"}, []property{{"code", 1553, text("I1")}}, []string{
		"graphindex 6e89a049b1 002188 2188",
	}},
	{"index on a SET key", 4240, []string{"byTag"}, []property{
		{"tags", 4626, text("yy")},
		{"tags", 4114, text("x")},
	}, []string{
		"graphindex 7089a079f9 0021902492 2190",
		"graphindex 7089a0f8 0021902092 2190",
	}},
	{"index on a LIST key and a SINGLE key", 4240, []string{"byScoreName"}, []property{
		{"scores", 5138, janus.Value{Int: 7}},
		{"name", 1554, text("ann")},
		{"scores", 5650, janus.Value{Int: 7}},
		{"scores", 8210, janus.Value{Int: 9}},
	}, []string{
		"graphindex 72898ea0616eee 00219028920c92 2190",
		"graphindex 72898ea0616eee 0021902c920c92 2190",
		"graphindex 728992a0616eee 00219040920c92 2190",
	}},
	{"unique index on a LIST key", 4240, []string{"byAlias"}, []property{{"aliases", 6162, text("annie")}}, []string{
		"graphindex 7489a0616e6e69e5 00 2190",
	}},
	{"inline properties", 4240, []string{"bySku"}, []property{
		{"sku", 6674, text("S1")},
		{"name", 1554, text("ann")},
		{"age", 2578, janus.Value{Int: 30}},
		{"tags", 4626, text("yy")},
		{"tags", 4114, text("x")},
	}, []string{
		"graphindex 7689a053b1 002190 2190000000080000000253e0a0616eee0c92000000060000000254a000bc1492000000070000000556e0a079f92492000000060000000456e0a0f82092",
	}},
	{"index on negative zero", 4104, []string{"byF64"}, []property{{"f64", 2561, janus.Value{Float: math.Copysign(0, -1)}}}, []string{
		"graphindex 7a898000000000000000 002088 2088",
	}},
	{"INSTALLED and DISCARDED are written, DISABLED is not", 4240, []string{"offDiscarded", "offLate", "offDisabled"}, []property{{"off", 7698, text("o")}}, []string{
		"graphindex 010689a0ef 002190 2190",
		"graphindex 010889a0ef 002190 2190",
	}},
}
