package plain_test

import (
	"fmt"
	"strings"
	"testing"

	"jgload/internal/format"
	"jgload/internal/format/plain"
	"jgload/parsers"
)

// understand takes rows with " / " between them, and returns the summary or the error.
func understand(table string, given parsers.Format, labelColumn string) string {
	var sample plain.Sample
	for row := range strings.SplitSeq(table, " / ") {
		sample.Rows = append(sample.Rows, strings.Split(row, ","))
	}
	sample.Names, sample.Rows = sample.Rows[0], sample.Rows[1:]
	shape, err := plain.Understand(&format.Source{
		Notes: &format.Notes{Path: "t"}, Input: parsers.Input{Format: given}, Options: parsers.Options{LabelColumn: labelColumn},
	}, sample)
	if err != nil {
		return "error " + err.Error()
	}
	return shape.Summary + "."
}

// numbered returns rows made from a pattern, which has the row's number and that modulo a period.
func numbered(rows, period int, pattern string) (table string) {
	for i := range rows {
		table += " / " + fmt.Sprintf(pattern, i, i%period)
	}
	return table
}

func TestUnderstand(t *testing.T) {
	const captions = "so it is the property caption"
	for _, c := range []struct {
		table, want, labelColumn string
		given                    parsers.Format
	}{
		{table: "name,LABEL,Id / a,P,1", want: "vertices with the id in Id, the label in LABEL; properties: name."},
		{table: "node_id,source / 1,web", want: "vertices with the id in node_id; properties: source."},
		{table: "id,node / 1,n1", want: "vertices with the id in id; properties: node."},
		{table: "id,ID / 1,2", want: `"id" and "ID" could each be the id; jgload init`},
		{table: "id,node_id / 1,1", want: "vertices with the id in id; properties: node_id."},
		{table: "weight,dst,src", want: "edges from src to dst; properties: weight."},
		{table: "FromNodeId,ToNodeId", want: "edges from FromNodeId to ToNodeId."},
		{table: "node_1,node_2", want: "edges from node_1 to node_2."},
		{table: "id,source_id,target / 0,1,2", want: "put --points before"},
		{table: "start,end / a,b", want: "edges from start to end."},
		{table: "from,to,source / a,b,web", want: "edges from from to to; properties: source."},
		{table: "source,target,start,end / a,b,1,2", want: "edges from source to target; properties: start, end."},
		{table: "source,target,from,to / a,b,1990,1995", want: "edges from source to target; properties: from, to."},
		{table: "source,target,from,to / a,b,c,d", want: `could be "source" and "target", or "from" and "to"; jgload init`},
		{table: "source,Source,target", want: "the ends of the edges could be"},
		{table: "Id,Label,Source,Target / e1,ferry,a,b", want: "edges from Source to Target, the label in Label; properties: Id."},
		{table: "id,from,to / 1,2020-01-01,", want: "vertices with the id in id; properties: from, to."},
		{table: "id,from,to / 1,1990,1995", want: "put --points before the path for vertices, or --edge-list for edges"},
		{table: "id,from,to / 1,1990,1995", given: parsers.EdgeList, want: "edges from from to to; properties: id."},
		{table: "id,from,to / 1,1990,1995", given: parsers.Points, want: "vertices with the id in id; properties: from, to."},
		{table: "id,from,to / 1,7,8", want: "edges from from to to; properties: id."},
		{table: "id,start,end / 1,1990,1995", want: "vertices with the id in id; properties: start, end."},
		{table: "id,origin,destination / 1,a,b", want: "put --points before"},
		{table: "a,b / 1,2", want: "found the columns a, b\n"},

		{table: ",id / 0,a", want: "vertices with the id in id; column 1 is left out."},
		{table: ",Unnamed: 0,source,target / 0,0,a,b", want: `left out; "Unnamed: 0" is left out.`},
		{table: ",id / x,a", want: "properties: column_1; column 1 is stored as column_1."},
		{table: ",club / 0,x", want: "vertices with the id in column 1; properties: club."},
		{table: ",name / 1,x", want: "vertices with the id in name; column 1 is left out"},
		{table: ",name / k,x", want: "vertices with the id in column 1; properties: name."},
		{table: "person_id,name / 1,x", want: "vertices with the id in person_id; properties: name."},
		{table: "city_id,name / 1,x / 1,y", want: "vertices with the id in name; properties: city_id."},
		{table: "Label,Type / a,P", want: "vertices with the id in Label; properties: Type."},
		{table: "id,a,a,a_2,b\nc", want: `properties: a, a_3, a_2, "b c";`},
		{table: "id:Long,age:int,dc:date,Time: start", want: `id in id:Long; properties: age, dc:date, "Time: start".`},

		{table: "id,label / 1,Person / 2,Company", want: "the label in label."},
		{table: "id,label / 1,person / 2,person / 3,city", want: "the label in label."},
		{table: "id,label,name / 1,person,Ann / 2,firm,Acme / 3,city,Oslo", want: "the label in label;"},
		{table: "id,label" + numbered(500, 30, "%d,kind%d"), want: "the label in label."},
		{table: "source,target,label / a,b,knows / b,c,likes / c,a,owns", want: "the label in label."},
		{table: "Id,Label,country / osl,Oslo,NO / kel,Kiel,DE / got,Gothenburg,SE", want: captions},
		{table: "Id,Label / a,a / b,b", want: captions},
		{table: "Id,Label / 1,Ann Lee / 2,Bo", want: captions},
		{table: "Id,Label" + numbered(500, 400, "%d,name%d"), want: captions},
		{table: "source,target,label" + numbered(20, 20, "%d,b,road %d"), want: captions},
		{table: "id,label,caption / a,a,x", want: "properties: caption_2, caption;"},
		{table: "id,label / a,a / b,b", labelColumn: "LABEL", want: "the label in label."},
		{table: "id,label / 1,P", labelColumn: "none", want: "id in id; properties: caption;"},
		{table: "id,label,kind / 1,x,P", labelColumn: "kind", want: "the label in kind; properties: caption;"},
		{table: "id,label / 1,P", labelColumn: "kind", want: "the label in label."},
		{table: "id,label / 1,P", labelColumn: "id", want: "which holds keys"},
		{table: "id,label,Label", want: "choose one with --label-column"},
	} {
		if got := understand(c.table, c.given, c.labelColumn); !strings.Contains(got, c.want) {
			t.Errorf("%.80q:\n got %s\nwant %s", c.table, got, c.want)
		}
	}
}
