package java

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
)

// AgentJar returns a jar of a folder's files that -javaagent can load, given the class that has the premain method.
func AgentJar(folder, class string) ([]byte, error) {
	var content bytes.Buffer
	jar := zip.NewWriter(&content)
	manifest, err := jar.Create("META-INF/MANIFEST.MF")
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(manifest, "Manifest-Version: 1.0\nPremain-Class: %s\n", class)
	err = errors.Join(jar.AddFS(os.DirFS(folder)), jar.Close())
	return content.Bytes(), err
}
