package manual

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// verdict keeps a session's complaints from failing the test.
type verdict struct {
	testing.TB
	complaints string
}

func (v *verdict) Errorf(format string, args ...any) { v.complaints += fmt.Sprintf(format, args...) }
func (v *verdict) Fatalf(format string, args ...any) { v.Errorf(format, args...) }

func TestASessionFindsWhatIsUntrueOrUnsafe(t *testing.T) {
	for transcript, want := range map[string]string{
		"$ echo 'a\nb' \\\n c\na\nb c":                          "",
		"$ { echo x >&2; echo y >&2; echo z; }\ny\nz":           "",
		"$ false\n$ echo $?\n1":                                 "",
		"$ echo 20260101-000000-aaaaaa\n20270202-111111-bbbbbb": "",
		"$ jgload JGLOAD_GRAPH --graph copy\ntest_copy":         "",
		"$ jgload local up":                                     "",
		"$ true\n$ echo a\nb":                                   "page:2: the page shows",
		"$ echo a":                                              "the page shows",
		"$ echo b\na\nb":                                        "the page shows",
		"$ echo b\nab":                                          "the page shows",
		"$ true\n$ echo $?\n1":                                  "the page shows",
		"$ false | true":                                        "exit status 1",
		"$ jgload local reset":                                  "needs=",
		"$ jgload local up --unset a":                           "needs=",
		"$ jgload load s3://bucket/key":                         "needs=",
		"$ jgload load --graph=graph":                           "needs=",
		"$ jgload load --keyspace janusgraph":                   "needs=",
		"$ export JGLOAD_HOME=second\n$ jgload load":            "needs=",
		"$ JGLOAD_GRAPH=graph jgload load":                      "needs=",
		"$ sleep 0":                                             "needs=",
	} {
		v := &verdict{TB: t}
		Session{
			Binary: "printenv", Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")},
			Graph: func(name string) (string, string) { return "", "test_" + name },
		}.Run(v, &Page{Name: "page", Blocks: []Block{{Line: 1, Language: "console", Text: transcript + "\n"}}})
		if !strings.Contains(v.complaints, want) || want == "" && v.complaints != "" {
			t.Errorf("%s\ngot %q, want %q", transcript, v.complaints, want)
		}
	}
}
