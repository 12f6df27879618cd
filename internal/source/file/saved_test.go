package file_test

import (
	"bytes"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"golang.org/x/text/encoding/unicode"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func zstandard(text string) string {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	return string(w.EncodeAll([]byte(text), nil))
}

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
}

func replace(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func lz4Framed(text string) string {
	var b bytes.Buffer
	w := lz4.NewWriter(&b)
	w.Write([]byte(text))
	w.Close()
	return b.String()
}

// bzipped has the program compress, since Go can only decompress.
func bzipped(text string) string {
	command := exec.Command("bzip2")
	command.Stdin = strings.NewReader(text)
	packed, err := command.Output()
	if err != nil {
		panic("these tests need bzip2: " + err.Error())
	}
	return string(packed)
}

// textForms are the ways in which any text is saved, and tableForms those of a file with delimiters.
var (
	textForms = map[string]func(string) string{
		"byte-order mark":  func(s string) string { return "\ufeff" + s },
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"gzip":             formattest.Gzipped,
		"gzip members":     func(s string) string { return formattest.Gzipped(s[:3]) + formattest.Gzipped(s[3:]) },
		"zstd":             zstandard,
		"bzip2 streams":    func(s string) string { return bzipped(s[:3]) + bzipped(s[3:]) },
		"lz4 frames":       func(s string) string { return lz4Framed(s[:3]) + lz4Framed(s[3:]) },
		"UTF-16 in gzip":   func(s string) string { return formattest.Gzipped(utf16(unicode.LittleEndian)(s)) },
		"CRLF":             replace("\n", "\r\n"),
		"CR":               replace("\n", "\r"),
		"CRCRLF":           replace("\n", "\r\r\n"),
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"blank lines":      func(s string) string { return "\n" + replace("\n", "\n\n \t\n")(s) },
		"comments":         func(s string) string { return "# it's \"new, see; below\n#\n" + s },
		"spaces":           replace(",", " , ", "\n", " \n "),
	}
	tableForms = map[string]func(string) string{
		"rows of delimiters": func(s string) string { return ",,\n" + s + ",,,\n" },
		"Excel's hint":       func(s string) string { return "sep=;\n" + replace(",", ";")(s) },
		"tabs":               replace(",", "\t"),
		"semicolons":         replace(",", ";"),
		"pipes":              replace(",", "|"),
		"trailing delimiter": replace("\n", ",\n"),
		"header case":        replace("id", "ID", "label", "Label", "source", "SOURCE", "~to", "~To", "Long", "LONG"),
		"all quoted": func(s string) string {
			if strings.Contains(s, " ") {
				return regexp.MustCompile(`[^, \n]+`).ReplaceAllString(s, `"$0"`)
			}
			return strings.TrimSuffix(`"`+replace(",", `","`, "\n", "\"\n\"")(s), `"`)
		},
		"a title, and joined files": func(s string) string {
			header, _, _ := strings.Cut(s, "\n")
			if header[0] == '1' {
				return s
			}
			return "Exported on 1 May\n\n" + s + "\ufeff" + header + "\n"
		},
	}
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	points := []string{`1/P s="Zoë" long=5`, "2/Q"}
	mapping := &parsers.Mapping{Vertices: []parsers.MappedVertex{{Label: parsers.Cell{Column: "label"}, Key: "k", Properties: []parsers.MappedProperty{
		{Name: "k", Cell: parsers.Cell{Column: "id", Type: schema.Long}}, {Name: "s", Cell: parsers.Cell{Column: "s"}}, {Name: "long", Cell: parsers.Cell{Column: "n"}},
	}}}}
	mapped := []string{"k:" + points[0], "k:" + points[1]}
	for _, sample := range []struct {
		name   string
		format parsers.Format
		text   string
		want   []string
	}{
		{"points", parsers.Points, "1,P,Zoë,5\n2,Q,,\n", points},
		{"points with a header", parsers.Points, "id,label,s,long\n1,P,Zoë,5\n2,Q,,\n", points},
		{"plain vertices", parsers.SelfDescribing, "s,label,long,id\nZoë,P,5,1\n,Q,,2\n", points},
		{"plain edges", parsers.SelfDescribing, "label,target,source\né,2,1\n,1,2\n", []string{"1/ -é> 2/", "2/ -> 1/"}},
		{"Neptune vertices", parsers.SelfDescribing, "~id,~label,s,long:Long\n1,P,Zoë,5\n2,Q,,\n", points},
		{"Neptune edges", parsers.SelfDescribing, "~from,~to,~label\n1,2,é\n2,1,\n", []string{"1/ -é> 2/", "2/ -> 1/"}},
		{"adjacency", parsers.Adjacency, "1,P 2:é,3:x\n2,Q\n3,P 1:x\n", []string{"1/P -é> 2/", "1/P -x> 3/", "2/Q alone", "3/P -x> 1/"}},
		{"plain adjacency", parsers.Adjacency, "1 2 3\n2\n", []string{"1/ -> 2/", "1/ -> 3/", "2/ alone"}},
		{"edge list", parsers.EdgeList, "1,2\n2,3\n", []string{"1/ -> 2/", "2/ -> 3/"}},
		{"edge list with a header", parsers.EdgeList, "source,target\n1,2\n2,3\n", []string{"1/ -> 2/", "2/ -> 3/"}},
		{"weighted edge list", parsers.EdgeList, "1,2,0.5\n2,3,4\n", []string{"1/ -> 2/ weight=0.5", "2/ -> 3/ weight=4"}},
		{"vertex list", parsers.VertexList, "1\n22\n", []string{"1/", "22/"}},
		{"neo4j nodes", parsers.Neo4jNodes, ":id,:label,s,long:Long\n1,P,Zoë,5\n2,Q,x,\n", []string{points[0], `2/Q s="x"`}},
		{"neo4j relationships", parsers.Neo4jRelationships, ":start_id,:end_id,:type\n1,2,é\n2,1,\n", []string{"1/ -é> 2/", "2/ -> 1/"}},
		{"mapped CSV", parsers.Mapped, "id,label,s,n\n1,P,Zoë,5\n2,Q,,\n", mapped},
		{"JSON Lines", parsers.Mapped, `{"id":1,"label":"P","s":"Zoë","n":5}` + "\n" + `{"id":2,"label":"Q"}` + "\n", mapped},
		{"GraphSON", parsers.SelfDescribing, `{"id":1,"label":"P","properties":{"s":[{"value":"Zoë"}],"long":[{"value":5}]}}` + "\n" + `{"id":2,"label":"Q"}` + "\n", points},
		{"GraphML", parsers.SelfDescribing, `<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<graphml><key id="s"/><key id="long" attr.type="long"/><graph>` + "\n" +
			`<node id="1"><data key="labelV">P</data><data key="s">Zoë</data><data key="long">5</data></node>` + "\n" +
			`<node id="2"><data key="labelV">Q</data></node></graph></graphml>` + "\n", points},
	} {
		forms := maps.Clone(textForms)
		if sample.text[0] != '{' && sample.text[0] != '<' {
			maps.Copy(forms, tableForms)
		}
		for name, save := range forms {
			t.Run(sample.name+"/"+name, func(t *testing.T) {
				// neo4j-admin keeps spaces unless it is told otherwise, of which TestNeo4jNodes shows the notice.
				opt := parsers.Options{SchemaColumns: []string{"s", "long"}, Neo4j: parsers.Neo4jOptions{IDType: "integer", TrimStrings: name == "spaces"}}
				path := formattest.WriteFile(t, save(sample.text))
				got := formattest.ReadInputs(t, path, schema.Long, opt, parsers.Input{Path: path, Format: sample.format, Mapping: mapping})
				for i, record := range got.Records {
					_, got.Records[i], _ = strings.Cut(record, " ")
				}
				formattest.Expect(t, "error", []string{got.Err}, []string{""})
				formattest.Expect(t, "records", got.Records, sample.want)
			})
		}
		t.Run(sample.name+"/another encoding", func(t *testing.T) {
			path := formattest.WriteFile(t, replace("ë", "\xeb", "é", "\xe9")(sample.text))
			got := formattest.ReadInputs(t, path, schema.Long, parsers.Options{SchemaColumns: []string{"s", "long"}}, parsers.Input{Path: path, Format: sample.format, Mapping: mapping})
			if strings.ContainsAny(sample.text, "ëé") && !strings.Contains(fmt.Sprint(got), "--encoding") {
				t.Errorf("no message names --encoding: %v", got)
			}
		})
	}
}
