//go:build servers

package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// loginsJob gives users and phones the same key property, so that only the label tells 1 from 1.
const loginsJob = `
sources:
  - file: FILE
    vertices:
      user: {label: User, key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: user_id, name: full_name, origin: {value: crm}}}
      phone: {label: {column: kind}, key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: {column: phone, type: String}}}
    edges:
      - {label: uses, from: user, to: phone, properties: {since: {type: Integer}}}`

type login struct {
	User  string  `parquet:"user_id"`
	Name  *string `parquet:"full_name,optional"`
	Phone *int64  `parquet:"phone,optional"`
	Kind  string  `parquet:"kind"`
	Since int64   `parquet:"since"`
}

func (g *graph) jobFile(text, file string) []string {
	return []string{"--job", g.file(file+".yaml", strings.ReplaceAll(text, "FILE", file))}
}

func TestOneMappingOverEachTable(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.file("logins.csv", "user_id,full_name,phone,kind,since", "1,,1,Phone,2020", "1,Ann,2,Fax,2021", "1,Ann,,,0", "2,Bo,1,Phone,2022", ",Nobody,3,Phone,0")
	g.file("logins.jsonl", `{"user_id":1,"phone":1,"kind":"Phone","since":2020}`, `{"user_id":"1","full_name":"Ann","phone":2,"kind":"Fax","since":2021}`,
		`{"user_id":1,"full_name":"Ann"}`, `{"user_id":2,"full_name":"Bo","phone":1,"kind":"Phone","since":2022}`, `{"user_id":null,"phone":3,"kind":"Phone"}`)
	os.Mkdir(filepath.Join(g.dir, "parts"), 0o700)
	g.file("parts/_SUCCESS")
	for name, rows := range map[string][]login{
		"part-2":  {{"1", nil, new(int64(1)), "Phone", 2020}, {"1", new("Ann"), new(int64(2)), "Fax", 2021}},
		"part-10": {{"1", new("Ann"), nil, "", 0}, {"2", new("Bo"), new(int64(1)), "Phone", 2022}, {"", new("Nobody"), new(int64(3)), "Phone", 0}},
	} {
		must(t, parquet.WriteFile(filepath.Join(g.dir, "parts", name), rows))
	}
	for i, file := range []string{"logins.csv", "logins.jsonl", "parts"} {
		g.dropEverything()
		g.load(0, with([][]string{byCQL, byStream, byImport}[i], g.jobFile(loginsJob, file)...)...).reports(counts{Created: 5, Existing: 2}, counts{Created: 3})
		g.holds("User:1 name=Ann origin=crm", "User:2 name=Bo origin=crm", "Phone:1", "Fax:2", "Phone:3",
			"User:1 -uses-> Phone:1 since=2020", "User:1 -uses-> Fax:2 since=2021", "User:2 -uses-> Phone:1 since=2022")
		g.verifies(g.jobFile(loginsJob, file)...)
	}

	g.rule("a later job finds each vertex within its label", func(g *graph, gained func(...string)) {
		job := g.jobFile(loginsJob, g.file("more.csv", "user_id,full_name,phone,kind,since", "2,Changed,2,Phone,1", "3,Cy,1,Phone,2"))
		g.load(4, job...).saysAt("more.csv:2:", "--on-existing-vertex")
		g.load(0, with(job, "--on-existing-vertex", "keep")...).reports(counts{Created: 2, Existing: 2}, counts{Created: 2})
		gained("Phone:2", "User:3 name=Cy origin=crm", "User:2 -uses-> Phone:2 since=1", "User:3 -uses-> Phone:1 since=2")
		g.load(4, g.file("e.csv", "~from,~to", "1,1")).saysAt("e.csv:2:", "matches several vertices")
	})
}

const identifiersSchema = `
vertexLabels: [Account, Device, Order]
edgeLabels: {with: {}}
propertyKeys: {account: {type: Long}, imei: {type: String}, code: {type: String}, tags: {type: String, cardinality: SET}}
indexes:
  byAccount: {keys: [account], label: Account}
  byImei: {keys: [imei], unique: true}
  byCode: {keys: [code], unique: true}`

func TestMappedIDSpaces(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(identifiersSchema)
	const linking = `
no-infer: true
sources:
  - file: FILE
    vertices:
      account: {label: Account, key: account, properties: {tags: {split: "|"}}}
      imei: {label: Device, key: imei}
      known: {label: Device, key: imei, properties: {imei: old}, create: false}
    edges: {label: with, from: [account, imei], to: [account, imei, known]}`
	g.load(0, with(byImport, g.jobFile(linking, g.file("1.csv", "account,tags,imei,old", "1,a|b,1,", "01,b|c,,1", ",,2,1"))...)...)
	g.rule("stored keys of several spaces", func(g *graph, gained func(...string)) {
		job := g.jobFile(linking, g.file("2.csv", "account,tags,imei,old", "1,,3,2", "2,,,9"))
		g.load(3, with(job, "--max-errors", "1")...).reports(counts{Created: 2, Existing: 1}, counts{Created: 2, Rejected: 1})
		gained("Device:null imei=3", "Account:null account=2", "Account:null -with-> Device:null", "Account:null -with-> Device:null")
		g.answers("g.V().has('Account', 'account', 1L).out().values('imei').order()", "1 1 2 3")
		g.answers("g.V().has('Account', 'account', 1L).values('tags').order()", "a b c")
	})
	g.declares(defaultKey, "nothing")
	g.rule("a unique index holds across labels and spaces", func(g *graph, gained func(...string)) {
		job := g.jobFile(`
sources:
  - file: FILE
    vertices:
      coded: {label: {column: kind}, key: code, properties: [imei]}
      device: {label: Device, key: imei, properties: {imei: other}}
    edges: {label: with, from: coded, to: device}`, g.file("3.csv", "kind,code,imei,other", "Order,x,,", "Account,x,,", "Order,y,7,", "Order,x,,7", "Order,z,1,"))
		g.load(3, with(job, "--max-errors", "-1")...)
		g.rejected("3.csv:3", "3.csv:4", "3.csv:6")
		gained("Order:null code=x", "Device:null imei=7", "Order:null -with-> Device:null")
	})
}
