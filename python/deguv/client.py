"""Asking `deguv serve` for actions."""

import json
import secrets
from typing import Any

import grpc
import numpy as np
from numpy.typing import ArrayLike, NDArray

from deguv import wire


class PolicyClient:
    """One robot's episodes. The server keeps its frame stack and its past commands.

    `intrinsics` are the camera's (fx, fy, cx, cy), and `credentials` a folder from `deguv certs`.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:7200",
        *,
        intrinsics: wire.Intrinsics | None = None,
        credentials: wire.Folder = None,
        insecure: bool = False,
        timeout: float = 5.0,
    ) -> None:
        self._address, self._intrinsics, self._timeout = address, intrinsics, timeout
        self._channel = wire.connect(address, credentials, insecure)
        self._methods = wire.methods("Policy")
        self._stubs = {
            name: self._channel.unary_unary(
                f"/deguv.proto.Policy/{name}", request.SerializeToString, reply.FromString
            )
            for name, (request, reply) in self._methods.items()
        }
        self._id = 1 + secrets.randbits(63)
        self._decision = 0
        self.mask: NDArray[np.float32] | None = None
        """That of the last `act`, if it asked for one."""
        reply = self._call("GetCard", self._methods["GetCard"][0](), wait_for_ready=True)
        self.card: dict[str, Any] = json.loads(reply.card)
        """The exported file's metadata."""

    def reset(self) -> None:
        """Makes the next picture the first of an episode."""
        self._decision = 0

    def act(
        self,
        colour: ArrayLike,
        depth: ArrayLike | None = None,
        proprioception: ArrayLike | None = None,
        *,
        bgr: bool = False,
        with_mask: bool = False,
    ) -> NDArray[np.float32]:
        """From uint8 [H, W, 3], and [H, W] in uint16 millimetres or floating-point metres.

        Raises ValueError for input that the policy cannot take, and ConnectionError if no answer
        comes. After either, `act` may be called again.
        """
        request = self._methods["Act"][0](
            client=self._id, decision=self._decision, wants_mask=with_mask
        )
        encoding = "bgr8" if bgr else "rgb8"
        wire.fill_observation(
            request.observation, colour, depth, proprioception, self._intrinsics, encoding
        )
        reply = self._call("Act", request)
        self._decision += 1
        size = self.card["image_size"]
        self.mask = np.array(reply.mask, np.float32).reshape(size, size) if with_mask else None
        return np.array(reply.action, np.float32)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> "PolicyClient":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _call(self, name: str, request: Any, **options: bool) -> Any:
        try:
            return self._stubs[name](request, timeout=self._timeout, **options)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.INVALID_ARGUMENT:
                raise ValueError(error.details()) from None
            if error.code() == grpc.StatusCode.FAILED_PRECONDITION:
                raise RuntimeError(f"{error.details()}; call reset()") from None
            raise ConnectionError(f"the policy at {self._address}: {error.details()}") from None
