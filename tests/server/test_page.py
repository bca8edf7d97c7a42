"""The web page in Chromium, with axe on every view."""

import base64
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.conftest import HOSTILE
from tests.server.serving import STAFF_TOKEN, serving

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 320, "height": 700}, "color_scheme": "dark", "is_mobile": True, "has_touch": True}
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("install Debian's chromium")
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=program, args=arguments)


@pytest.fixture
def visit(browser):
    """Open an address. The test fails on a script's error, a breach of the policy, or a request to another host."""
    contexts, faults = [], []

    def visit(url, device=DESKTOP):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda r: re.match(r"data:|(blob:)?http://127\.0\.0\.1:", r.url) or faults.append(r.url))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def test_from_typing_to_the_outlined_region_and_back(visit, open_site):
    page = visit(open_site)
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("lass")
    page.get_by_role("button", name="lasso", exact=True).click()
    page.get_by_text("Filters").click()
    page.get_by_role("combobox", name="Media").select_option("pdf")
    best = page.locator(".card").first
    expect(page).to_have_url(re.compile(r"/search\?q=lasso\+&media=pdf"))
    expect(best).to_contain_text("Machine Learning · lecture-4.pdf · page 3")
    expect(best.locator("mark").first).to_have_text(re.compile("lasso", re.I))
    page.wait_for_function("() => document.querySelector('.crop img').naturalWidth > 0")
    best.locator("h2 a").press("Enter")
    expect(page.locator(".region.chosen")).to_be_visible()
    expect(page.locator(".passage[aria-current=true]")).to_contain_text(re.compile("lasso", re.I))
    expect(visit(page.url).locator(".region.chosen")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Page 4 of 4")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("lasso ")
    page.get_by_role("link", name="More like this").first.click()
    expect(page.locator(".subject")).to_contain_text("More like this")


@pytest.mark.parametrize("way", ["chosen", "paste", "drop"])
def test_search_by_photo(way, visit, open_site, archive):
    page, photo = visit(f"{open_site}/?media=pdf"), archive.source / "ml/photo-from-the-hall.jpg"
    expect(page.get_by_role("searchbox")).to_be_visible()
    if way == "chosen":
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Search by photo").click()
        chooser.value.set_files(photo)
    else:
        script = """([way, bytes]) => {
            const data = new DataTransfer();
            data.items.add(new File([Uint8Array.from(atob(bytes), (each) => each.charCodeAt())], "photo.jpg"));
            const Kind = way === "drop" ? DragEvent : ClipboardEvent;
            dispatchEvent(new Kind(way, { dataTransfer: data, clipboardData: data }));
        }"""
        page.evaluate(script, [way, base64.b64encode(photo.read_bytes()).decode()])
    expect(page.locator(".card").first).to_contain_text("lecture-4.pdf · page 2")


def at_second(page, second):
    page.wait_for_function(
        f"() => (v => v?.readyState > 1 && Math.abs(v.currentTime - {second}) < 0.5)(document.querySelector('video'))"
    )


def test_the_player_starts_at_the_hit_and_follows_key_frames_and_searches(visit, open_site):
    page = visit(f"{open_site}/search?q=homework&kind=speech")
    page.locator(".card h2 a").first.click()
    at_second(page, 25)
    page.get_by_role("toolbar", name="Key frames").get_by_role("button").nth(1).click()
    at_second(page, 8)
    page.get_by_role("searchbox").fill("few features matter")
    page.locator(".found button").first.click()
    expect(page.locator(".strip [aria-current=true]")).to_have_text("0:16")
    page.evaluate("() => { document.querySelector('video').textTracks[0].mode = 'showing' }")
    page.wait_for_function("() => document.querySelector('video').textTracks[0].cues?.length === 4")
    page.locator("section", has_text="Chapters").get_by_role("button").first.click()
    at_second(page, 0)


def test_a_recording_that_cannot_be_played_shows_its_key_frames_and_why(visit, open_site, archive):
    page = visit(open_site)
    page.route("**/media", lambda route: route.fulfill(body=b"a codec of the future", content_type="video/mp4"))
    page.goto(f"{open_site}/files/{archive.files['ml/lecture-4.mp4']}?t=9")
    expect(page.locator(".screen")).to_contain_text("cannot play the format of lecture-4.mp4")
    expect(page.locator(".screen img")).to_have_attribute("src", re.compile("/pages/2/"))


def test_a_teams_own_player_takes_the_place_of_ours(visit, archive):
    with serving(archive.settings, player_url="http://127.0.0.1:1/{stem}?t={start}") as url:
        page = visit(f"{url}/files/{archive.files['ml/lecture-4.mp4']}?t=9")
        expect(page.get_by_role("link", name="Play from 0:09")).to_be_visible()
        expect(page.locator("video")).to_have_count(0)
        page.close()


def test_slides_and_file_names_stay_text(visit, open_site):
    page = visit(f"{open_site}/search?q=paint")
    expect(page.locator(".card").first).to_contain_text("<script>alert(2)</script>")
    page.locator(".card h2 a").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{HOSTILE}.pdf")
    expect(page.locator("main script, main img[onerror]")).to_have_count(0)


def test_a_student_signs_in_saves_and_erases(visit, campus):
    page = visit(f"{campus}/search?q=lasso")
    page.get_by_role("link", name="Sign in").click()
    page.locator("[name=login]").fill("hal+ml")
    page.locator("[name=password]").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Save").first.click()
    expect(page.locator("#toast")).to_contain_text("Saved")
    expect(page.get_by_role("link", name="Staff")).to_have_count(0)
    page.get_by_role("link", name="For you").click()
    expect(page.locator(".reason").first).to_be_visible()
    page.get_by_role("button", name="Not for me").first.click()
    expect(page.locator("#toast")).to_contain_text("not be suggested")
    page.get_by_role("link", name="My data").click()
    expect(page.get_by_text("Under the id hal: 2 events")).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Erase my data").click()
    expect(page.get_by_text("Under the id hal: 0 events")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_text("I have a token").click()
    page.get_by_label("Token").fill(STAFF_TOKEN)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Staff").click()
    page.get_by_role("link", name="unsorted/draft.pdf").click()
    expect(page.locator(".outlined .region")).to_have_count(1)


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop in light", "phone in dark"])
def test_every_view_passes_axe_and_fits_the_screen(device, visit, open_site, campus, archive, node_modules):
    deck, video = (f"{open_site}/files/{archive.files[f'ml/lecture-4.{ending}']}" for ending in ("pdf", "mp4"))
    views = {
        f"{campus}/#failed": ".fault:not(:empty)",
        f"{open_site}/": ".invitation",
        f"{open_site}/search?q=variance&course=Machine+Learning": ".card",
        f"{open_site}/search?q=zzqqxxjj": ".message",
        f"{open_site}/courses": ".tile",
        f"{open_site}/courses?course=Art": ".tile",
        f"{deck}?page=2&regions=1": ".region",
        f"{video}?t=9": ".region",
        f"{open_site}/files/0": ".message",
        f"{open_site}/for-you": ".card",
        f"{open_site}/my-data": ".panel",
        f"{open_site}/staff": "table",
    }
    page, axe, found = visit(open_site, device), (node_modules / "axe-core/axe.min.js").read_text(), {}
    for url, sign in views.items():
        page.goto(url)
        page.wait_for_selector(sign)
        page.evaluate(
            "() => document.querySelectorAll('details:not(.downloads)').forEach((each) => (each.open = true))"
        )
        page.evaluate(axe)
        result = page.evaluate(
            "(values) => axe.run({ runOnly: values, resultTypes: ['violations'], preload: false })", WCAG
        )
        faults = [(each["id"], each["nodes"][0]["html"]) for each in result["violations"]]
        if page.evaluate("() => document.documentElement.scrollWidth") > device["viewport"]["width"]:
            faults.append("it scrolls sideways")
        found |= {url: faults} if faults else {}
    assert found == {}
