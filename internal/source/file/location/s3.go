package location

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// connectS3 is set up by the variables and the credentials file of AWS's own tools.
func connectS3() (*minio.Core, error) {
	custom := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	endpoint, err := url.Parse(cmp.Or(custom, "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, notFound("AWS_ENDPOINT_URL: expected a URL such as https://storage.example.com:9000")
	}
	logins := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if custom == "" && !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		logins = append(logins, &credentials.IAM{})
	}
	transport, err := impatientTransport(endpoint.Scheme == "https")
	if err != nil {
		return nil, err
	}
	return minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.NewChainCredentials(logins), Secure: endpoint.Scheme == "https",
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")), Transport: transport,
	})
}

func listBucket(ctx context.Context, address string) (listing, error) {
	client, err := connectS3()
	if err != nil {
		return listing{}, err
	}
	_, rest, _ := strings.Cut(address, "://")
	name, pattern, _ := strings.Cut(rest, "/")
	// The message must not repeat the address.
	if strings.Contains(name, ":") && strings.Contains(rest, "@") {
		return listing{}, notFound("an s3:// address must not hold a login, which others could see; " +
			"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	b := bucket{client: client, name: name, root: address[:len(address)-len(rest)] + name + "/"}
	found, err := b.find(ctx, pattern)
	if errors.Is(err, path.ErrBadPattern) {
		return listing{}, notFound("%s: %w", address, err)
	}
	if err != nil {
		return listing{}, explainS3(address, err)
	}
	return found, nil
}

type bucket struct {
	client *minio.Core
	name   string
	root   string // what goes before a key in a path
}

func (b bucket) object(info minio.ObjectInfo) Object {
	name := b.root + info.Key
	return Object{Path: name, Size: info.Size, Open: func(ctx context.Context) (Content, error) {
		return &s3Reader{ctx: ctx, client: b.client, name: name, bucket: b.name, info: info}, nil
	}}
}

// find returns the object with a key, or else those that it selects as a folder or a glob.
func (b bucket) find(ctx context.Context, pattern string) (listing, error) {
	// One object needs no right to list the bucket.
	if pattern != "" && !strings.HasSuffix(pattern, "/") {
		info, err := b.client.StatObject(ctx, b.name, pattern, minio.StatObjectOptions{})
		switch {
		case err == nil && info.Size > 0:
			return listing{objects: []Object{b.object(info)}}, nil
		case err == nil:
			return b.findBelowEmpty(ctx, info)
		case minio.ToErrorResponse(err).StatusCode == 0:
			return listing{}, err
		}
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return listing{}, err
	}
	prefix := pattern[:strings.IndexAny(pattern+"*", wildcards)]
	listed, err := b.list(ctx, prefix)
	if folder, start := path.Split(prefix); err == nil && prefix != pattern && start != "" && !strings.HasPrefix(start, "_") {
		staged, _ := b.list(ctx, folder+"_temporary/") // the user may have no right to
		listed = append(listed, staged...)
	}
	return newSelection(pattern).among(b.root, listed), cmp.Or(err, context.Cause(ctx))
}

// findBelowEmpty returns the content of the folder that an empty object marks, or the object if it marks none.
func (b bucket) findBelowEmpty(ctx context.Context, empty minio.ObjectInfo) (listing, error) {
	folder := empty.Key + "/"
	listed, err := b.list(ctx, folder)
	if err != nil && minio.ToErrorResponse(err).StatusCode != http.StatusForbidden {
		return listing{}, err
	}
	if len(listed) == 0 {
		return listing{objects: []Object{b.object(empty)}}, nil
	}
	return newSelection("").among(b.root+folder, listed), nil
}

// list leaves out the objects with which some tools mark a folder: an empty one with its name, or one whose key ends in /.
func (b bucket) list(ctx context.Context, prefix string) ([]Object, error) {
	var listed []minio.ObjectInfo
	folders := map[string]bool{}
	for info := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if info.Err != nil {
			return nil, info.Err
		}
		listed = append(listed, info)
		for folder := path.Dir(info.Key); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	var objects []Object
	for _, info := range listed {
		if isMarker := strings.HasSuffix(info.Key, "/") || info.Size == 0 && folders[info.Key]; !isMarker {
			objects = append(objects, b.object(info))
		}
	}
	return objects, context.Cause(ctx) // A listing that is cut short ends without an error.
}

func explainS3(name string, err error) error {
	switch minio.ToErrorResponse(err).StatusCode {
	case http.StatusForbidden:
		return notFound("%s: %w; the login comes from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or ~/.aws/credentials", name, err)
	case http.StatusNotFound, http.StatusBadRequest:
		return notFound("%s: %w", name, err)
	case http.StatusPreconditionFailed:
		err = errChanged
	}
	return &fs.PathError{Op: "read", Path: name, Err: err}
}
