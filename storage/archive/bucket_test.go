package archive_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit/s3test"
	"github.com/vakra-cluster/vakra/internal/testkit/smalldisk"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// These tests need a store, or a source of credentials, that misbehaves to order.

// serve starts a server on loopback, and makes it the only endpoint.
func serve(t *testing.T, handler http.HandlerFunc, env ...string) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	s3test.Setenv(t, append(s3test.Isolated(server.URL), env...)...)
	return server
}

var keys = []string{"AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=secret"}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestBadLocationIsRefused(t *testing.T) {
	serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }, keys...)
	for location, want := range map[string]string{
		"s3://": "names no bucket", "s3:///prefix": "names no bucket", "s3://a b/c": "names no bucket",
		"s3:/bucket": "neither a folder nor", "gs://bucket": "neither a folder nor", "S3://bucket": "neither a folder nor",
		"s3://id:hunter2@bucket": "takes no keys", "s3://id:a/hunter2@bucket": "takes no keys", "s3://host:9000/bucket": "takes no keys",
		"s3://bucket/a?region=x": "has a query", "s3://bucket//a": "has an empty", "s3://bucket/../a": "has an empty",
	} {
		_, err := archive.Locate(t.Context(), location)
		if checkError(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%v repeats a secret", err)
		}
	}
	for _, endpoint := range []string{"127.0.0.1:1", "ftp://127.0.0.1:1", "http://127.0.0.1:1/bucket", "http://"} {
		t.Setenv("AWS_ENDPOINT_URL_S3", endpoint)
		_, err := archive.Locate(t.Context(), "s3://bucket")
		checkError(t, err, "AWS_ENDPOINT_URL_S3 must be")
	}
}

func FuzzParseS3(f *testing.F) {
	f.Add("s3://bucket/a/b/")
	f.Fuzz(func(t *testing.T, location string) {
		if bucket, prefix, err := archive.ParseS3(location); err == nil && !strings.HasPrefix(location+"/", "s3://"+bucket+"/"+prefix) {
			t.Errorf("%q gives the bucket %q and the prefix %q", location, bucket, prefix)
		}
	})
}

func TestNoAnswerIsNotAMissingObject(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"answered 404, but not as S3 does": answer(404, "default backend"),
		`has no bucket "bucket"`:           answer(404, "<Error><Code>NoSuchBucket</Code></Error>"),
		"need s3:ListBucket":               answer(403, "<Error><Code>AccessDenied</Code></Error>"),
		"the bucket's region eu-west-1":    answer(400, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-west-1</Region></Error>"),
	} {
		t.Run(want, func(t *testing.T) {
			serve(t, handler, keys...)
			checkUnanswered(t.Context(), t, must(archive.NewBucket(time.Minute)), want)
		})
	}
	t.Run("nothing listens", func(t *testing.T) {
		serve(t, nil, keys...).Close()
		_, err := archive.Locate(t.Context(), "s3://bucket")
		checkError(t, err, "no usable answer from http://127.0.0.1")
	})
	t.Run("it hangs", func(t *testing.T) {
		over := make(chan struct{})
		defer close(over)
		serve(t, func(http.ResponseWriter, *http.Request) { <-over }, keys...)
		checkUnanswered(t.Context(), t, must(archive.NewBucket(10*time.Millisecond)), "no usable answer")
	})
}

func TestBodyThatBreaksOffIsReadAgain(t *testing.T) {
	var tries atomic.Int32
	serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "4")
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		fmt.Fprint(w, "data"[:2*tries.Add(1)])
	}, keys...)
	if got, err := must(archive.NewBucket(time.Minute)).Get(t.Context(), "key"); string(got) != "data" {
		t.Errorf("Get = %q, %v; want all of it", got, err)
	}
}

