# docker build --build-arg VERSION=$(git describe --tags --always --dirty) -t vakra .

# Go cross-compiles, so the build needs no emulator for another --platform.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
# The image forbids fetching a newer Go, which go.mod may ask for.
ENV GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/vakra-cluster/vakra/internal/version.stamp=$VERSION" \
    -o /out/vakra ./cmd/vakra

# Root certificates and time zones, and no shell.
FROM gcr.io/distroless/static-debian13:nonroot
ARG VERSION=dev
LABEL org.opencontainers.image.title=vakra org.opencontainers.image.version=$VERSION
COPY --from=build /out/vakra /usr/local/bin/vakra
COPY LICENSE /usr/share/doc/vakra/LICENSE
# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
WORKDIR /home/nonroot
ENTRYPOINT ["/usr/local/bin/vakra"]
