package location

import (
	"fmt"
	"testing"
)

func TestPartitionBelow(t *testing.T) {
	for _, c := range []struct{ given, file, want string }{
		{"ports", "ports/year=2024/old/country=NO/part-0", `[["year" "2024"] ["country" "NO"]]`},
		{"./ports/", "ports/country=NO/part=0", `[["country" "NO"]]`},
		{".", "country=NO/part-0", `[["country" "NO"]]`},
		{"/run=1/ports", "/run=1/ports/country=NO/part-0", `[["country" "NO"]]`},
		{"ports/year=2024/country=*/part-*", "ports/year=2024/country=NO/part-0", `[["country" "NO"]]`},
		{"ports/*/country=NO", "ports/year=2024/country=NO/part-0", `[["year" "2024"] ["country" "NO"]]`},
		{"ports/country=NO/part-0", "ports/country=NO/part-0", `[]`},
		{"s3://b/run=1/", "s3://b/run=1/country=NO/part-0", `[["country" "NO"]]`},
		{"p", "p/a%3Db=12%3a30%2F%C3%A5+%25/x", `[["a=b" "12:30/å+%"]]`},
		{"p", "p/a=50%/b=5%fat/c=x=y/=z/x", `[["a" "50%"] ["b" "5%fat"] ["c" "x=y"]]`},
		{"p", "p/a=__HIVE_DEFAULT_PARTITION__/b=/x", `[["a" ""] ["b" ""]]`},
	} {
		partition := partitionBelow(c.given, Object{Path: c.file})
		for i := range partition {
			partition.Use(i)
		}
		if got := fmt.Sprintf("%q", partition.Used()); got != c.want {
			t.Errorf("%s below %s: got %s, want %s", c.file, c.given, got, c.want)
		}
	}
}
