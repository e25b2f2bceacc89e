"""What the columns of a wide table mean: OpenFace's, py-feat's, MediaPipe's, and the user's own."""

import re
from collections import defaultdict
from typing import NamedTuple

from ..landmarks import SCHEMES
from .common import holistic_offsets, is_numbered_from_one, wanted_points

# A point's column has a number, one of these words, and perhaps words for the part: x_12, face_12_x, x_left_hand_3.
_AXES = {"x", "y", "z"}
_QUALITIES = {"v", "vis", "visibility", "presence"}
_FACE_WORDS = {"face", "mesh", "facemesh", "landmark", "landmarks", "lm", "point", "pt"}
_BODY_WORDS = {"pose", "body", "world", "left", "right", "hand", "lefthand", "righthand", "lh", "rh"}
_MIN_POINTS = 10  # a smaller set, such as the corners of a box, is the user's own

# What a tool measures is passed on. Its workings are not: the shape's parameters, and py-feat's identity vectors.
_OPENFACE_MEASURES = r"gaze_(\d|angle)_[xyz]|pose_[tr][xyz]|au\d+_[rc]"
_OPENFACE_WORKINGS = r"eye_lmk_[xyz]_\d+|p_(scale|r[xyz]|t[xy]|\d+)"
_OPENFACE_VIDEO, _OPENFACE_PHOTO = ("frame", "timestamp", "confidence", "success"), ("face", "confidence")
_PYFEAT_MEASURES = r"au\d+|pitch|roll|yaw"
_PYFEAT_WORKINGS = r"frame|approx_time|frame(width|height)|facerect_?(x|y|width|height)|facescore|identity_\d+"
_PYFEAT_0 = r"anger|disgust|fear|happiness|sadness|surprise|neutral"
_PYFEAT_2 = (
    r"[xyz]|anger|disgust|fear|happy|sad|surprise|_?neutral|valence|arousal|gaze_(pitch|yaw|angle)"
    r"|(brow|cheek|eye|jaw|mouth|nose)[a-z]*(left|right)|browinnerup|cheekpuff|jaw(forward|open)"
    r"|mouth(close|funnel|pucker|(roll|shrug)(lower|upper))"
)

Places = dict[tuple[str, int], list[int]]  # the positions of the columns for each (axis or quality, point number)


class Family(NamedTuple):
    """Columns that are named alike: the `words` for their part, and the `spelling` around axis and number."""

    words: frozenset[str]
    spelling: str


def fold(name: str) -> str:
    """A column's name without the differences that people and programs make in passing."""
    return re.sub("[-. ]", "_", name.lower())


def _families(header: list[str]) -> dict[Family, Places]:
    families: dict[Family, Places] = defaultdict(lambda: defaultdict(list))
    for at, name in enumerate(map(fold, header)):
        words, numbers = re.findall(r"[^\W\d_]+", name), re.findall(r"\d{1,6}", name)
        axes = [word for word in words if word in _AXES | _QUALITIES]
        part = frozenset(words) - set(axes)
        if len(axes) == len(numbers) == 1 and part <= _FACE_WORDS | _BODY_WORDS:
            spelling = re.sub(r"[^\W_]+", "", name)
            families[Family(part, spelling)][axes[0], int(numbers[0])].append(at)
    return families


def _numbers(places: Places, axes: set[str]) -> set[int]:
    return {number for axis, number in places if axis in axes}


def _face_family(families: dict[Family, Places]) -> Places:
    """The largest family wins, so py-feat 2's mesh replaces its lopsided 68 points."""
    of_faces = [places for family, places in families.items() if not family.words & _BODY_WORDS]
    return max(of_faces, key=lambda places: len(_numbers(places, {"x"})), default={})


def is_wide(header: list[str]) -> bool:
    """Whether these cells name the numbered coordinates of a face."""
    face = _face_family(_families(header))
    return len(_numbers(face, {"x"})) > 2 and len(_numbers(face, {"y"})) > 2


def own_names(header: list[str]) -> list[str]:
    """A distinct name for each column, also for unnamed and repeated ones."""
    first = {name: at for at, name in reversed(list(enumerate(header)))}
    return [name if name and first[name] == at else f"{name or 'column'}_{at + 1}" for at, name in enumerate(header)]


