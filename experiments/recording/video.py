"""Writing frames to a GIF or an MP4 one by one, so that memory does not grow with the length."""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image
lazy import imageio_ffmpeg

from tankq.core.state import Array
from tankq.env.view.colours import Colour, palette
from tankq.experiments.runs.signature import SIGNATURE

UNCHANGED = 255  # the GIF's transparent colour, which lets the frame before show through


def write_gif(path: Path, frames: Iterator[Array], rate: int) -> None:
    """Frames are rows of 0xRRGGBB pixels. Each stores only those that changed, in one fixed palette."""
    first = next(frames)
    colours = Image.new("P", (1, 1))
    colours.putpalette(channels := bytes(itertools.chain(*_palette_for(first))))
    shown = ~first  # differs everywhere, so that the first frame is stored whole
    with path.open("wb") as file:
        screen = Image.new("P", first.shape[::-1])
        screen.putpalette(channels.ljust(3 * 256, b"\0"))
        file.writelines(GifImagePlugin.getheader(screen, info={"loop": 0, "comment": SIGNATURE})[0])
        for frame in itertools.chain([first], frames):
            changed = frame != shown
            changed[0, 0] |= not changed.any()  # a frame cannot be empty
            rows, columns = (np.flatnonzero(changed.any(axis)) for axis in (1, 0))
            places = np.flatnonzero(changed)
            shown, pixels = frame, frame.ravel()[places]
            strip = Image.frombytes("RGB", (len(pixels), 1), pixels.tobytes(), "raw", "BGRX")
            indices = np.full(frame.shape, UNCHANGED, np.uint8)
            indices.ravel()[places] = np.asarray(strip.quantize(palette=colours, dither=Image.Dither.NONE))[0]
            patch = Image.fromarray(indices[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
            corner = int(columns[0]), int(rows[0])
            chunks = GifImagePlugin.getdata(
                patch, corner, duration=1000 / rate, transparency=UNCHANGED, disposal=1
            )
            file.writelines(chunks)
            chunks.clear()  # Pillow keeps the list until the garbage collector's next full pass
        file.write(b";")


def _palette_for(frame: Array) -> list[Colour]:
    """tankq's own colours, and in the room that is left the frame's commonest, for other envs' drawings."""
    pixels, counts = np.unique(frame[::2, ::2], return_counts=True)
    commonest = pixels[np.argsort(-counts)[:UNCHANGED]].tolist()
    found = [(pixel >> 16 & 255, pixel >> 8 & 255, pixel & 255) for pixel in commonest]
    return list(dict.fromkeys([*palette(), *found]))[:UNCHANGED]


def write_mp4(path: Path, frames: Iterator[Array], rate: int) -> None:
    first = next(frames)
    options = {"fps": rate, "quality": None, "macro_block_size": 2, "ffmpeg_log_level": "error"}
    encoder = imageio_ffmpeg.write_frames(
        str(path.absolute()),
        first.shape[::-1],
        pix_fmt_in="bgr0",
        output_params=["-preset", "veryfast", "-crf", "20", "-movflags", "+faststart"],
        **options,
    )
    with contextlib.closing(encoder):
        encoder.send(None)
        for frame in itertools.chain([first], frames):
            encoder.send(frame)
    # The encoder does not report a failure in its last writes, as on a full disk, but opening the file does.
    with contextlib.closing(imageio_ffmpeg.read_frames(str(path.absolute()))) as reader:
        next(reader)
