import os

import pytest
from playwright.sync_api import expect

from poseinv.cli import main
from poseinv.video.encode import write_video

from .lab import CHROMIUM, open_lab, open_page

needs_chromium = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on the PATH")


@needs_chromium
def test_dragging_a_slider_in_the_tour_moves_the_pictures_offline():
    with open_lab() as lab:
        explorer, page = lab.run("00-tour.ipynb").first, lab.page
        explorer.scroll_into_view_if_needed()
        pictures = explorer.locator("img"), explorer.locator(".js-plotly-plot")
        before = [picture.screenshot() for picture in pictures]
        outline = explorer.locator(".scatterlayer path.js-line").first
        drawn = outline.get_attribute("d")

        handle = explorer.locator(".noUi-handle").first
        handle.hover()
        box = handle.bounding_box()
        page.mouse.down()
        page.mouse.move(box["x"] - 80, box["y"] + 5, steps=4)
        page.mouse.up()
        expect(outline).not_to_have_attribute("d", drawn, timeout=30_000)

        assert all(picture.screenshot() != old for picture, old in zip(pictures, before))
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
        assert lab.outside_requests == []


@needs_chromium
def test_the_overlay_plays(filmed, detector, tmp_path):
    write_video(filmed[0][:12], tmp_path / "clip.mp4", 24)
    assert (
        main(
            ["analyze", str(tmp_path / "clip.mp4"), "-o", str(tmp_path / "a.csv"), "--overlay", str(tmp_path / "a.mp4")]
        )
        == 0
    )
    (tmp_path / "page.html").write_text('<video src="a.mp4" muted autoplay></video>')
    with open_page() as page:
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_function("(video = document.querySelector('video')).ended || video.error")
        assert page.evaluate("[video.ended, video.videoWidth, video.webkitDecodedFrameCount]") == [True, 320, 12]
