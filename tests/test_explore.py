"""The page, in a real browser and without a network."""

import shutil
import urllib.parse

import pytest
from playwright.sync_api import expect, sync_playwright

import firejax
import tmjax
from tests import planted

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
MARKUP = "</script><b>$data&x=1"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH.")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def explore(browser, tmp_path):
    page, errors = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: errors.append(error))

    def explore(model, options=None, **place):
        model.explore(tmp_path / "page.html", **options or {})
        page.goto(f"{(tmp_path / 'page.html').as_uri()}#{urllib.parse.urlencode(place)}")
        page.wait_for_selector("h2")
        return page

    yield explore
    page.close()
    assert errors == []


def search(page, word, other=""):
    page.fill("#word", word)
    page.fill("#other", other)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("name", ["tm", "fire"])
def test_search_follow_and_compare(explore, request, name):
    model = request.getfixturevalue(name)
    page, nearest = explore(model), [word for word, _ in model.most_similar("tea", topn=4)]
    search(page, " Tea")
    expect(page.locator("h2")).to_have_text("tea")
    assert page.locator(".chips > span > a").all_inner_texts()[:4] == nearest
    page.click(".chips > span > a")
    expect(page.locator("h2")).to_have_text(nearest[0])
    search(page, "tea", "mug")
    expect(page.locator("#similarity")).to_have_text(f"{model.similarity('tea', 'mug'):.3f}")
    search(page, "teas")
    expect(page.locator(".chips")).to_have_text("tea")


def test_a_clause_quotes_no_text_unless_asked(explore, tm):
    page, heaviest = explore(tm, word="tea"), tm.explain("tea").clauses[0].clause
    page.click("td a")
    expect(page.locator("h2")).to_have_text(str(heaviest))
    assert page.locator("td a").first.inner_text() == tm.explain_clause(heaviest).words[0].word
    assert page.locator("blockquote").count() == 0


def test_text_stays_text(explore):
    text = [[MARKUP, "tea", "constructor"], ["__proto__", "lake"]] * 5
    model = tmjax.train(text, pretokenized=True, rounds=5, progress=False)
    page = explore(model, {"corpus": text}, word=MARKUP)
    expect(page.locator("h2")).to_have_text(MARKUP)
    page.click("td a")
    expect(page.locator("blockquote")).to_have_text(f"{MARKUP} tea constructor")
    assert page.locator("b").count() == 0


@pytest.mark.parametrize(
    "settings",
    [{}, {"field": "planar"}, {"field": "mlp", "bound": 2.0, "learn_masses": False, "dim": 3}],
    ids=str,
)
def test_fires_senses_and_places_are_pythons(explore, settings):
    model = firejax.train(planted.with_bank(), progress=False, **planted.QUICK_FIRE, **settings)
    page = explore(model, word="bank")
    assert page.locator(".sense").all_inner_texts() == [
        f"{number}. {', '.join(sense)} ({sense.weight:.0%})"
        for number, sense in enumerate(model.senses("bank"), start=1)
    ]
    assert page.locator("canvas.field").count() == ("dim" not in settings)
    search(page, "bank", "lake")
    places = enumerate(model.explain("bank", "lake").places, start=1)
    cells = [(f"{each.contribution:.3f}", f"{at}. {', '.join(each.words)}") for at, each in places]
    expect(page.locator("td").last).to_have_text("(elsewhere)")
    assert page.locator("td").all_inner_texts()[:-2] == [cell for row in cells for cell in row]
