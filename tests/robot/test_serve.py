import signal

import numpy as np
import onnxruntime
import pytest

import deguv
from program import assert_refused, metric, run_json


@pytest.fixture
def serve(lift, start):
    def start_server(*arguments):
        server = start("serve", lift / "policy.onnx", "--listen=127.0.0.1:0", *arguments)
        return server, server.says(r"policy: listening on (\S+)\n")

    return start_server


def test_each_client_has_its_own_stack_and_commands(lift, serve):
    server, address = serve()
    session = onnxruntime.InferenceSession(lift / "policy.onnx")
    robots = [(deguv.make(lift / "policy.onnx"), deguv.PolicyClient(address)) for _ in range(2)]
    for episode in range(2):
        seen = [env.reset(seed=2 * episode + i)[0] for i, (env, _) in enumerate(robots)]
        for _, client in robots:
            client.reset()
        for _ in range(10):
            for i, (env, client) in enumerate(robots):
                action = client.act(seen[i]["colour"][-1], seen[i]["depth"][-1], with_mask=True)
                expected, masks = session.run(None, seen[i])
                assert action == pytest.approx(expected, abs=1e-5)
                assert client.mask == pytest.approx(masks[-1], abs=1e-5)
                seen[i] = env.step(action)[0]
    assert (metric(server, "serve_actions_total"), metric(server, "serve_clients")) == (40, 2)
    server.finish(signal.SIGTERM)


def test_a_cameras_picture_is_cut_to_the_training_view(lift, serve):
    _, address = serve()
    seen, _ = deguv.make(lift / "policy.onnx").reset(seed=1)
    small = seen["colour"][-1], seen["depth"][-1]
    margins = [(10, 150), (170, 150)]
    colour, depth = (
        np.pad(a.repeat(10, 0).repeat(10, 1), margins + [(0, 0)] * (a.ndim - 2)) for a in small
    )
    focal_length = 160 / np.tan(np.radians(22.5))
    client = deguv.PolicyClient(address, intrinsics=(focal_length, focal_length, 329.5, 169.5))
    action = client.act(colour[..., ::-1], depth / 1000, bgr=True)
    assert action == pytest.approx(deguv.PolicyClient(address).act(*small), abs=1e-6)


def test_bad_pictures_yield_no_action_and_leave_no_trace(lift, serve):
    server, address = serve()
    seen, _ = deguv.make(lift / "policy.onnx").reset(seed=1)
    colour, depth = seen["colour"][-1], seen["depth"][-1]
    client, undisturbed = deguv.PolicyClient(address), deguv.PolicyClient(address)
    for arguments, words in [
        ((colour[:16], depth[:16]), "it needs 32 x 32"),
        ((colour, depth[:16]), "align it"),
        ((colour,), "needs a depth picture"),
        ((colour, depth.astype(float)), "metres in 32FC1"),
        ((colour, depth, [1.0]), "0 numbers of proprioception"),
        ((colour / 255, depth), "must be uint8"),
        ((colour, depth.astype(int)), "uint16 millimetres"),
    ]:
        with pytest.raises(ValueError, match=words):
            client.act(*arguments)
        assert np.array_equal(client.act(colour, depth), undisturbed.act(colour, depth))
    assert metric(server, "serve_refusals_total") == 5


def test_beyond_loopback_it_takes_the_clusters_credentials(lift, serve, credentials, tmp_path):
    assert_refused(lift, ["serve", "policy.onnx", "--listen=0.0.0.0:0"], "--credentials")
    _, address = serve("--credentials", credentials)
    assert deguv.PolicyClient(address, credentials=credentials).card["image_size"] == 32
    run_json("certs", tmp_path / "other")
    for folder in (None, tmp_path / "other"):
        with pytest.raises(ConnectionError):
            deguv.PolicyClient(address, credentials=folder, timeout=0.5)
