import base64
import importlib.util
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tankq.core.errors import TankqError
from tankq.env.players import built_in
from tankq.env.view.colours import palette
from tankq.experiments.recording import record_battle, show_battle
from tankq.experiments.recording.scenes import battle_scenes
from tankq.experiments.recording.video import UNCHANGED, write_gif

QUICK = "rammer", "sittingduck"


def test_a_gif_plays_back_its_frames(tmp_path):
    assert len(palette()) <= UNCHANGED
    colours, generator = np.array(palette()), np.random.default_rng(0)
    images = [colours[generator.integers(len(colours), size=(30, 40))]]
    for left in (3, 20, 20):  # the last frame changes nothing
        images.append(images[-1].copy())
        images[-1][5:9, left : left + 7 : 2] = colours[7]
    write_gif(tmp_path / "a.gif", iter([(p @ [1 << 16, 1 << 8, 1]).astype(np.uint32) for p in images]), 20)
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.info["loop"], gif.info["duration"]) == (0, 50)
        played = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert np.abs(np.array(played) - images).max() <= 8


def test_a_longer_gif_takes_no_more_memory(tmp_path):
    def peak(count):
        generator = np.random.default_rng(0)
        frames = (generator.integers(1 << 24, size=(100, 100), dtype=np.uint32) for _ in range(count))
        tracemalloc.start()
        write_gif(tmp_path / "a.gif", frames, 20)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    short, long = peak(40), peak(400)
    assert long - short < (tmp_path / "a.gif").stat().st_size / 5


def test_a_recording_ends_on_the_scene_as_drawn(tmp_path):
    (line,) = record_battle(*QUICK, tmp_path / "a.GIF", seed=2)
    scene = next(battle_scenes(built_in(QUICK[0]), built_in(QUICK[1]), 1, 2))
    while not scene.over:
        scene.tick()
    assert f"rammer wins after {scene.match.result()['ticks']} ticks" in line
    drawn = np.asarray(scene.draw().get_view("3")).swapaxes(0, 1).astype(int)
    with Image.open(tmp_path / "a.GIF") as gif:
        gif.seek(gif.n_frames - 1)
        assert np.abs(np.asarray(gif.convert("RGB")) - drawn).mean() < 1
    assert [file.name for file in tmp_path.iterdir()] == ["a.GIF"]


def test_an_mp4_has_a_frame_for_each_tick(tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    (line,) = record_battle(*QUICK, tmp_path / "a.mp4")
    assert ffmpeg.count_frames_and_secs(tmp_path / "a.mp4")[0] > int(line.split()[-2])


def test_mp4_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(TankqError, match="pip install imageio-ffmpeg"):
        record_battle(*QUICK, tmp_path / "a.mp4")


def test_a_failed_recording_leaves_the_old_file(tmp_path):
    def fragile(sight):
        assert sight.time < 20

    (tmp_path / "a.gif").write_bytes(b"old")
    with pytest.raises(TankqError, match="fragile raised"):
        record_battle("random", fragile, tmp_path / "a.gif")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_notebook_gets_an_inline_gif_with_names_as_text():
    def idle(sight):
        pass

    idle.name = '"><b>\n'
    replay = show_battle("rammer", idle)
    page = replay._repr_html_()
    assert base64.b64decode(page.split("base64,")[1].split('"')[0]).startswith(b"GIF89a")
    assert "<b>" not in page
    assert len(repr(replay)) < 200