func TestCredentials(t *testing.T) {
	const role = `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": "s", "Token": "t", "Expiration": "2999-01-01T00:00:00Z"}`
	var signed atomic.Value
	mux := http.NewServeMux()
	mux.Handle("GET /container", answer(200, fmt.Sprintf(role, "container")))
	mux.Handle("PUT /latest/api/token", answer(200, "token"))
	mux.Handle("GET /latest/meta-data/iam/security-credentials/{$}", answer(200, "role"))
	mux.Handle("GET /latest/meta-data/iam/security-credentials/role", answer(200, fmt.Sprintf(role, "instance")))
	mux.Handle("POST /{$}", answer(200, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult>
		<Credentials><AccessKeyId>web</AccessKeyId><SecretAccessKey>s</SecretAccessKey><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>
		</AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`))
	mux.HandleFunc("GET /bucket/", func(w http.ResponseWriter, r *http.Request) {
		signed.Store(r.Header.Get("Authorization"))
		fmt.Fprint(w, "<ListBucketResult/>")
	})
	url := serve(t, mux.ServeHTTP).URL
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", url)
	dir := t.TempDir()
	file, token, missing := filepath.Join(dir, "file"), filepath.Join(dir, "token"), filepath.Join(dir, "missing")
	check(os.WriteFile(token, []byte("token"), 0o600))
	check(os.WriteFile(file, []byte("[default]\naws_access_key_id = file\naws_secret_access_key = s\n[assumed]\nrole_arn = arn\n"), 0o600))
	shared, container := "AWS_SHARED_CREDENTIALS_FILE="+file, "AWS_CONTAINER_CREDENTIALS_FULL_URI="+url+"/container"
	for name, tc := range map[string]struct {
		env     []string
		id, err string
	}{
		"variables come first":     {env: append(keys[:2:2], shared), id: "id"},
		"then a web identity":      {env: []string{"AWS_WEB_IDENTITY_TOKEN_FILE=" + token, shared}, id: "web"},
		"then the shared files":    {env: []string{shared, container}, id: "file"},
		"then the container":       {env: []string{container}, id: "container"},
		"with a pod's token":       {env: []string{container, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=" + token}, id: "container"},
		"then the instance":        {env: []string{"AWS_EC2_METADATA_DISABLED=false", "AWS_CONFIG_FILE=" + missing, "AWS_SHARED_CREDENTIALS_FILE=" + missing}, id: "instance"},
		"unless that is disabled":  {err: "found no AWS credentials"},
		"half a key":               {env: []string{keys[0], shared}, err: "set both"},
		"a token that is missing":  {env: []string{"AWS_WEB_IDENTITY_TOKEN_FILE=" + missing, shared}, err: "AWS_WEB_IDENTITY_TOKEN_FILE"},
		"a profile that is absent": {env: []string{"AWS_PROFILE=other", shared, container}, err: "the AWS profile other"},
		"a profile with no keys":   {env: []string{"AWS_PROFILE=assumed", shared, container}, err: "it has no keys"},
	} {
		t.Run(name, func(t *testing.T) {
			s3test.Setenv(t, tc.env...)
			signed.Store("")
			_, err := archive.Locate(t.Context(), "s3://bucket")
			if got := signed.Load().(string); tc.err == "" && (err != nil || !strings.Contains(got, "Credential="+tc.id+"/")) {
				t.Errorf("Locate = %v, signed %q; want the key %s", err, got, tc.id)
			} else if tc.err != "" {
				if checkError(t, err, tc.err); errors.Is(err, fs.ErrNotExist) || got != "" {
					t.Errorf("%v passes for a missing object, or a request was signed %q", err, got)
				}
			}
		})
	}
}

func TestFolderOnAFullDisk(t *testing.T) {
	disk := smalldisk.Mount(t, 1<<20)
	folder := archive.Folder(disk)
	check(folder.Put(t.Context(), "a/key", []byte("old")))
	free := smalldisk.Fill(t, disk)
	checkError(t, folder.Put(t.Context(), "a/key", []byte("new")), "the disk of "+disk+" is full")
	if got, left := must(folder.Get(t.Context(), "a/key")), must(os.ReadDir(filepath.Join(disk, "a"))); string(got) != "old" || len(left) != 1 {
		t.Errorf("the object is %q, among %v; want the old one alone", got, left)
	}
	free()
	check(folder.Put(t.Context(), "a/key", []byte("new")))
}
