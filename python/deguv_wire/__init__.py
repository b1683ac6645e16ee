"""deguv's messages and calls, built from proto/ with protoc. Tests and benchmarks use them."""

import functools
import subprocess
import sys
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

ROOT = Path(__file__).resolve().parents[2]


@functools.cache
def _pool() -> Any:
    sources = [f"proto/{name}.proto" for name in ("learner", "protocol", "replay")]
    protoc = Path(sys.executable).with_name("protoc")
    compiled = subprocess.check_output([protoc, "-o/dev/stdout", *sources], cwd=ROOT)
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(compiled).file:
        pool.Add(file)
    return pool


def message(name: str) -> Any:
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(f"deguv.proto.{name}"))


def protocol_version() -> int:
    protocol = _pool().FindEnumTypeByName("deguv.proto.Protocol")
    return int(protocol.values_by_name["PROTOCOL_VERSION"].number)


def connect(address: str, credentials: Any = None, library: Any = grpc) -> Any:
    """A channel with a connection of its own. `library` may be grpc.aio."""
    options: list[tuple[str, object]] = [
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.enable_http_proxy", 0),
    ]
    if credentials is None:
        return library.insecure_channel(address, options)
    return library.secure_channel(address, credentials, options)


def call(channel: Any, name: str, raw: bytes | None = None, **fields: object) -> Any:
    """Calls a method such as "Learner.Join" with these fields, or else with raw bytes."""
    method = _pool().FindMethodByName(f"deguv.proto.{name}")
    start = channel.unary_stream if method.server_streaming else channel.unary_unary
    stub = start(
        "/deguv.proto." + name.replace(".", "/"),
        response_deserializer=message(method.output_type.name).FromString,
    )
    request = message(method.input_type.name)(**fields).SerializeToString() if raw is None else raw
    return stub(request, timeout=60)
