"""How the examples connect: with TLS if VAKRA_TLS_CA names the cluster's ca.crt,
and then with the token in VAKRA_TOKEN. Without TLS no token is sent.
An address is HOST:PORT, or the HOST:PORT/KEY that vakra run prints."""

import os
import ssl
import sys
from pathlib import Path
from typing import Any

CA = os.environ.get("VAKRA_TLS_CA", "")
TOKEN = os.environ.get("VAKRA_TOKEN", "").strip()
if TOKEN and not CA:
    sys.exit("VAKRA_TOKEN would be sent unencrypted; set VAKRA_TLS_CA too")


def grpc_channel(address: str) -> Any:
    import grpc  # type: ignore[import-untyped]

    address, _, key = address.partition("/")
    options = [("grpc.max_receive_message_length", -1)]
    if CA:
        credentials = grpc.ssl_channel_credentials(Path(CA).read_bytes())
        channel = grpc.secure_channel(address, credentials, options)
    else:
        channel = grpc.insecure_channel(address, options)
    token = key or TOKEN

    # gRPC's own call credentials work only over TLS.
    class Bearer(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):  # type: ignore[misc]
        def intercept_unary_unary(self, send: Any, call: Any, request: Any) -> Any:
            metadata = [("authorization", f"Bearer {token}")]
            return send(call._replace(metadata=metadata), request)

        intercept_unary_stream = intercept_unary_unary

    return grpc.intercept_channel(channel, Bearer()) if token else channel


def http_client(address: str) -> Any:
    import httpx

    url = f"{'https' if CA else 'http'}://{address}"
    http = httpx.Client(base_url=url, **httpx_settings())
    try:
        http.head("/")  # any reply will do
    except httpx.TransportError as error:
        sys.exit(f"cannot connect to {address}: {error}")
    return http


def httpx_settings() -> dict[str, Any]:
    """For an httpx client, whether it claims, speaks MCP or is an OpenAI client's."""
    return {
        "verify": ssl.create_default_context(cafile=CA) if CA else True,
        "headers": {"Authorization": f"Bearer {TOKEN}"} if TOKEN else {},
        "timeout": None,
    }
