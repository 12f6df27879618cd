//go:build servers

package acceptance

import "testing"

func graphML(keys string, elements ...string) []string {
	start := `<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">`
	return append(append([]string{start, keys, `<graph edgedefault="directed">`}, elements...), `</graph></graphml>`)
}

func TestGraphMLOfAPOCNetworkXAndYEd(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	lists := g.file("lists.graphml", graphML(`<key id="depths" for="node" attr.name="depths" attr.type="string" attr.list="long"/>`+
		`<key id="stops" for="edge" attr.name="stops" attr.type="string" attr.list="string"/>`,
		`<node id="l1" labels=":Lake"><data key="depths">[90,12,90]</data></node>`,
		`<edge source="l1" target="l1" label="TOUR"><data key="stops">["x","x"]</data></edge>`)...)
	control := g.file("control.graphml", graphML(`<key id="memo" for="node" attr.name="memo" attr.type="string"/>`,
		"<node id=\"c1\"><data key=\"memo\">a\vb&#11;c</data></node>")...)
	numpy := g.file("numpy.graphml", graphML(`<key id="d0" for="node" attr.name="lon" attr.type="float"/>`,
		`<node id="f1"><data key="d0">10.752245399</data></node>`)...)
	undeclared := g.file("undeclared.graphml", graphML("",
		`<node id="u1" labels=":Town"><data key="labels">:Town</data><data key="town">Ulm</data><data key="gates">31</data></node>`,
		`<edge source="u1" target="l1"><data key="label">NEAR</data></edge>`)...)
	yEd := g.file("yed.graphml", graphML(`<key id="n" for="node" yfiles.type="nodegraphics"/><key id="e" for="edge" yfiles.type="edgegraphics"/>`,
		`<node id="y1" yfiles.foldertype="group"><data key="n"><y:GroupNode><y:NodeLabel>Crew</y:NodeLabel></y:GroupNode></data><graph>`,
		`<node id="y1::y2"><data key="n"><y:GenericNode><y:NodeLabel>Cook</y:NodeLabel></y:GenericNode></data></node></graph></node>`,
		`<edge source="y1::y2" target="y1" directed="false"><data key="e"><y:ArcEdge><y:EdgeLabel>feeds</y:EdgeLabel></y:ArcEdge></data></edge>`)...)
	g.load(0, lists, control, numpy, undeclared, yEd).reports(counts{Created: 6}, counts{Created: 3}).says("undirected")
	g.holds("Lake:l1 depths=90|12|90", `Lake:l1 -TOUR-> Lake:l1 stops=["x","x"]`, "vertex:c1 memo=a\vb\vc", "vertex:f1 lon=10.752245399",
		"Town:u1 gates=31 town=Ulm", "Town:u1 -NEAR-> Lake:l1",
		"vertex:y1 caption=Crew", "vertex:y1::y2 caption=Cook parent=y1", "vertex:y1::y2 -link-> vertex:y1 caption=feeds")
	for key, want := range map[string]string{"depths": "Long LIST", "lon": "Double SINGLE", "gates": "Long SINGLE"} {
		g.declares(key, want)
	}
}

func TestGEXFAndGML(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	gexf := []string{`<gexf version="1.3"><graph defaultedgetype="undirected"><attributes class="node">`,
		`<attribute id="0" title="open" type="boolean"><default>true</default></attribute><attribute id="1" title="tides" type="listdouble"/>`,
		`</attributes><nodes count="2"><node id="a" label="Bergen" start="1070"/>`,
		`<node id="b" pid="a"><attvalues><attvalue for="0" value="false"/><attvalue for="1" value="[0.5, 0.5]"/></attvalues></node></nodes>`,
		`<edges><edge id="0" source="a" target="b" kind="road" weight="2.5"/></edges>`, `</graph></gexf>`}
	gml := []string{`graph [ multigraph 1`, `node [ id 0 label "Troms&#248;" zip "9008" size [ km 31 ] ]`, `node [ id 1 label "Alta" ]`,
		`edge [ source 0 target 1 id 0 weight 1 ]`, `edge [ source 0 target 1 id 0 weight NAN ]`, `]`}
	g.untouched(func() {
		g.load(4, g.file("cut.gexf", gexf[:5]...)).saysAt("cut.gexf:6:", "ends before")
		g.load(4, g.file("cut.gml", gml[:5]...)).saysAt("cut.gml:6:", "ends before")
	})
	g.load(0, g.file("g.gexf", gexf...), g.file("g.gml", gml...), "--undirected", "--rename", "id=number").
		reports(counts{Created: 4}, counts{Created: 6})
	g.holds("vertex:a caption=Bergen open=true start=1070", "vertex:b open=false parent=a tides=0.5|0.5",
		"vertex:a -road-> vertex:b weight=2.5", "vertex:b -road-> vertex:a weight=2.5",
		"vertex:0 caption=Tromsø size.km=31 zip=9008", "vertex:1 caption=Alta",
		"vertex:0 -link-> vertex:1 number=0 weight=1.0", "vertex:1 -link-> vertex:0 number=0 weight=1.0",
		"vertex:0 -link-> vertex:1 number=0 weight=NaN", "vertex:1 -link-> vertex:0 number=0 weight=NaN")
	for key, want := range map[string]string{"tides": "Double LIST", "start": "Long SINGLE", "zip": "String SINGLE", "size.km": "Long SINGLE"} {
		g.declares(key, want)
	}
}
