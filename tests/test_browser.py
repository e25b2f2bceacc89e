import os

import pytest
from playwright.sync_api import expect

from .lab import CHROMIUM, open_lab


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on the PATH")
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
