"""AgentService's messages, from the descriptors that `make generate` writes.

protoc's Python refuses any protobuf older than itself, and takes its names in a pool
that the whole process shares. Descriptors load on every version, in a pool of our own.
"""

from importlib.resources import files
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, struct_pb2

SERVICE = "vakra.v1.AgentService"

_pool: Any = descriptor_pool.DescriptorPool()
_pool.AddSerializedFile(struct_pb2.DESCRIPTOR.serialized_pb)
_descriptors = files("vakra").joinpath("agent.binpb").read_bytes()
for _file in descriptor_pb2.FileDescriptorSet.FromString(_descriptors).file:
    _pool.AddSerializedFile(_file.SerializeToString())

_factory: Any = message_factory
_class_of = (
    getattr(_factory, "GetMessageClass", None)  # since 4.22
    or _factory.MessageFactory(_pool).GetPrototype
)


def _message(name: str) -> Any:
    return _class_of(_pool.FindMessageTypeByName(f"vakra.v1.{name}"))


ClaimRequest = _message("ClaimRequest")
ClaimResponse = _message("ClaimResponse")
CallToolRequest = _message("CallToolRequest")
CallToolResponse = _message("CallToolResponse")
AnswerRequest = _message("AnswerRequest")
AnswerResponse = _message("AnswerResponse")


def status_name(number: int) -> str:
    """Name a status as the outputs do."""
    value = _pool.FindEnumTypeByName("vakra.v1.Status").values_by_number.get(number)
    return value.name.removeprefix("STATUS_").lower() if value else f"status_{number}"


def valid(text: str) -> str:
    """Mend half of a surrogate pair, which JSON can hold and protobuf cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
