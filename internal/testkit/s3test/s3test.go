// Package s3test runs a real S3 store, seaweedfs, on loopback for a test.
//
// Starting takes 16 s, nearly all of it idle, so let subtests share a server and
// give each a [Server.Bucket]. Without `weed` on PATH the test is skipped.
package s3test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/testkit"
)

// What the server accepts.
const (
	AccessKey = "vakra-test"
	SecretKey = "vakra-test-secret"
	Region    = "us-east-1"
)

// Server is a running store. It stops with the test that started it.
type Server struct {
	// URL is the endpoint, http://127.0.0.1:PORT.
	URL string
	// Client looks at the store from the side.
	Client *minio.Client
	// Process is there to be stopped and continued.
	Process *os.Process

	master  string
	buckets atomic.Int64
}

// Start returns once the server can store an object.
func Start(t testing.TB) *Server {
	t.Helper()
	weed := testkit.Program(t, "weed")
	var err error
	for range 3 { // another process may take a port between our choice and weed's use
		var s *Server
		if s, err = start(t, weed); err == nil {
			return s
		}
	}
	t.Fatal(err)
	return nil
}

func start(t testing.TB, weed string) (*Server, error) {
	dir := t.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": %q, "secretKey": %q}]}]}`, AccessKey, SecretKey)
	// By default each bucket gets seven volumes at once.
	for name, text := range map[string]string{"s3.json": identities, "master.toml": "[master.volume_growth]\ncopy_1 = 1\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	args := []string{
		"-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=1024", "-volume.max=1000", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock",
	}
	flags := []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"}
	ports, err := freePorts(len(flags))
	if err != nil {
		return nil, err
	}
	for i, flag := range flags {
		args = append(args, fmt.Sprintf("-%s=%d", flag, ports[i]))
	}
	log, err := os.Create(filepath.Join(dir, "weed.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(weed, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = []string{"HOME=" + dir, "TMPDIR=" + dir, "AWS_EC2_METADATA_DISABLED=true"}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	running, exited := context.WithCancel(context.Background())
	go func() { _ = cmd.Wait(); exited() }()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-running.Done()
		for i, flag := range flags { // no flag moves these sockets
			if part, ok := strings.CutSuffix(flag, ".port.grpc"); ok {
				_ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, ports[i]))
			}
		}
	})

	address := fmt.Sprintf("127.0.0.1:%d", ports[0])
	s := &Server{URL: "http://" + address, Process: cmd.Process, master: fmt.Sprintf("http://127.0.0.1:%d", ports[2])}
	s.Client, err = minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: Region, MaxRetries: 1})
	if err == nil {
		err = s.await(running)
	}
	if err != nil {
		said, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("start weed: %w\n%s", err, said[max(0, len(said)-4000):])
	}
	return s, nil
}

func (s *Server) await(running context.Context) error {
	ctx, cancel := context.WithTimeout(running, 2*time.Minute)
	defer cancel()
	for {
		name := s.newName()
		err := s.makeBucket(ctx, name)
		if err == nil {
			_, err = s.Client.PutObject(ctx, name, "ready", strings.NewReader("ready"), 5, minio.PutObjectOptions{})
		}
		if err == nil || await.Sleep(ctx, 50*time.Millisecond) != nil {
			return err
		}
	}
}

func freePorts(n int) ([]int, error) {
	var ports []int
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer l.Close() // held until all are chosen, so that they differ
		ports = append(ports, l.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// Bucket makes an empty bucket and returns its URL, s3://NAME.
func (s *Server) Bucket(t testing.TB) string {
	t.Helper()
	name := s.newName()
	if err := s.makeBucket(t.Context(), name); err != nil {
		t.Fatal(err)
	}
	return "s3://" + name
}

func (s *Server) newName() string { return fmt.Sprintf("bucket-%d", s.buckets.Add(1)) }

// makeBucket also makes its volume. Once any volume exists, seaweedfs 4.18 holds
// writes until its master is 15 s old; this way Start takes that wait, not the test.
func (s *Server) makeBucket(ctx context.Context, name string) error {
	if err := s.Client.MakeBucket(ctx, name, minio.MakeBucketOptions{}); err != nil {
		return err
	}
	answer, err := http.Get(s.master + "/vol/grow?count=1&collection=" + name)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return fmt.Errorf("make a volume for %s: %s", name, answer.Status)
	}
	return nil
}

// Env returns the variables that lead a child process to the server. Put them
// after any inherited ones, which they override.
func (s *Server) Env() []string {
	return append(Isolated(s.URL), "AWS_ACCESS_KEY_ID="+AccessKey, "AWS_SECRET_ACCESS_KEY="+SecretKey)
}

// Setenv leads this process to the server, for the length of a test.
func (s *Server) Setenv(t testing.TB) { Setenv(t, s.Env()...) }

// Isolated returns variables that name an endpoint and shut off every source of
// credentials, so that a test reaches no cloud and uses nobody's own account.
func Isolated(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=", "AWS_ENDPOINT_URL_STS=", "AWS_REGION=" + Region, "AWS_DEFAULT_REGION=", "AWS_CA_BUNDLE=",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=", "AWS_SESSION_TOKEN=",
		"AWS_PROFILE=", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_WEB_IDENTITY_TOKEN_FILE=", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI=", "AWS_CONTAINER_CREDENTIALS_FULL_URI=",
	}
}

// Setenv sets variables given as NAME=VALUE, for the length of a test.
func Setenv(t testing.TB, env ...string) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}
