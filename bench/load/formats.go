package load

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"jgload/internal/generate"
)

// ladybugFormat is the only format of a case that generate does not write.
const ladybugFormat generate.Format = "ladybug"

// indexedSchema is all that the graph has before a load that detects the other types: the credit shape's three indexes.
// The key is a String, as a load would make it.
const indexedSchema = `propertyKeys:
  bulkLoader.vertex.id: {type: String}
  orderNo: {type: String}
  phoneNum: {type: Long}
indexes:
  byBulkLoaderVertexId: {keys: [bulkLoader.vertex.id]}
  byOrderComposite: {keys: [orderNo]}
  byPhoneComposite: {keys: [phoneNum]}
`

func (d dataSet) folderOf(format generate.Format) string {
	return filepath.Join(d.dir, string(cmp.Or(format, generate.Lists)))
}

// schemaOf returns the file that is applied before a case is timed.
func (d dataSet) schemaOf(c benchCase) (string, error) {
	if c.hasMixedIndex() {
		return d.mixedSchema()
	}
	if !c.detectsTypes() {
		return d.files.Schema, nil
	}
	path := filepath.Join(d.dir, "indexed.yaml")
	return path, os.WriteFile(path, []byte(indexedSchema), 0o666)
}

// convert writes the data set in another format, unless it has done so.
func (d dataSet) convert(ctx context.Context, format generate.Format) error {
	dir := d.folderOf(format)
	if err := os.Mkdir(dir, 0o777); os.IsExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	if format == ladybugFormat {
		return writeForLadybug(d.graph, dir)
	}
	_, err := d.graph.Write(ctx, dir, generate.Layout{Format: format})
	return err
}

// tablesIn returns the file of the vertices and that of the edges, in a folder that generate wrote.
func tablesIn(dir string) (vertices, edges string) {
	files, _ := generate.Find(dir) // the loader reports a missing file
	return files.Points, files.Edges
}
