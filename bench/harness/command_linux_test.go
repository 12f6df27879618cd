package harness

import "testing"

func TestTemporaryDiskCoversNamedAndUnlinkedFiles(t *testing.T) {
	const script = `cd "$0"; exec 3>unlinked 4>&3; rm unlinked; head -c 4M /dev/urandom >&3; head -c 1M /dev/urandom >named; sleep 1`
	dir := t.TempDir()
	used, err := NewCommand(t.Context(), "sh", "-c", script, dir).Watch(dir)
	if err != nil || used.TempBytes/Mebibyte != 5 {
		t.Errorf("%d bytes, error %v", used.TempBytes, err)
	}
}
