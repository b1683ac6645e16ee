"""Offering an environment, or a real robot, to `deguv train` and `deguv actor`."""

import contextlib
import json
import logging
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
import gymnasium
import numpy as np

from deguv import wire
from deguv.adapter import Adapter
from deguv.exports import read_card

AnyEnv = gymnasium.Env[Any, Any]
MOST_INSTANCES = 256
ABANDONED_SECONDS = 60
_THREADS = 64
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Two offers must not share a port.
    ("grpc.http2.max_ping_strikes", 0),  # deguv pings during a slow call.
    ("grpc.max_receive_message_length", 1 << 16),
]


class _RefusalError(Exception):
    """Its arguments are a status code and a message."""


class _Instance:
    """One environment on a thread of its own, as OpenGL and many drivers need."""

    def __init__(self, make: Callable[[], AnyEnv]) -> None:
        self._make = make
        self._env: AnyEnv | None = None
        self._thread = ThreadPoolExecutor(1)
        self.episode = 0
        self.used = 0.0
        self.seen: Any = None

    def run(self, work: Callable[[AnyEnv], Any]) -> Any:
        def on_thread() -> Any:
            if self._env is None:
                self._env = self._make()
            return work(self._env)

        self.used = float("inf")
        try:
            return self._thread.submit(on_thread).result()
        finally:
            self.used = time.monotonic()

    def close(self) -> None:
        if self._env is not None:
            self.run(lambda env: env.close())
        self._thread.shutdown()


class Offer:
    """Serves an environment in the background, until closed. See `offer` for the arguments."""

    def __init__(
        self,
        environment: AnyEnv | Callable[[], AnyEnv],
        address: str = "127.0.0.1:7300",
        *,
        name: str | None = None,
        horizon: int | None = None,
        like: str | os.PathLike[str] | None = None,
        intrinsics: wire.Intrinsics | None = None,
        credentials: wire.Folder = None,
        insecure: bool = False,
    ) -> None:
        self._single = isinstance(environment, gymnasium.Env)
        self._make = (
            (lambda: environment) if isinstance(environment, gymnasium.Env) else environment
        )
        self._intrinsics = intrinsics
        self._lock = threading.Lock()
        self._instances = [_Instance(self._make)]
        self._adapter: Adapter = self._instances[0].run(Adapter)
        self._offer = self._instances[0].run(lambda env: self._describe(env, name, horizon, like))
        self.task = f"remote/{self._offer.name}"

        work = {
            "GetOffer": lambda _, reply: reply.CopyFrom(self._offer),
            "Reset": self._reset,
            "Step": self._step,
            "End": self._end,
        }
        handlers = {
            name: _handler(work[name], *types)
            for name, types in wire.methods("Environment").items()
        }
        service = grpc.method_handlers_generic_handler("deguv.proto.Environment", handlers)
        self._server = grpc.server(
            ThreadPoolExecutor(_THREADS), [service], options=_OPTIONS, maximum_concurrent_rpcs=1024
        )
        self.address = wire.listen(self._server, address, credentials, insecure)
        self._server.start()

    def wait(self) -> None:
        self._server.wait_for_termination()

    def close(self) -> None:
        self._server.stop(grace=1).wait()
        for instance in self._instances:
            instance.close()

    def __enter__(self) -> "Offer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _describe(
        self, env: AnyEnv, name: str | None, horizon: int | None, like: wire.Folder
    ) -> Any:
        adapter, spec = self._adapter, env.spec
        horizon = horizon or (spec and spec.max_episode_steps) or getattr(env, "horizon", None)
        if not horizon:
            raise ValueError("the environment has no time limit: give horizon=STEPS")
        rig = {
            "control_rate": 0,
            "camera": {"aspect": adapter.aspect},
            "actions": [{"size": adapter.action_size}],
        }
        if like is not None:
            theirs = read_card(like)["rig"]
            size = sum(part["size"] for part in theirs["actions"])
            if size != adapter.action_size:
                raise ValueError(f"{like} has {size} actions, and this has {adapter.action_size}")
            rig = theirs
        return wire.message("Offer")(
            name=re.sub(r"[^A-Za-z0-9_.-]", "-", name or (spec.id if spec else type(env).__name__)),
            horizon=horizon,
            has_depth=adapter.has_depth,
            proprioception=adapter.proprioception,
            single=self._single,
            rig=json.dumps(rig),
        )

    def _find(self, episode: int) -> _Instance | None:
        return next((one for one in self._instances if one.episode == episode), None)

    def _claim(self, episode: int) -> _Instance:
        with self._lock:
            instance = self._find(episode) or self._find(0)
            oldest = min(self._instances, key=lambda one: one.used)
            if instance is None and time.monotonic() - oldest.used > ABANDONED_SECONDS:
                instance = oldest
            if instance is None:
                if len(self._instances) == (1 if self._single else MOST_INSTANCES):
                    raise _RefusalError(grpc.StatusCode.RESOURCE_EXHAUSTED, "it is in an episode")
                instance = _Instance(self._make)
                self._instances.append(instance)
            instance.episode, instance.used = episode, float("inf")
            return instance

    def _show(self, env: AnyEnv, instance: _Instance, observation: Any) -> None:
        senses = self._adapter.sense(env, instance.seen)
        wire.fill_observation(observation, *senses, self._intrinsics)

    def _reset(self, request: Any, reply: Any) -> None:
        if request.name != self._offer.name or request.episode == 0:
            raise _RefusalError(grpc.StatusCode.FAILED_PRECONDITION, f"it offers {self.task}")
        instance = self._claim(request.episode)

        def reset(env: AnyEnv) -> None:
            instance.seen = env.reset(seed=request.seed)[0]
            self._show(env, instance, reply)

        instance.run(reset)

    def _step(self, request: Any, reply: Any) -> None:
        instance = self._find(request.episode) if request.episode else None
        if instance is None:
            raise _RefusalError(grpc.StatusCode.FAILED_PRECONDITION, "the episode is not known")
        action = np.array(request.action, np.float32)
        if action.size not in (0, self._adapter.action_size) or not (np.abs(action) <= 1).all():
            wanted = f"an action is {self._adapter.action_size} numbers from -1 to 1"
            raise _RefusalError(grpc.StatusCode.INVALID_ARGUMENT, wanted)

        def step(env: AnyEnv) -> None:
            if action.size:
                instance.seen, reward, ended, cut, info = env.step(self._adapter.action(action))
                reply.reward, reply.terminated, reply.truncated = (
                    float(reward),
                    bool(ended),
                    bool(cut),
                )
                if (success := info.get("success", info.get("is_success"))) is not None:
                    reply.success = bool(success)
            if request.wants_observation or reply.terminated or reply.truncated:
                self._show(env, instance, reply.observation)

        instance.run(step)

    def _end(self, request: Any, _: Any) -> None:
        with self._lock:
            if instance := self._find(request.episode):
                instance.episode = 0


