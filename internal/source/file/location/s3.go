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
	"slices"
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

func expandS3(ctx context.Context, address string) (objects []Object, err error) {
	client, err := connectS3()
	if err != nil {
		return nil, err
	}
	_, rest, _ := strings.Cut(address, "://")
	bucket, pattern, _ := strings.Cut(rest, "/")
	// The message must not repeat the address.
	if strings.Contains(bucket, ":") && strings.Contains(rest, "@") {
		return nil, notFound("an s3:// address must not hold a login, which others could see; " +
			"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	found, err := findS3(ctx, client, bucket, pattern)
	if errors.Is(err, path.ErrBadPattern) {
		return nil, notFound("%s: %w", address, err)
	}
	if err != nil {
		return nil, explainS3(address, err)
	}
	for _, info := range found {
		name := address[:len(address)-len(rest)] + bucket + "/" + info.Key
		objects = append(objects, Object{Path: name, Size: info.Size, Open: func(ctx context.Context) (Content, error) {
			return &s3Reader{ctx: ctx, client: client, name: name, bucket: bucket, info: info}, nil
		}})
	}
	return objects, nil
}

// findS3 returns the object with a key, or else those that it selects as a folder or a glob.
func findS3(ctx context.Context, client *minio.Core, bucket, pattern string) ([]minio.ObjectInfo, error) {
	// One object needs no right to list the bucket.
	if pattern != "" && !strings.HasSuffix(pattern, "/") {
		info, err := client.StatObject(ctx, bucket, pattern, minio.StatObjectOptions{})
		switch {
		case err == nil && info.Size > 0:
			return []minio.ObjectInfo{info}, nil
		case err == nil:
			return findBelowEmpty(ctx, client, bucket, info)
		case minio.ToErrorResponse(err).StatusCode == 0:
			return nil, err
		}
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, err
	}
	listed, err := listS3(ctx, client, bucket, pattern[:strings.IndexAny(pattern+"*", `*?[\`)])
	return slices.DeleteFunc(listed, func(info minio.ObjectInfo) bool { return !selects(pattern, info.Key) }), err
}

// findBelowEmpty returns the content of the folder that an empty object marks, or the object if it marks none.
func findBelowEmpty(ctx context.Context, client *minio.Core, bucket string, empty minio.ObjectInfo) ([]minio.ObjectInfo, error) {
	folder := empty.Key + "/"
	listed, err := listS3(ctx, client, bucket, folder)
	if err != nil && minio.ToErrorResponse(err).StatusCode != http.StatusForbidden {
		return nil, err
	}
	if len(listed) == 0 {
		return []minio.ObjectInfo{empty}, nil
	}
	return slices.DeleteFunc(listed, func(info minio.ObjectInfo) bool { return !selects("", strings.TrimPrefix(info.Key, folder)) }), nil
}

// listS3 leaves out the objects with which some tools mark a folder: an empty one with its name, or one whose key ends in /.
func listS3(ctx context.Context, client *minio.Core, bucket, prefix string) ([]minio.ObjectInfo, error) {
	var listed []minio.ObjectInfo
	folders := map[string]bool{}
	for info := range client.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if info.Err != nil {
			return nil, info.Err
		}
		listed = append(listed, info)
		for folder := path.Dir(info.Key); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	isMarker := func(info minio.ObjectInfo) bool {
		return strings.HasSuffix(info.Key, "/") || info.Size == 0 && folders[info.Key]
	}
	return slices.DeleteFunc(listed, isMarker), context.Cause(ctx) // A listing that is cut short ends without an error.
}

// selects tells whether a pattern matches a key, or one of the folders above it.
func selects(pattern, key string) bool {
	wanted, parts := strings.Split(strings.TrimSuffix(pattern, "/"), "/"), strings.Split(key, "/")
	if pattern == "" {
		wanted = nil
	}
	if len(parts) < len(wanted) {
		return false
	}
	for i, part := range wanted {
		if matched, _ := path.Match(part, parts[i]); !matched || ignored(parts[i]) && !ignored(part) {
			return false
		}
	}
	return !slices.ContainsFunc(parts[len(wanted):], ignored)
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
