import re

from playwright.sync_api import expect
from pptx import Presentation

from tests.browser.driver import Visitor

MARKUP = '<img src="x" onerror="document.title=1"> **bold** ![a](picture.png)'


def draft(visitor):
    visitor.page.locator(".st-key-draft button").click()
    visitor.page.get_by_label("Headline of card 1", exact=True).wait_for()
    return visitor.settle()


def export(visitor, path):
    return visitor.download(visitor.page.get_by_role("button", name="Export debrief").first).replace(path)


def test_draft_present_export_and_open_with_no_network(visitor, browser, tmp_path):
    titles = draft(visitor.open("win_probability?sample=lanes")).headlines()
    assert len(titles) >= 4
    assert draft(visitor.go("Win probability")).headlines() == titles

    # The note is still being typed when the export is asked for.
    visitor.page.get_by_label("Your notes").first.fill(MARKUP)
    exported = export(visitor, tmp_path / "debrief.html")
    powerpoint = visitor.download(visitor.page.get_by_role("button", name="PowerPoint").first)
    assert [slide.shapes.title.text for slide in Presentation(powerpoint).slides] == titles

    slides = visitor.settle().click("Present").page.frame_locator(".st-key-deck iframe")
    slides.locator(".current .main-svg").first.wait_for()
    assert visitor.page.locator(".st-key-deck iframe").bounding_box() == {"x": 0, "y": 0, "width": 1366, "height": 768}
    visitor.page.keyboard.press("ArrowRight")
    assert slides.locator("h1:visible").all_inner_texts() == [titles[1]]
    visitor.page.keyboard.press("Escape")
    visitor.page.get_by_label("Headline of card 1", exact=True).wait_for()

    coach = Visitor(browser, "", offline=True, has_touch=True)
    faults = []
    coach.page.on("pageerror", lambda fault: faults.append(fault))
    coach.page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    coach.page.goto(exported.as_uri())
    assert coach.page.locator(".current .notes").inner_text() == MARKUP
    for title in titles:
        assert coach.page.locator("h1:visible").all_inner_texts() == [title]
        if coach.page.locator(".current figure").count():
            coach.page.locator(".current .trace path").first.wait_for(state="attached")
        coach.page.keyboard.press("Shift+ArrowRight")
    touch = coach.context.new_cdp_session(coach.page)
    for back in (1, 2):  # the second swipe starts on the last card
        for kind, points in (("Start", [400]), ("Move", [600]), ("Move", [800]), ("End", [])):
            touch.send(
                "Input.dispatchTouchEvent",
                {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": 300} for x in points]},
            )
        expect(coach.page.locator("h1:visible")).to_have_text(titles[-back])
    coach.page.locator(".current figure").hover()
    assert coach.download(coach.page.locator(".current .modebar-btn").first).read_bytes().startswith(b"\x89PNG")
    assert "Simulated data" in coach.page.locator(".about").text_content()
    assert len(re.findall(rb"/Type /Page\b", coach.page.pdf(prefer_css_page_size=True))) == len(titles) + 1
    assert [url for url in coach.requests if not url.startswith("blob:")] == [exported.as_uri()]
    assert faults == []
    coach.context.close()


def test_the_rowing_file_reaches_an_export_in_three_clicks(visitor, shared, tmp_path):
    visitor.open().upload(shared / "data" / "rowing" / "world_championships.csv")
    visitor.go("Win probability").page.locator(".st-key-draft button").click()
    html = export(visitor, tmp_path / "debrief.html").read_text(encoding="utf-8")
    assert html.count("<figure role") >= 2
    assert "Simulated data" not in html


def test_the_presentation_shows_pictures_while_plotly_is_on_its_way(visitor):
    visitor.context.route("**/plotly.min.js", lambda request: request.abort())
    titles = draft(visitor.open("win_probability?sample=lanes")).headlines()
    slides = visitor.click("Present").page.frame_locator(".st-key-deck iframe")
    expect(slides.locator(".current img")).to_be_visible()
    visitor.page.keyboard.press("ArrowRight")
    assert slides.locator("h1:visible").all_inner_texts() == [titles[1]]
    expect(slides.locator(".current img")).to_be_visible()
