"""The frame of every explorer: controls, pictures that are updated in place, and a caption."""

from collections.abc import Callable, Sequence
from html import escape
from io import BytesIO
from typing import Any, NamedTuple

import ipywidgets
import numpy as np
import plotly.graph_objects as go
from PIL import Image
from plotly.subplots import make_subplots

from ..landmarks import EXPRESSIONS
from ..plots.style import GREY

Traces = dict[str, dict[str, Any]]
_FAINT = "rgba(140,140,140,0.2)"


class Scene(NamedTuple):
    """What one setting of the controls looks like: new values for `traces` by name, and an RGB `picture`."""

    caption: str
    traces: Traces
    picture: np.ndarray | None = None


class Explorer(ipywidgets.VBox):
    """Calls `draw` with the value of each of `controls` whenever one moves. `draw` predicts; it never fits."""

    def __init__(self, draw: Callable[..., Scene], chart: go.Figure, **controls: ipywidgets.ValueWidget) -> None:
        self.controls, self._draw = controls, draw
        self.chart, self.caption = chart, ipywidgets.HTML()
        self.picture = ipywidgets.Image(format="jpeg", layout={"display": "none", "object_fit": "contain"})
        for name, control in controls.items():
            control.description = control.description or name
            control.observe(self.refresh, "value")
        self.refresh()
        self.chart = go.FigureWidget(chart)  # only now: plotly garbles an update that comes before the first paint
        rows = [
            ipywidgets.HBox(list(row), layout={"flex_flow": "row wrap"})
            for row in (controls.values(), (self.picture, self.chart))
        ]
        super().__init__([rows[0], self.caption, rows[1]])
        self.add_class("poseinv-explorer")

    def show(self, **values: Any) -> Scene:
        """Move controls from code. Unlike a drag, this raises any error in drawing."""
        for name, value in values.items():
            self.controls[name].value = value
        return self.refresh()

    def refresh(self, _: object = None) -> Scene:
        scene = self._draw(**{name: control.value for name, control in self.controls.items()})
        if scene.picture is not None:
            encoded = BytesIO()
            Image.fromarray(scene.picture).save(encoded, "jpeg", quality=92)
            self.picture.value, self.picture.layout.display = encoded.getvalue(), None
        with self.chart.batch_update():  # one message, and one redraw
            for trace in self.chart.data:
                for name, value in scene.traces.get(trace.name, {}).items():
                    trace[name] = value
        self.caption.value = escape(scene.caption)
        return scene

    def __repr__(self) -> str:
        return f"Explorer with controls for {', '.join(self.controls)}: run the notebook to use it."

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return super()._repr_mimebundle_(**options) | {"text/plain": repr(self)}


def chart(*panels: dict[str, Any], width: int = 760, height: int = 340) -> go.Figure:
    """Side-by-side `panels`, transparent and grey so that they read in the light and the dark theme."""
    figure = make_subplots(
        1, len(panels), subplot_titles=[panel["title"] for panel in panels], horizontal_spacing=90 / width
    )
    for column, panel in enumerate(panels, 1):
        figure.add_traces(panel["traces"], rows=1, cols=column)
        figure.update_xaxes(panel["x"], col=column)
        figure.update_yaxes(panel["y"], col=column)
        if panel.get("equal"):
            figure.update_yaxes(scaleanchor=f"x{column}".removesuffix("1"), col=column)
    for update in figure.update_xaxes, figure.update_yaxes:
        update(gridcolor=_FAINT, zeroline=False, fixedrange=True, constrain="domain", title_standoff=4)
    figure.update_annotations(font_size=13)
    return themed(figure, width, height)


def themed(figure: go.Figure, width: int, height: int) -> go.Figure:
    return figure.update_layout(
        template="none",
        width=width,
        height=height,
        margin={"l": 70, "r": 10, "t": 28, "b": 70},
        font={"color": "#7d7d7d", "size": 12},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        hovermode=False,
        dragmode=False,
    )


def panel(title: str, traces: list[Any], x: dict[str, Any], y: dict[str, Any], equal: bool = False) -> dict[str, Any]:
    return {"title": title, "traces": traces, "x": x, "y": y, "equal": equal}


def face_panel(title: str, *traces: go.Scatter) -> dict[str, Any]:
    return panel(
        title, list(traces), {"title": "x (mm)", "range": [-85, 85]}, {"title": "y (mm)", "range": [-105, 80]}, True
    )


def pose_panel(title: str, *traces: Any) -> dict[str, Any]:
    pan, tilt = (
        {"title": f"{name} (degrees)", "range": [-end, end], "dtick": 15}
        for name, end in (("pan", 52.5), ("tilt", 37.5))
    )
    return panel(title, list(traces), pan, tilt, True)


def line(name: str, colour: str = GREY, width: float = 1.5, legend: bool = True, **more: Any) -> go.Scatter:
    return go.Scatter(name=name, mode="lines", line={"color": colour, "width": width}, showlegend=legend, **more)


def dots(
    name: str, colour: str, size: float = 6, symbol: str = "circle", legend: bool = True, **more: Any
) -> go.Scatter:
    return go.Scatter(
        name=name, mode="markers", marker={"color": colour, "size": size, "symbol": symbol}, showlegend=legend, **more
    )


def xy(coordinates: np.ndarray) -> dict[str, Any]:
    """Rows of coordinates (D, m) as a trace's values."""
    return dict(zip("xyz", np.ascontiguousarray(coordinates, dtype=np.float32)))


def slider(low: float, high: float, step: float, value: float, description: str = "") -> ipywidgets.FloatSlider:
    return ipywidgets.FloatSlider(
        value, min=low, max=high, step=step, description=description, readout_format=".0f" if step >= 1 else ".2f"
    )


def choice(options: Sequence[Any], value: Any = None) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(options=list(options), value=options[0] if value is None else value)


def pose_controls(pan: float = 25, tilt: float = 10, max_pan: float = 45) -> dict[str, Any]:
    return {"pan": slider(-max_pan, max_pan, 1, pan, "pan (°)"), "tilt": slider(-30, 30, 1, tilt, "tilt (°)")}


def noise_control() -> dict[str, Any]:
    return {"sigma": slider(0, 3, 0.1, 0, "noise (mm)")}


def expression_controls() -> dict[str, Any]:
    return {"expression": choice(EXPRESSIONS, "happy"), "intensity": slider(0, 1, 0.05, 1)}
