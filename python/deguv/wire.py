"""The messages of proto/, and gRPC connections that are as safe as the cluster's."""

import ipaddress
import os
from importlib import resources
from pathlib import Path
from typing import Any

import grpc
import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from numpy.typing import ArrayLike, NDArray

Folder = str | os.PathLike[str] | None
Intrinsics = tuple[float, float, float, float]  # fx, fy, cx, cy

_POOL = descriptor_pool.DescriptorPool()
_DESCRIPTORS = resources.files("deguv").joinpath("messages.binpb").read_bytes()
for _file in descriptor_pb2.FileDescriptorSet.FromString(_DESCRIPTORS).file:
    _POOL.Add(_file)


def message(name: str) -> Any:
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"deguv.proto.{name}"))


def methods(service: str) -> dict[str, tuple[Any, Any]]:
    """Each method's request and reply."""
    return {
        method.name: (message(method.input_type.name), message(method.output_type.name))
        for method in _POOL.FindServiceByName(f"deguv.proto.{service}").methods
    }


def _describe(picture: Any, pixels: NDArray[Any], encoding: str) -> None:
    picture.encoding = encoding
    picture.height, picture.width = pixels.shape[:2]
    picture.data = pixels.tobytes()


def fill_observation(
    seen: Any,
    colour: ArrayLike,
    depth: ArrayLike | None,
    proprioception: ArrayLike | None,
    intrinsics: Intrinsics | None,
    encoding: str = "rgb8",
) -> None:
    colour = np.asarray(colour)
    if colour.dtype != np.uint8 or colour.ndim != 3 or colour.shape[2] != 3:
        raise ValueError(f"colour must be uint8 [H, W, 3], not {colour.dtype} {colour.shape}")
    _describe(seen.colour, colour, encoding)
    if depth is not None:
        depth = np.asarray(depth)
        if depth.ndim == 3 and depth.shape[2] == 1:
            depth = depth[..., 0]
        if depth.ndim == 2 and depth.dtype == np.uint16:
            _describe(seen.depth, depth, "16UC1")
        elif depth.ndim == 2 and depth.dtype.kind == "f":
            _describe(seen.depth, depth.astype(np.float32, copy=False), "32FC1")
        else:
            raise ValueError(
                "depth must be [H, W], as uint16 millimetres or floating-point metres, "
                f"not {depth.dtype} {depth.shape}"
            )
    if proprioception is not None:
        seen.proprioception.extend(np.ravel(proprioception).tolist())
    if intrinsics is not None:
        lens = seen.intrinsics
        lens.fx, lens.fy, lens.cx, lens.cy = intrinsics


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _keys(address: str, credentials: Folder, insecure: bool) -> list[bytes] | None:
    """The authority, the key and the certificate, or None where the address may go without."""
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f"{address!r} is not HOST:PORT")
    if credentials is not None and insecure:
        raise ValueError("credentials and insecure exclude each other")
    if credentials is not None:
        return [Path(credentials, name).read_bytes() for name in ("ca.crt", "tls.key", "tls.crt")]
    if not insecure and not _is_loopback(host):
        raise ValueError(
            f"{address} is not loopback: give credentials from `deguv certs`, or insecure=True"
        )
    return None


def connect(address: str, credentials: Folder, insecure: bool) -> Any:
    options: list[tuple[str, object]] = [("grpc.enable_http_proxy", 0)]
    keys = _keys(address, credentials, insecure)
    if keys is None:
        return grpc.insecure_channel(address, options)
    options.append(("grpc.ssl_target_name_override", "deguv"))  # As every certificate is named.
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(*keys), options)


def listen(server: Any, address: str, credentials: Folder, insecure: bool) -> str:
    """Returns the address, with its port chosen if that was 0."""
    keys = _keys(address, credentials, insecure)
    if keys is None:
        port = server.add_insecure_port(address)
    else:
        mutual = grpc.ssl_server_credentials([keys[1:]], keys[0], require_client_auth=True)
        port = server.add_secure_port(address, mutual)
    return f"{address.rpartition(':')[0]}:{port}"
