"""One connection to a gateway's AgentService.

It uses gRPC's blocking API, so it works whatever an agent does to its event loop.
"""

from typing import Any

import grpc

from vakra import _wire
from vakra._access import Access

_PROBE_SECONDS = 10

_OPTIONS = [
    ("grpc.max_receive_message_length", -1),  # a tool may return a whole table
    # A lost machine closes no connection. These are the gateway's own times.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),  # a new pod has a new address
    ("grpc.use_local_subchannel_pool", 1),
    # The relay cannot use a proxy, and a key must not reach one.
    ("grpc.enable_http_proxy", 0),
]


class Gateway:
    """Safe for concurrent use. Once it is closed, every call fails with RpcError."""

    def __init__(self, access: Access) -> None:
        if access.ca:
            roots = grpc.ssl_channel_credentials(access.ca.encode())
            self._channel = grpc.secure_channel(access.target, roots, _OPTIONS)
        else:
            self._channel = grpc.insecure_channel(access.target, _OPTIONS)
        bearer = access.key or access.token
        # gRPC's own call credentials work only over TLS.
        self._metadata = (("authorization", f"Bearer {bearer}"),) if bearer else ()

    def claim(self, **fields: str | bool) -> Any:
        """Return the stream, which holds its episode until it is cancelled."""
        request = _wire.ClaimRequest(shortlist=True, **fields)
        return self._send("unary_stream", "Claim", request, _wire.ClaimResponse)

    def call_tool(self, token: str, name: str, arguments: str) -> Any:
        request = _wire.CallToolRequest(
            token=token, name=_wire.valid(name), arguments=_wire.valid(arguments)
        )
        return self._send("unary_unary", "CallTool", request, _wire.CallToolResponse)

    def answer(self, token: str, **fields: str) -> Any:
        texts = {name: _wire.valid(text) for name, text in fields.items()}
        request = _wire.AnswerRequest(token=token, **texts)
        return self._send("unary_unary", "Answer", request, _wire.AnswerResponse)

    def why_unreachable(self) -> str:
        """Return nothing if something answers, even with a refusal."""
        try:
            check: Any = self._channel.unary_unary("/grpc.health.v1.Health/Check")
            check(b"", metadata=self._metadata, timeout=_PROBE_SECONDS)
        except grpc.RpcError as error:
            silent = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
            if error.code() in silent:
                return error.details() or "no reply"
        except ValueError:
            return "the connection is closed"
        return ""

    def close(self) -> None:
        """Give back every episode that is held."""
        self._channel.close()

    def _send(self, kind: str, method: str, request: Any, reply: Any) -> Any:
        try:
            path = f"/{_wire.SERVICE}/{method}"
            send = getattr(self._channel, kind)(path, None, reply.FromString)
            return send(request.SerializeToString(), metadata=self._metadata)
        except ValueError as error:  # which is how gRPC says that it is closed
            raise _Closed from error


class _Closed(grpc.RpcError):
    def code(self) -> grpc.StatusCode:
        return grpc.StatusCode.CANCELLED

    def details(self) -> str:
        return "the connection is closed"
