"""What the columns of a wide table mean, in OpenFace's, py-feat's and the plain layout."""

import re
from collections import defaultdict

from .common import MESH_SIZES, wanted_points

_COORDINATE = re.compile(r"(mesh[-_. ]?)?([xyz])([-_. ]?)(\d+)", re.IGNORECASE)
_OPENFACE = re.compile(
    r"frame|face|face_id|timestamp|confidence|success|gaze_(\d|angle)_[xyz]|eye_lmk_[xyz]_\d+|pose_[tr][xyz]"
    r"|p_(scale|r[xyz]|t[xy]|\d+)|au\d+_[rc]"
)
_PYFEAT = re.compile(
    r"frame|approx_time|frame(width|height)|facerect(x|y|width|height)|facescore|[xyz]|au\d+|pitch|roll|yaw"
    r"|anger|disgust|fear|happy|happiness|sad|sadness|surprise|_?neutral|valence|arousal|gaze_(pitch|yaw|angle)"
    r"|identity_\d+|(brow|cheek|eye|jaw|mouth|nose)[a-z]*(left|right)|browinnerup|cheekpuff|jaw(forward|open)"
    r"|mouth(close|funnel|pucker|(roll|shrug)(lower|upper))"
)


def is_wide(header: list[str]) -> bool:
    """Whether these cells name numbered coordinates."""
    axes = [match[2].lower() for match in map(_COORDINATE.fullmatch, header) if match]
    return axes.count("x") > 2 and axes.count("y") > 2


def own_names(header: list[str]) -> list[str]:
    """A distinct name for each column, also for unnamed and repeated ones."""
    return [
        name if name and name not in header[:at] else f"{name or 'column'}_{at + 1}" for at, name in enumerate(header)
    ]


class WideLayout:
    """The positions of the `coordinates` (x, y, x, y, ...) and of the user's `own` columns."""

    def __init__(self, header: list[str]) -> None:
        self._folded = [re.sub("[-. ]", "_", name.lower()) for name in header]
        self.is_openface = "confidence" in self._folded and self.find("success", "face") is not None
        self.is_pyfeat = any(name.replace("_", "") == "facerectx" for name in self._folded)
        families: dict[tuple[bool, str], dict[tuple[str, int], list[int]]] = defaultdict(lambda: defaultdict(list))
        for at, match in enumerate(map(_COORDINATE.fullmatch, header)):
            if match:
                families[bool(match[1]), match[3]][match[2].lower(), int(match[4])].append(at)
        # The largest family wins, so py-feat 2's mesh replaces its lopsided 68 points.
        family = max(families.values(), key=len)
        numbers = [number for axis, number in family if axis != "z"]
        first = 1 if min(numbers) == 1 and max(numbers) not in (67, 467, 477) else 0
        n_points = max(numbers) + 1 - first
        self.is_mesh = n_points in MESH_SIZES
        self.coordinates = [
            self._choose(header, family.get((axis, point + first), []), f"{axis}_{point + first}")
            for point in wanted_points(n_points)
            for axis in "xy"
        ]
        defined = {at for found in families.values() if len(found) > 9 for places in found.values() for at in places}
        known = _OPENFACE if self.is_openface else _PYFEAT if self.is_pyfeat else None
        defined |= {at for at, name in enumerate(self._folded) if known and known.fullmatch(name)}
        self.own = {name: at for at, name in enumerate(own_names(header)) if at not in defined}

    def _choose(self, header: list[str], places: list[int], name: str) -> int:
        if not places:
            raise ValueError(f"column {name} is missing; restore it, and leave its cells empty if the point is hidden.")
        # OpenFace has pixels in x_0 and, after them, 3D millimetres in X_0, which shares its case with Z_0.
        depth = self.find("z_0")
        flat = [at for at in places if header[at].islower() == (depth is None or not header[depth].islower())]
        if len(flat or places) > 1 and not self.is_openface:
            raise ValueError(f"column {name} appears {len(places)} times; keep one.")
        return (flat or places)[0]

    def find(self, *names: str) -> int | None:
        """The position of the first of `names` that is present, in any letter case."""
        return next((self._folded.index(name) for name in names if name in self._folded), None)
