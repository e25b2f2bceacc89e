"""The poseinv command's arguments. The work is in `commands`, which is imported late to keep --help quick."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path


def _image_size(text: str) -> tuple[float, float]:
    if not (match := re.fullmatch(r"([1-9]\d*)[xX,×]([1-9]\d*)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size; write it as 1280x720")
    return float(match[1]), float(match[2])


def _source(text: str) -> Path | int:
    return int(text) if re.fullmatch(r"\d\d?", text) and not Path(text).exists() else Path(text)


def _parser() -> argparse.ArgumentParser:
    reading = argparse.ArgumentParser(add_help=False)
    reading.add_argument("--y-up", action="store_true", help="the files' y axis points up, unlike an image's")
    reading.add_argument(
        "--image-size", type=_image_size, metavar="WxH", help="for MediaPipe points saved as fractions"
    )

    parser = argparse.ArgumentParser(prog="poseinv", description="Read facial expressions while the head moves.")
    commands = parser.add_subparsers(dest="command", required=True)
    analyze = commands.add_parser(
        "analyze",
        parents=[reading],
        help="landmarks, photos or video in; pose, expression and frontal landmarks out",
        epilog="Exit code: 0 if every input was read, 1 if any failed, 2 for wrong arguments.",
    )
    add = analyze.add_argument
    add("inputs", nargs="+", type=_source, metavar="INPUT", help="a file, a folder, or a camera index (Ctrl-C ends it)")
    add("-o", "--output", type=Path, required=True, metavar="OUT.csv")
    add("--model", type=Path, help="a model from 'poseinv train', in place of the default")
    add("--neutral", metavar="REF", help="each person's neutral face: 'first', COLUMN=VALUE, or a file")
    add("--person", metavar="COLUMN", help="who each row is of, for --neutral (default: each face in each file)")
    add("--smooth", type=int, default=1, metavar="FRAMES", help="average frontal landmarks over this many frames")
    add("--report", type=Path, metavar="OUT.html", help="also write one offline page of pictures")
    add("--overlay", type=Path, metavar="OUT.mp4", help="also write the video with points, warp grid and label")
    add("-q", "--quiet", action="store_true", help="no progress and no summary")

    add = commands.add_parser("train", parents=[reading], help="fit a model to your own labelled rows").add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a landmark table, or a folder of them")
    add("-o", "--output", type=Path, required=True, metavar="MODEL.npz")
    add("--label", default="expression", metavar="COLUMN", help="the column to learn (default: %(default)s)")
    add(
        "--subject",
        default="subject",
        metavar="COLUMN",
        help="who each row is of; 'source' is its file (default: %(default)s)",
    )
    add("--match", action="append", default=[], metavar="COLUMN", help="another column that paired views share")

    add = commands.add_parser("figures", help="regenerate the figures and tables of both papers").add_argument
    add("-o", "--output", type=Path, default=Path("figures"), metavar="FOLDER")
    add("--size", choices=["paper", "quick"], default="paper")
    add(
        "--data", type=Path, help="a copy of BU-3DFE, Multi-PIE or CK+, or a cohort file (default: the embedded cohort)"
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit code."""
    options = vars(_parser().parse_args(arguments))
    try:
        from . import commands

        return getattr(commands, options.pop("command"))(**options)
    except (ValueError, OSError, ImportError, MemoryError) as error:
        print("poseinv:", *str(error).split("\n"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("poseinv: interrupted.", file=sys.stderr)
        return 130
