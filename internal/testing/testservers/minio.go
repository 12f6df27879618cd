package testservers

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The login of an S3 server.
const S3User, S3Secret = "jgload", "secret-of-the-test"

// S3 is a MinIO server with one bucket, named data.
type S3 struct {
	Address string
	t       testing.TB
	client  *minio.Client
}

// StartS3 needs minio on PATH, where `make test` puts it.
func StartS3(t testing.TB) *S3 {
	t.Helper()
	dir, s := t.TempDir(), &S3{t: t, Address: hostPort("127.0.0.1", FreePort(t, "127.0.0.1"))}
	startProgram(t, []string{
		"MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off", "MINIO_ROOT_USER=" + S3User, "MINIO_ROOT_PASSWORD=" + S3Secret,
	}, "minio", "server", "--address", s.Address, "--certs-dir", filepath.Join(dir, "certs"), filepath.Join(dir, "objects"))
	var err error
	s.client, err = minio.New(s.Address, &minio.Options{Creds: credentials.NewStaticV4(S3User, S3Secret, "")})
	check(t, err)
	retry(t, func() error { return s.client.MakeBucket(t.Context(), "data", minio.MakeBucketOptions{}) })
	return s
}

// Put stores an object in the bucket.
func (s *S3) Put(key, content string) {
	s.t.Helper()
	_, err := s.client.PutObject(s.t.Context(), "data", key, strings.NewReader(content), int64(len(content)), minio.PutObjectOptions{})
	check(s.t, err)
}

// S3Variables lead a client to a server at the address, and to no other.
func S3Variables(address string) []string {
	return []string{
		"AWS_ENDPOINT_URL_S3=http://" + address, "AWS_ACCESS_KEY_ID=" + S3User, "AWS_SECRET_ACCESS_KEY=" + S3Secret,
		"AWS_SESSION_TOKEN=", "AWS_EC2_METADATA_DISABLED=true",
	}
}
