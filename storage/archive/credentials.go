package archive

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

// credentialsError means that no request was sent, for want of credentials.
type credentialsError string

func (e credentialsError) Error() string { return string(e) }

const giveCredentials = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give the pod a role"

// chain finds credentials in the order of the AWS SDKs. The library's own chain
// drops every error and goes on unsigned, or as whichever identity comes next;
// here a source that is set up and fails is reported.
type chain struct {
	source credentials.Provider // the one that has worked
}

func (c *chain) IsExpired() bool { return c.source == nil || c.source.IsExpired() }

func (c *chain) adopt(source credentials.Provider, value credentials.Value) {
	c.source = source
	secret.Remember("AWS", value.AccessKeyID, value.SecretAccessKey, value.SessionToken)
}

func (c *chain) Retrieve() (credentials.Value, error) {
	return c.RetrieveWithCredContext(&credentials.CredContext{})
}

func (c *chain) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	try := func(source credentials.Provider, cc *credentials.CredContext, failure string) (credentials.Value, error) {
		value, err := source.RetrieveWithCredContext(cc)
		if err == nil && (value.AccessKeyID == "" || value.SecretAccessKey == "") {
			err = errors.New("a key or its secret is missing")
		}
		if err != nil {
			return credentials.Value{}, credentialsError(failure + ": " + err.Error())
		}
		c.adopt(source, value)
		return value, nil
	}
	if os.Getenv("AWS_ACCESS_KEY_ID") != "" || os.Getenv("AWS_SECRET_ACCESS_KEY") != "" {
		return try(&credentials.EnvAWS{}, cc, "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "" {
		sts := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_STS"), os.Getenv("AWS_ENDPOINT_URL"))
		return try(&credentials.IAM{Endpoint: sts}, cc, "exchange AWS_WEB_IDENTITY_TOKEN_FILE for the role AWS_ROLE_ARN")
	}

	files := &credentials.FileAWSCredentials{}
	value, err := files.RetrieveWithCredContext(cc)
	if err == nil && value.AccessKeyID != "" {
		c.adopt(files, value)
		return value, nil
	}
	// The library has no error value for a profile that is not there.
	absent := err == nil || errors.Is(err, fs.ErrNotExist) && !strings.Contains(err.Error(), "SSO") || strings.Contains(err.Error(), `section "default" does not exist`)
	if profile := os.Getenv("AWS_PROFILE"); profile != "" || !absent {
		err = cmp.Or(err, errors.New("it has no keys, SSO role or credential_process"))
		return credentials.Value{}, credentialsError("read the AWS profile " + cmp.Or(profile, "default") + ": " + err.Error())
	}

	// These services are on the machine's own link, and never behind a proxy.
	local := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 5 * time.Second}
	cc = &credentials.CredContext{Client: local, Context: cmp.Or(cc.Context, context.Background())}
	if os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != "" || os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "" {
		return try(&credentials.IAM{}, cc, "get the container's AWS credentials")
	}
	if strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		return credentials.Value{}, credentialsError("found no AWS credentials; " + giveCredentials)
	}
	instance := &credentials.IAM{Endpoint: strings.TrimSuffix(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "/")}
	return try(instance, cc, "found no AWS credentials; "+giveCredentials+". The instance's role was tried last")
}
