"""Where a gateway is, and what lets an agent in."""

import ipaddress
import os
import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from vakra._errors import SetupError

_ADDRESS = re.compile(
    r"(?P<scheme>https?://)?(?P<host>[\w.-]+|\[[\da-fA-F:.]+\]):(?P<port>\d{1,5})(?:/(?P<key>\w*))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Access:
    host: str
    port: int
    key: str = field(repr=False)
    token: str = field(repr=False)
    ca: str = field(repr=False)  # PEM. It turns on TLS

    @property
    def target(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def tls(self) -> ssl.SSLContext | None:
        return ssl.create_default_context(cadata=self.ca) if self.ca else None


def find_access(
    address: str, ca: str | os.PathLike[str] | None, token: str | None, insecure: bool
) -> Access:
    """Check an address, and take what was not given from the environment."""
    parts = _ADDRESS.fullmatch(address.strip())
    if not parts or not 0 < int(parts["port"]) < 1 << 16:
        # It is not quoted, since it may hold a key.
        raise SetupError(
            "the address is not HOST:PORT or HOST:PORT/KEY; "
            'give what vakra prints after "Remote agents connect to", or what vakra env prints'
        )
    key = parts["key"] or ""
    token = (os.environ.get("VAKRA_TOKEN", "") if token is None else token).strip()
    access = Access(
        host=parts["host"].strip("[]"),
        port=int(parts["port"]),
        key=key,
        token="" if key else token,  # a port with a key knows no tokens
        ca=_read_ca(os.environ.get("VAKRA_TLS_CA", "") if ca is None else ca),
    )
    if parts["scheme"] == "https://" and not access.ca:
        raise SetupError(f"{access.target} speaks TLS; name the cluster's ca.crt in VAKRA_TLS_CA")
    if not re.fullmatch(r"[!-~]*", access.token):
        raise SetupError(
            "VAKRA_TOKEN is not one word of ASCII; give what `vakra credentials token` printed"
        )
    if (key or token) and not (access.ca or access.is_loopback or insecure):
        raise SetupError(
            f"the {'key' if key else 'token'} would reach {access.target} unencrypted; "
            "name the cluster's ca.crt in VAKRA_TLS_CA, or give --insecure"
        )
    return access


def _read_ca(path: str | os.PathLike[str]) -> str:
    if not path:
        return ""
    try:
        pem = Path(path).read_bytes().decode("ascii", "ignore")
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError):
        why = "holds no certificate"
    except OSError as error:
        why = f"cannot be read: {error.strerror}"
    else:
        return pem
    raise SetupError(f"VAKRA_TLS_CA: {path} {why}; want the cluster's ca.crt, in PEM")
