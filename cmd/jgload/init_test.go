package main

import (
	"os"
	"strings"
	"testing"
)

func readText(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestInitWritesAJobThatLoads(t *testing.T) {
	for name, c := range map[string]struct {
		table      string
		flags      []string
		has, lacks string
	}{
		"odd names":              {table: "id,null,a: b,n:int\n1,x,y,2\n", has: "\"null\": \"null\"\n          'a: b': 'a: b'\n          n: {column: 'n:int', type: Integer}"},
		"repeats stay bad":       {table: "id\n1\n", has: "on-duplicate-vertex: reject"},
		"edges alone":            {table: "src,dst\n1,2\n", has: "on-missing-vertex: create"},
		"a policy of the user's": {table: "src,dst\n1,2\n", flags: []string{"--on-missing-vertex", "skip"}, has: "on-missing-vertex: skip"},
		"a chosen label":         {table: "id,kind\n1,P\n", flags: []string{"--label-column", "kind"}, has: "label: {column: kind}", lacks: "label-column"},
		"a constant label":       {table: "id\n1\n", flags: []string{"--vertex-label", "P"}, has: " label: P"},
		"both directions":        {table: "src,dst,k\n1,2,x\n", flags: []string{"--undirected", "--label-column", "k"}, has: "label-column: k", lacks: "edges:"},
		"a repeated name":        {table: "id,a,a\n1,x,y\n", has: "- file: t.csv", lacks: "vertices:"},
		"R's row names":          {table: "\"id\",\"a\"\n\"1\",\"x\",\"y\"\n", has: "- file: t.csv", lacks: "vertices:"},
		"marks of thousands":     {table: "id;a;b\n1;1.500;2,5\n", has: "- file: t.csv", lacks: "vertices:"},
		"no addresses":           {table: "id\n1\n", flags: []string{"--mysql", "ann@tcp(127.0.0.1:1)/d"}, has: "t.csv", lacks: "127.0.0.1"},
		"a list of names":        {table: "id\n1\n", flags: []string{"--columns", `a,"b,c"`}, has: `columns: a,"b,c"`},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"t.csv": c.table}
			if code, _, stderr := offline(t, files, append([]string{"init", "t.csv"}, c.flags...)...); code != 0 {
				t.Fatalf("exit %d: %s", code, stderr)
			}
			job := readText(t, jobName)
			if !strings.Contains(job, c.has) || c.lacks != "" && strings.Contains(job, c.lacks) {
				t.Errorf("want %q and no %q in\n%s", c.has, c.lacks, job)
			}
			files[jobName], files[schemaName] = job, readText(t, schemaName)
			if code, _, stderr := offline(t, files, "load", "--dry-run", "--job", jobName); code != 0 {
				t.Errorf("exit %d: %s\n%s", code, stderr, job)
			}
		})
	}
}

func TestInitStartsTheMappingOfAnUnknownTable(t *testing.T) {
	files := map[string]string{"t.csv": "code;\"home\ntown\"\n1;Ulm\n", "e.csv": "from,to\n1,1\n"}
	code, stdout, stderr := offline(t, files, "init", "--json", ".")
	if code != 0 || stdout != `{"job_file":"job.yaml","unmapped":["t.csv"]}`+"\n" {
		t.Fatalf("exit %d: %s%s", code, stdout, stderr)
	}
	job := readText(t, jobName)
	if !strings.Contains(job, `["code" "home\ntown"]`) || !strings.Contains(job, "from: from") || strings.Contains(job, "create") {
		t.Errorf("got\n%s", job)
	}
	files[jobName] = strings.ReplaceAll(job, "COLUMN", "code")
	if code, stdout, stderr := offline(t, files, "schema", "infer", "--job", jobName); code != 0 || !strings.Contains(stdout, "town") {
		t.Errorf("exit %d: %s%s", code, stdout, stderr)
	}
}

func TestInitOverwritesOnlyIfAsked(t *testing.T) {
	for _, name := range []string{jobName, schemaName} {
		files := map[string]string{"t.csv": "id\n1\n", name: "mine"}
		if code, _, stderr := offline(t, files, "init", "t.csv"); code == 0 || readText(t, name) != "mine" || !strings.Contains(stderr, "--overwrite") {
			t.Errorf("%s: exit %d: %s", name, code, stderr)
		}
		if code, _, stderr := offline(t, files, "init", "t.csv", "--overwrite"); code != 0 || readText(t, name) == "mine" {
			t.Errorf("%s: exit %d: %s", name, code, stderr)
		}
	}
}
