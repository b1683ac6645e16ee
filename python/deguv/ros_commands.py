"""The commands of `deguv ros`, read through Cyclone DDS with no ROS installation."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from cyclonedds.core import Policy, Qos
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import IdlStruct
from cyclonedds.idl.types import array, float64, int32, uint32
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic
from numpy.typing import NDArray

_LOCAL = """
<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>
<Discovery>
  <ParticipantIndex>auto</ParticipantIndex>
  <MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>
  <Peers><Peer address="127.0.0.1"/></Peers>
</Discovery>"""


# On the wire a message is its fields in order, however they nest.
@dataclass
class _Twist(IdlStruct, typename="geometry_msgs::msg::dds_::TwistStamped_"):
    sec: int32
    nanosec: uint32
    frame_id: str
    values: array[float64, 6]  # type: ignore[type-arg, valid-type]


@dataclass
class _Float(IdlStruct, typename="std_msgs::msg::dds_::Float64_"):
    data: float64


class RosCommands:
    def __init__(self, namespace: str = "/deguv", subnet: bool = False) -> None:
        domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
        self._domain = None if subnet else Domain(domain, _LOCAL)
        participant = DomainParticipant(domain)
        newest = Qos(Policy.Reliability.Reliable(0), Policy.History.KeepLast(1))
        self._readers = [
            DataReader(
                participant, Topic(participant, f"rt/{namespace.strip('/')}/{name}", kind), newest
            )
            for name, kind in (("twist", _Twist), ("gripper", _Float))
        ]

    def take(self) -> tuple[NDArray[np.float64] | None, float | None]:
        news: list[Any] = [next(iter(reader.take()), None) for reader in self._readers]
        twist, closure = news
        return (
            np.array(twist.values) if isinstance(twist, _Twist) else None,
            closure.data if isinstance(closure, _Float) else None,
        )