class WideLayout:
    """The positions of the `coordinates` (x, y, x, y, ...) of `n_points` points, of a tool's `measures`, and of the
    user's `own` columns.
    """

    def __init__(self, header: list[str]) -> None:
        self._header, self._folded = header, [fold(name) for name in header]
        self._openface_lead = self._find_openface_lead()
        self.is_openface = bool(self._openface_lead)
        self.is_pyfeat = self.find("facerectx", "facerect_x", "face_rect_x") is not None
        families = _families(header)
        face = self._without_3d(_face_family(families))
        numbers = _numbers(face, {"x", "y"})
        without_jaw = numbers == set(SCHEMES["inner51"].ibug)
        first = min(numbers) if without_jaw or is_numbered_from_one(min(numbers), max(numbers)) else 0
        self.n_points = max(numbers) + 1 - first
        points = range(self.n_points) if holistic_offsets(self.n_points) else wanted_points(self.n_points)
        self.coordinates = [self._choose(face, axis, point + first) for point in points for axis in "xy"]
        measures, workings = self._columns_of_tool()
        taken = self._columns_of_points(families, numbers) | measures | workings
        self.measures = {name: at for at, name in enumerate(own_names(header)) if at in measures}
        self.own = {name: at for at, name in enumerate(own_names(header)) if at not in taken}
        self.is_poseinv = self._folded[:2] == ["source", "frame"] and "poseinv_options" in self._folded
        if self.is_poseinv:
            self.own = self._own_before_analysis()
        # Some programs leave off a row's last, empty cells. These two never do, so a short row has lost some.
        last_named = max(at for at, name in enumerate(header) if name)
        self.last_needed = last_named if self.is_openface or self.is_pyfeat else max(self.coordinates)

    def find(self, *names: str) -> int | None:
        """The position of the first of `names` that is present, in any letter case."""
        return next((self._folded.index(name) for name in names if name in self._folded), None)

    def _find_openface_lead(self) -> tuple[str, ...]:
        """OpenFace's leading columns, if it wrote this table. People also rate `confidence`, and record `success`."""
        names = set(self._folded)
        measured = sum(bool(re.fullmatch(_OPENFACE_MEASURES + r"|eye_lmk_.*", name)) for name in names) > 2
        if names >= set(_OPENFACE_VIDEO) or (measured and names >= {"confidence", "success"}):
            return (*_OPENFACE_VIDEO, "face_id")
        if names >= set(_OPENFACE_PHOTO) and (measured or self._folded[:3] == [*_OPENFACE_PHOTO, "x_0"]):
            return _OPENFACE_PHOTO
        return ()

    def _without_3d(self, face: Places) -> Places:
        """OpenFace has pixels in x_0 and, after them, 3D millimetres in X_0, which shares its case with Z_0."""
        is_lower = {at: self._header[at].islower() for places in face.values() for at in places}
        if len(set(is_lower.values())) < 2 or all(len(places) == 1 for places in face.values()):
            return face
        depth = self.find("z_0")
        flat_is_lower = depth is None or not self._header[depth].islower()
        return {point: [at for at in places if is_lower[at] == flat_is_lower] for point, places in face.items()}

    def _choose(self, face: Places, axis: str, number: int) -> int:
        places, name = face.get((axis, number)), f"{axis}_{number}"
        if not places:
            raise ValueError(f"column {name} is missing; restore it, and leave its cells empty if the point is hidden.")
        twice = len(face.get(("x", 0), ())) == len(face.get(("y", 0), ())) == 2  # OpenFace's, in one letter case
        if len(places) != (2 if twice and self.is_openface else 1):
            raise ValueError(f"column {name} appears {len(places)} time(s); give each coordinate one column.")
        return places[0]

    def _columns_of_points(self, families: dict[Family, Places], face_numbers: set[int]) -> set[int]:
        """Coordinates of the face, body and hands, and how visible each point was."""
        taken = set()
        for places in families.values():
            located = _numbers(places, _AXES)
            for (axis, number), positions in places.items():
                of_a_point = len(located) >= _MIN_POINTS and number in located
                if of_a_point or (axis in _QUALITIES and _numbers(places, {axis}) == face_numbers):
                    taken.update(positions)
        names = set(self._folded)
        for at, name in enumerate(self._folded):  # body points may go by name, as in left_wrist_visibility
            stem, _, last = name.rpartition("_")
            if last in _QUALITIES and f"{stem}_x" in names:
                taken.add(at)
        return taken

    def _columns_of_tool(self) -> tuple[set[int], set[int]]:
        """The measures and the workings of OpenFace or py-feat. Where a name comes twice, the second is the user's."""
        if self.is_openface:
            return self._matching(_OPENFACE_MEASURES), self._matching(
                "|".join([*self._openface_lead, _OPENFACE_WORKINGS])
            )
        if self.is_pyfeat:
            more = _PYFEAT_2 if self.find("mesh_x_0") is not None else _PYFEAT_0
            return self._matching(f"{_PYFEAT_MEASURES}|{more}"), self._matching(_PYFEAT_WORKINGS)
        return set(), set()

    def _matching(self, pattern: str) -> set[int]:
        first = {name: at for at, name in reversed(list(enumerate(self._folded)))}
        return {
            at
            for at, name in enumerate(self._folded)
            if re.fullmatch(pattern, name) and (first[name] == at or name.startswith("eye_lmk"))
        }

    def _own_before_analysis(self) -> dict[str, int]:
        """In results with landmarks: where each row came from, and the user's columns under their first names.

        Otherwise `train` would take our own `expression` for their label.
        """
        last = self._folded.index("poseinv_options")
        ours, own = self._header[: last + 1], {"source": 0}
        for name, at in self.own.items():
            if at > last or name == "recording_id":
                first_name = name.removeprefix("input_")
                own[first_name if first_name in ours and first_name not in (*own, "status") else name] = at
        return own
