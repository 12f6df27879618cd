package neo4j_test

import (
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func TestTypesAfterKeywords(t *testing.T) {
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "ends", Input: ":START_ID:int,b:END_ID(G):long,:TYPE:string\n1,3000000000,T\n", Want: []string{`2 1/ -T> bulkLoader.G.id:3000000000/`}},
		{Name: "a node", Input: "n:ID:int(G),:LABEL:string[]\n1,A\n", Want: []string{`2 bulkLoader.G.id:1/A n=1`}},
		{Name: "joined files", Input: ":ID:string\na\n:ID:string\nb\n", Want: []string{`2 "a"/`, `4 "b"/`}},
		{Name: "a property like a keyword", Input: ":ID,rdfs:label:string\n1,x\n", Want: []string{`2 "1"/ rdfs:label="x"`}},
	})
}

func TestOpenCypherCSV(t *testing.T) {
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "types", Input: ":ID,b:Bool,n:Integer,d:LocalDate,t:DateTime,i:Instant\nv,true,1,2020-01-02,2020-01-02T03:04,2020-W01-4T01:02:03.000004\n",
			Want: []string{`2 "v"/ b=1 n=1 d=2020-01-02T00:00:00Z t=2020-01-02T03:04:00Z i=2020-01-02T01:02:03.000004Z`}},
		{Name: "relationships with ids", Input: ":ID,:START_ID(a),:END_ID(b),:TYPE\ne1,1,2,T\n\"e2\",1,2,T\n,1,2,T\n", Want: []string{
			`2 bulkLoader.a.id:"1"/ -T> bulkLoader.b.id:"2"/ id "e1"`, `3 bulkLoader.a.id:"1"/ -T> bulkLoader.b.id:"2"/ id "e2"`, "4 bad edge…"}},
		{Name: "an id that is a property", Input: "n:ID,:START_ID,:END_ID\ne1,1,2\n", Want: []string{`2 "1"/ -> "2"/ id "e1" n="e1"`}},
		{Name: "two ids", Input: ":ID,:ID,:START_ID,:END_ID\n", Err: "1: header column 2…"},
		{Name: "numbers in brackets", Input: ":ID,v:float[],s:string[]\n1,[0.5;0;0],[a]\n2,[],\n", Want: []string{`2 "1"/ v=0.5 v=0 v=0 s="[a]"`, `3 "2"/`}},
	})
}

func TestAPOCsBulkExport(t *testing.T) {
	const header = `":ID","s","at:point",":LABEL"` + "\n"
	formattest.RunCases(t, parsers.SelfDescribing, []formattest.Case{
		{Name: "a null height, and no value", Input: header + `"0","","{""crs"":""wgs-84"",""latitude"":1.5,""longitude"":2.0,""height"":null}","A"`,
			Want: []string{`2 "0"/A at=lat 1.5 lon 2`}},
		{Name: "differentiateNulls", Input: header + `"0","",,"A"`, Want: []string{`2 "0"/A s=""`}},
	})
	writeFiles(t, map[string]string{"quoted": `":ID","s"` + "\n", "plain": ":ID,s\n", "rows": `"0",""` + "\n"})
	for header, want := range map[string]string{"quoted": `1 "0"/`, "plain": `1 "0"/ s=""`} {
		got := formattest.ReadInputs(t, "", schema.String, parsers.Options{}, parsers.Input{Path: header + ",rows", Format: parsers.Neo4jNodes})
		formattest.Expect(t, header, got.Records, []string{want})
	}
}