def _handler(work: Callable[[Any, Any], None], request_type: Any, reply_type: Any) -> Any:
    def handle(request: Any, context: Any) -> Any:
        reply = reply_type()
        try:
            work(request, reply)
        except _RefusalError as refusal:
            context.abort(*refusal.args)
        except Exception as error:
            logging.getLogger(__name__).exception("the environment failed")
            context.abort(grpc.StatusCode.UNKNOWN, f"{type(error).__name__}: {error}"[:1000])
        return reply

    return grpc.unary_unary_rpc_method_handler(
        handle, request_type.FromString, reply_type.SerializeToString
    )


def offer(
    environment: AnyEnv | Callable[[], AnyEnv], address: str = "127.0.0.1:7300", **options: Any
) -> None:
    """Serves until Ctrl-C. Give a function that makes environments, or one alone for a robot.

    name: the task is "remote/" and this; by default the environment's id.
    horizon: steps in an episode; by default the environment's own limit.
    like: an exported policy whose camera and controls these are, to fine-tune or replace it.
    intrinsics: the camera's (fx, fy, cx, cy), to cut out that policy's field of view.
    credentials, insecure: for any address but loopback, a folder from `deguv certs`, or True.
    """
    with Offer(environment, address, **options) as served, contextlib.suppress(KeyboardInterrupt):
        command = f"deguv train --task {served.task} --environment {served.address}"
        print(f"offering an environment for: {command}", file=sys.stderr, flush=True)
        served.wait()
