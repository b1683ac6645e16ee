"""Textures, videos and colours from folders, laid out as the benchmarks lay them out."""

import subprocess

import numpy as np
import pytest
import torch
from PIL import Image

from program import BUILD, assert_refused, briefly, run_json, settings

TEAL, PINK = (20, 160, 140), (230, 40, 150)


def video(path, colour, *options, size="64x48"):
    path.parent.mkdir(parents=True, exist_ok=True)
    source = f"color=0x{bytes(colour).hex()}:size={size}:duration=0.2"
    ffmpeg = next(BUILD.parent.glob("env-*/bin/ffmpeg"))
    subprocess.run([ffmpeg, "-v", "error", "-f", "lavfi", "-i", source, *options, path], check=True)


def image(path, colour, mode="RGB"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new(mode, (30, 20), colour).save(path)


def preview(folder, task, mode, scenes=1, **keys):
    """The set that the mode says it used, and each scene's picture."""
    options = "--task", task, "--modes", mode, "--scenes", scenes, *settings(image_size=128, **keys)
    result = run_json("preview", *options, "--out", folder / "sheet.png")
    sheet = np.array(Image.open(folder / "sheet.png"), dtype=int)
    return result["modes"][mode]["pictures"], [
        sheet[18 + 132 * i :, 4:][:128, :128] for i in range(scenes)
    ]


def near(colour):
    return pytest.approx(colour, abs=6)


def test_videos_of_any_codec_and_size_play_in_order(tmp_path):
    own = tmp_path / "own"
    files = {
        "clip 1.MP4": ("-c:v", "libopenh264"),
        "clip 2%d.webm": ("-c:v", "libvpx-vp9", "-s", "33x17"),
        "clip 3.avi": ("-c:v", "mjpeg"),
        "clip 4.mkv": ("-c:v", "ffv1", "-pix_fmt", "yuv444p10le", "-s", "1920x1080"),
        "clip 10.mov": ("-c:v", "mpeg4"),
    }
    colours = [(40 * i + 20, 100, 200 - 40 * i) for i in range(len(files))]
    for (name, options), colour in zip(files.items(), colours, strict=True):
        video(own / name, colour, *options)
    (own / "notes.txt").write_text("stray")
    (own / "._clip 1.MP4").write_text("left by a Mac")
    source, scenes = preview(tmp_path, "dmc/finger-spin", "video_easy", 5, video_folder=own)
    assert source == f"videos in {own}"
    for scene, colour in zip(scenes, colours, strict=True):
        assert scene[0, 0] == near(colour)


@pytest.mark.parametrize(
    ("name", "mode", "colour"),
    [("a.PNG", "I;16", 0x6464), ("a.jpeg", "L", 100), ("b/a.png", "RGBA", (100, 100, 100, 30))],
)
def test_ordinary_images_serve_as_textures(name, mode, colour, tmp_path):
    image(tmp_path / "own" / name, colour, mode)
    (tmp_path / "own/Thumbs.db").write_text("stray")
    _, (scene,) = preview(tmp_path, "robosuite/Lift", "easy", texture_folder=tmp_path / "own")
    assert scene[110, 64] == near((100, 100, 100))


def test_rl_vigens_scenes_take_its_textures_and_its_swapped_videos(tmp_path):
    root = tmp_path / "RL-ViGen"
    for number in range(1, 41):
        image(root / f"third_party/textures/custom{number:02}.png", (6 * number, 0, 0))
    for number in range(10):
        video(root / f"envs/assets/video/eval-hard/video{number}.mp4", PINK, "-c:v", "mpeg4")
    source, easy = preview(tmp_path, "robosuite/Lift", "easy", 2, rl_vigen=root)
    assert (source, easy[0][110, 64, 0], easy[1][110, 64, 0]) == ("RL-ViGen", 12, 24)
    source, (hard,) = preview(tmp_path, "robosuite/Lift", "hard", rl_vigen=root)
    assert (source, hard[0, 0]) == ("RL-ViGen", near(PINK[::-1]))
    tuning = preview(tmp_path, "robosuite/Lift", "hard", rl_vigen=root, appearances="validation")
    assert tuning[0] == "built-in"


def test_dmc_gb_and_davis_are_used_and_named_in_the_result(tmp_path):
    data = tmp_path / "dmc-gb/data"
    video(data / "video_easy/video0.mp4", TEAL, "-c:v", "mpeg4")
    for number in range(1, 10):
        (data / f"video_easy/video{number}.mp4").hardlink_to(data / "video_easy/video0.mp4")
    names = "grid_rgb1", "self_rgb", "skybox_rgb", "grid_rgb2"
    colours = [{name: np.array([0.0, 0.5, 0.0]) for name in names} for _ in range(100)]
    torch.save(colours, data / "color_easy.pt", _use_new_zipfile_serialization=False)
    for clip in ("bear", "bmx-bumps"):
        image(tmp_path / f"DAVIS/Annotations/480p/{clip}/00000.png", TEAL)
        image(tmp_path / f"DAVIS/JPEGImages/480p/{clip}/00000.jpg", PINK)
    keys = {"dmc_gb": data.parent, "davis": tmp_path / "DAVIS", "intensity": 0.05}

    task = "dmc/cartpole-balance"
    assert preview(tmp_path, task, "video_easy", **keys)[1][0][0, 0] == near(TEAL)
    assert preview(tmp_path, task, "distracting_cs", **keys)[1][0][0, 0] == near(PINK)
    red, green, _ = np.median(preview(tmp_path, task, "color_easy", **keys)[1][0], axis=(0, 1))
    assert red < 5 < green

    run_json("train", "--task", task, *briefly(), "--run-dir", tmp_path / "run")
    modes = "--modes", "train,color_easy,distracting_cs"
    scores = run_json("eval", tmp_path / "run", *modes, *settings(**keys))["modes"]
    assert [score["pictures"] for score in scores.values()] == ["built-in", "DMC-GB", "DAVIS 2017"]


@pytest.mark.parametrize(
    ("task", "key", "file", "words"),
    [
        ("robosuite/Lift", "texture_folder", "notes.txt", "there are no images in own"),
        ("robosuite/Lift", "texture_folder", "bad.png", "own/bad.png is not a readable image"),
        ("ur5/VisualReacher", "video_folder", "notes.txt", "there are no videos in own"),
        ("ur5/VisualReacher", "video_folder", "bad.mp4", "the video own/bad.mp4"),
        ("robosuite/Lift", "rl_vigen", "custom01.png", "has no texture custom03.png"),
        ("dmc/finger-spin", "dmc_gb", "color_easy.pt", "not DMC-GB's list"),
        ("dmc/finger-spin", "davis", "bear.jpg", "no JPEG images of the clip bear"),
    ],
)
def test_a_bad_folder_is_refused_before_training(task, key, file, words, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / file).write_text("ffconcat version 1.0\nfile other.mp4\n")
    assert_refused(tmp_path, ["train", "--task", task, "--set", f"{key}=own"], words)
