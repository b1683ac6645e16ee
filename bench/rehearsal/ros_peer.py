"""The rest of a ROS 2 graph: Fast DDS carries the messages, and rosbags encodes them.

Fast DDS announces itself on every interface, so use this only in a network namespace.
"""

import ctypes
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.typesys import Stores, get_typestore

CAMERA = "/camera/camera"
WRITTEN = {
    f"{CAMERA}/color/image_raw": "sensor_msgs/msg/Image",
    f"{CAMERA}/aligned_depth_to_color/image_raw": "sensor_msgs/msg/Image",
    f"{CAMERA}/color/camera_info": "sensor_msgs/msg/CameraInfo",
    "/deguv/enable": "std_msgs/msg/Bool",
}
READ = {
    "twist": "geometry_msgs/msg/TwistStamped",
    "delta_pose": "geometry_msgs/msg/PoseStamped",
    "gripper": "std_msgs/msg/Float64",
    "masked_image": "sensor_msgs/msg/Image",
}
STORE = get_typestore(Stores.ROS2_JAZZY)


def library_path() -> Path:
    return Path(os.environ["DEGUV_BUILD_DIR"], "libfast_dds.so")


def _message(kind: str, *fields: object) -> Any:
    types: Any = STORE.types
    return types[kind](*fields)


def _names(topic: str, kind: str) -> tuple[bytes, bytes]:
    package, _, name = kind.split("/")
    return f"rt{topic}".encode(), f"{package}::msg::dds_::{name}_".encode()


def _header(stamp: float) -> Any:
    time = _message("builtin_interfaces/msg/Time", int(stamp), int(stamp % 1 * 1e9))
    return _message("std_msgs/msg/Header", time, "camera_color_optical_frame")


def _image(header: Any, pixels: NDArray[Any], encoding: str, padding: int) -> Any:
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, [(0, 0), (0, padding)], constant_values=255) if padding else rows
    fields = *pixels.shape[:2], encoding, 0, rows.shape[1], rows.ravel()
    return _message("sensor_msgs/msg/Image", header, *fields)


class RosPeer:
    """A RealSense driver, a user who enables motion, and a listener to `deguv ros`."""

    def __init__(self, reliable_camera: bool = True) -> None:
        dds = self._dds = ctypes.CDLL(str(library_path()))
        dds.Join.restype = dds.Advertise.restype = dds.Subscribe.restype = ctypes.c_void_p
        dds.Write.restype = ctypes.c_bool
        own = self._participant = ctypes.c_void_p(dds.Join())
        self._writers = [
            ctypes.c_void_p(dds.Advertise(own, *_names(*row), reliable_camera or "Bool" in row[1]))
            for row in WRITTEN.items()
        ]
        self._readers = {
            name: ctypes.c_void_p(dds.Subscribe(own, *_names(f"/deguv/{name}", kind)))
            for name, kind in READ.items()
        }
        self._room = ctypes.create_string_buffer(1 << 18)

    def close(self) -> None:
        self._dds.Leave(self._participant)

    def listeners(self) -> list[int]:
        """Of each topic in WRITTEN."""
        return [self._dds.Listeners(writer) for writer in self._writers]

    def show(
        self,
        colour: NDArray[Any],
        depth: NDArray[Any],
        focal_length: float,
        stamp: float,
        encodings: tuple[str, str] = ("rgb8", "16UC1"),
        padding: int = 0,
    ) -> None:
        header, (height, width) = _header(stamp), depth.shape
        f, x, y = focal_length, (width - 1) / 2, (height - 1) / 2
        lens = np.array([[f, 0, x, 0], [0, f, y, 0], [0, 0, 1, 0]])
        whole = _message("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False)
        matrices = np.zeros(5), lens[:, :3].ravel(), np.eye(3).ravel(), lens.ravel()
        info = header, height, width, "plumb_bob", *matrices, 0, 0, whole
        self._write(2, _message("sensor_msgs/msg/CameraInfo", *info))
        self._write(0, _image(header, colour, encodings[0], padding))
        self._write(1, _image(header, depth, encodings[1], padding))

    def enable(self, on: bool = True) -> None:
        self._write(3, _message("std_msgs/msg/Bool", on))

    def take(self, name: str) -> list[Any]:
        """What has come on one of READ since the last call."""
        messages = []
        room = self._room, ctypes.c_size_t(len(self._room))
        while size := self._dds.Take(self._readers[name], *room):
            messages.append(STORE.deserialize_cdr(ctypes.string_at(self._room, size), READ[name]))
        return messages

    def _write(self, index: int, message: Any) -> None:
        data = bytes(STORE.serialize_cdr(message, message.__msgtype__))
        data += bytes(-len(data) % 4)
        if not self._dds.Write(self._writers[index], data, ctypes.c_size_t(len(data))):
            raise RuntimeError(f"Fast DDS did not send on {list(WRITTEN)[index]}")


def seconds(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def velocities(message: Any) -> NDArray[np.float64]:
    parts = message.twist.linear, message.twist.angular
    return np.array([getattr(part, axis) for part in parts for axis in "xyz"])
