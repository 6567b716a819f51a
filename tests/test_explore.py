"""The page, in a real browser and without a network."""

import re
import shutil
import urllib.parse

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

import firejax
import tmjax
from tests import planted
from tmjax.embedding.explorer import building
from tmjax.machine import PaperState
from wordbase.text.tokenizer import Tokenizer
from wordbase.text.vocabulary import Vocabulary

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
MARKUP = "</script><b>$data&x=(1"
SPELT = [
    "receive",
    "bank",
    "naive",
    "pokémon",
    "gödel",
    "new york",
    MARKUP,
    "__proto__",
    "telecommunications",
    "infrastructure",
]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH.")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def large():
    """300 words with random weights on 80 one-word clauses, of which the last is a copy."""
    words = (*SPELT, *(f"w{number}" for number in range(290)))
    memory = np.eye(79, 80, dtype=np.uint8) * 200
    memory[0, -1] = 200
    state = PaperState(memory, np.random.default_rng(0).integers(1, 10, (300, 80)) ** 3)
    vocabulary = Vocabulary(words, (9,) * 300, Tokenizer(pretokenized=True))
    return tmjax.Model.from_state(state, vocabulary, np.arange(79), tmjax.PAPER)


@pytest.fixture(scope="module")
def large_file(large, tmp_path_factory):
    large.explore(path := tmp_path_factory.mktemp("pages") / "large.html")
    return path


@pytest.fixture
def visit(browser):
    pages, errors = [], []

    def visit(path, screen=None, **place):
        pages.append(page := browser.new_page(offline=True, **screen or {}))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{path.as_uri()}#{urllib.parse.urlencode(place)}")
        return page

    yield visit
    for page in pages:
        page.close()
    assert errors == []


@pytest.fixture
def explore(visit, tmp_path):
    def explore(model, options=None, screen=None, **place):
        model.explore(tmp_path / "page.html", **options or {})
        (page := visit(tmp_path / "page.html", screen, **place)).wait_for_selector("h2")
        return page

    return explore


def search(page, word, other=""):
    page.fill("#word", word)
    page.fill("#other", other)
    page.keyboard.press("Enter")
    expect(page).to_have_title(re.compile(re.escape((other or word).strip().lower())))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def drawn(page, what):
    page.wait_for_selector("h2")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate(f"document.getElementById('map').{what}")


@pytest.mark.parametrize("name", ["tm", "fire"])
def test_search_follow_and_compare(explore, request, name):
    model = request.getfixturevalue(name)
    page, nearest = explore(model), [word for word, _ in model.most_similar("tea", topn=4)]
    search(page, " Tea")
    assert texts(page, "#neighbours a:first-child")[:4] == nearest
    page.click("#neighbours a")
    expect(page.locator("h2")).to_have_text(nearest[0])
    search(page, "tea", "mug")
    similarity = model.similarity("tea", "mug")
    expect(page.locator("#similarity")).to_have_text(f"{similarity:.3f}")
    assert sum(map(float, texts(page, "#shares .bar"))) == pytest.approx(similarity, abs=0.004)


def test_a_page_without_the_light_weights_still_has_the_models_answers(explore, large, monkeypatch):
    monkeypatch.setattr(building, "_MOST_WEIGHTS", 10_000)
    monkeypatch.setattr(building, "_BLOCK", 128)
    page = explore(large, {"words": 290}, word="bank")
    ranked = large.most_similar("bank", topn=300, restrict_vocab=290)
    assert texts(page, "#neighbours a:first-child") == [word for word, _ in ranked[:20]]
    senses = [word for near in large.senses("bank").neighbors for word in near[:5]]
    assert sorted(texts(page, ".sense .chips li")) == sorted(senses)
    heaviest = large.explain("bank").clauses[:10]  # With its copies as one.
    assert texts(page, "#clauses .bar") == [str(each.weight) for each in heaviest]
    assert texts(page, "#clauses a") == [str(each) for each in heaviest]
    search(page, "bank", ranked[0][0])
    assert texts(page, "#similarity") == [f"{ranked[0][1]:.3f}"]
    assert sum(map(float, texts(page, "#shares .bar"))) == pytest.approx(ranked[0][1], abs=0.005)
    search(page, "bank", ranked[-1][0])
    assert "This is an estimate" in page.inner_text("#view")
    assert float(page.inner_text("#similarity")) == pytest.approx(ranked[-1][1], abs=0.1)


def test_unseen_words_are_folded_and_quotes_are_marked(explore, tm, corpus_file):
    page = explore(tm, {"corpus": corpus_file}, word="tea")
    heaviest = tm.explain("tea").clauses[0]
    assert texts(page, "#clauses a")[0] == re.sub(r" OR \[.*", "", str(heaviest))
    [quote], [place] = texts(page, "blockquote span"), texts(page, "cite")
    assert planted.sentences()[int(place.removeprefix("corpus.txt:")) - 1] == quote
    assert "tea" in texts(page, "mark")
    page.click("#clauses a")
    expect(page.locator("h2")).to_have_text(str(heaviest.clause))
    assert texts(page, ".rows a")[0] == tm.explain_clause(heaviest).words[0].word
    assert set(texts(page, "mark")) <= set(heaviest.clause.words)
    assert len(set(texts(page, "blockquote"))) == 3


def test_text_stays_text(explore, large):
    page = explore(large, {"corpus": [[MARKUP, "bank"]]}, word=MARKUP)
    expect(page.locator("h2")).to_have_text(MARKUP)
    page.evaluate(f"location.hash = 'clause={SPELT.index(MARKUP)}'")
    expect(page.locator("blockquote span")).to_have_text(f"{MARKUP} bank")
    assert page.locator("b").count() == 0


def test_a_search_that_misses_offers_what_was_meant(visit, large_file):
    page = visit(large_file, clause=99999)
    expect(page.locator("h2")).to_have_text("There is no clause 99999")
    for typed, meant in zip(["recieve", "bnak", "naïve", "pokemon", "godel"], SPELT, strict=False):
        search(page, typed)
        assert texts(page, ".chips a")[0] == meant
    search(page, "咖啡")
    assert not texts(page, ".chips a")
    search(page, "bank naive")
    page.click("text=Compare bank with naive")
    expect(page.locator("h2")).to_have_text("bank and naive")
    search(page, "naive", "bnak")
    page.click(".chips a")
    expect(page.locator("h2")).to_have_text("naive and bank")
    page.fill("#word", "New  York")  # The old second word does not stay.
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_have_text("new york")
    assert "without a corpus" in page.inner_text("#view")


def test_what_is_typed_while_loading_is_kept(visit, large_file, tmp_path):
    held = large_file.read_text("utf-8").replace("\nstart()", "\nwindow.load = () => start()")
    (tmp_path / "held.html").write_text(held, "utf-8")
    page = visit(tmp_path / "held.html")
    page.fill("#word", "bank")
    page.keyboard.press("Enter")
    page.fill("#other", "nai")
    page.evaluate("load()")
    expect(page.locator("h2")).to_have_text("bank")
    assert page.input_value("#other") == "nai"


def test_back_keeps_the_opened_rows_and_the_zoom(visit, large_file):
    page = visit(large_file, word="bank")
    page.click("#clauses >> text=Show 50 more, of 69")
    expect(page.locator("#clauses li").nth(10)).to_be_focused()
    page.click("#zoom-in")
    camera = drawn(page, "camera")
    page.click("#neighbours a")
    expect(page.locator("#clauses li")).to_have_count(10)
    page.go_back()
    expect(page.locator("#clauses li")).to_have_count(60)
    assert drawn(page, "camera") == camera


def test_the_map_labels_what_is_shown_and_can_be_steered(visit, large, large_file):
    page = visit(large_file, word="bank")
    labels, fitted = drawn(page, "labels"), drawn(page, "camera")
    assert {each["word"] for each in labels} >= {"bank", *dict(large.most_similar("bank", topn=20))}
    assert all(
        0 <= each["left"] < each["right"] <= drawn(page, "clientWidth")
        for each in labels[:3] + sorted(labels, key=lambda each: each["right"])[-1:]
    )
    page.focus("#map")
    for key in ("+", "ArrowLeft"):
        page.keyboard.press(key)
    moved = drawn(page, "camera")
    assert (moved["zoom"] > fitted["zoom"], moved["centre"][0] < fitted["centre"][0]) == (
        True,
        True,
    )
    page.click("#recentre")
    assert drawn(page, "camera") == fitted
    search(page, "bank", "naive")
    assert [each["word"] for each in drawn(page, "labels")[:2]] == ["bank", "naive"]
    page.click("#whole")
    labelled = {each["word"] for each in drawn(page, "labels")}
    spots = page.evaluate("readArray('positions', {type: 'float32'}).then((each) => [...each])")
    size = np.array([drawn(page, "clientWidth"), drawn(page, "clientHeight")])
    spots = (np.reshape(spots, (-1, 2)) - 0.5) * 0.92 * size.min() + size / 2
    boxes = np.array([[each["left"], each["top"], each["right"]] for each in drawn(page, "labels")])
    word, (x, y) = next(
        (word, spot)
        for word, spot in zip(large.words, spots.tolist(), strict=True)
        if word not in labelled
        and (abs(boxes[:, 1] + 8 - spot[1]) > 10)[
            (boxes[:, 0] - 2 < spot[0]) & (spot[0] < boxes[:, 2] + 2)
        ].all()
    )
    page.click("#map", position={"x": x, "y": y})
    expect(page.locator("h2")).to_have_text(word)


def test_a_phone_has_room_and_pinches_the_map(visit, large_file):
    page = visit(large_file, PHONE, word="telecommunications", other="infrastructure")
    assert page.locator("#shares li > div").first.bounding_box()["width"] > 250
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.evaluate("location.hash = 'word=bank'")
    assert page.locator(".why").first.bounding_box()["height"] >= 44
    page.locator("#map").scroll_into_view_if_needed()
    before, box, touch = (
        drawn(page, "camera"),
        page.locator("#map").bounding_box(),
        page.context.new_cdp_session(page),
    )

    def gesture(*steps):
        for kind, offsets in zip(
            ["Start", *["Move"] * (len(steps) - 1), "End"], [*steps, []], strict=True
        ):
            points = [
                {"x": 195, "y": box["y"] + box["height"] / 2 + each, "id": at}
                for at, each in enumerate(offsets)
            ]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        return drawn(page, "camera")

    pinched = gesture([-20, 20], [-40, 40], [-60, 60])
    assert pinched["zoom"] > 2 * before["zoom"]
    scrolled = page.evaluate("scrollY")
    assert gesture([0], [50], [100]) == pinched
    assert page.evaluate("scrollY") < scrolled


@pytest.mark.parametrize(("name", "scheme"), [("tm", "dark"), ("tm", "light"), ("fire", "dark")])
def test_an_accessibility_check_finds_nothing(explore, request, corpus_file, name, scheme):
    options = {"corpus": corpus_file} if name == "tm" else {}
    page = explore(request.getfixturevalue(name), options, {"color_scheme": scheme}, word="tea")
    assert Axe().run(page).generate_snapshot() == ""
    search(page, "tea", "mug")
    assert Axe().run(page).generate_snapshot() == ""
    red = int(
        re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]
    )
    assert (red < 128) == (scheme == "dark")


def test_a_notebook_shows_the_page(visit, tm, tmp_path):
    (tmp_path / "notebook.html").write_text(
        f"<meta charset=utf-8>{tm.explore()._repr_html_()}", "utf-8"
    )
    frame = visit(tmp_path / "notebook.html").frame_locator("iframe")
    frame.locator("#word").fill("tea")
    frame.locator("#word").press("Enter")
    frame.locator(".why").first.click()
    expect(frame.locator("h2")).to_have_text(f"tea and {tm.most_similar('tea')[0][0]}")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, 99),
        ({}, 9),
        ({"field": "planar"}, 99),
        pytest.param(
            {"field": "mlp", "bound": 2.0, "learn_masses": False, "dim": 3},
            99,
            marks=pytest.mark.slow,
        ),
    ],
    ids=str,
)
def test_fires_senses_and_places_are_pythons(explore, ambiguous, settings, words):
    options = {"progress": False, **planted.QUICK_FIRE, **settings}
    model = firejax.train(planted.with_bank(), **options) if settings else ambiguous
    page, senses = explore(model, {"words": words}, word="bank"), model.senses("bank")
    assert texts(page, ".sense li") == [word for sense in senses for word in sense]
    assert [re.findall(r"\d+%", each)[0] for each in texts(page, ".sense .note")] == [
        f"{each.weight:.0%}" for each in senses
    ]
    assert (
        page.locator("canvas.field").count()
        == page.locator("text=The field of bank").count()
        == ("dim" not in settings)
    )
    if words >= len(model):
        search(page, "bank", "lake")
        places = list(enumerate(model.explain("bank", "lake").places, start=1))
        expected = [f"{each.contribution:.3f}{at}. {', '.join(each.words)}" for at, each in places]
        assert texts(page, "#shares li")[: len(places)] == expected
        total = sum(map(float, texts(page, "#shares .bar")))
        assert total == pytest.approx(model.similarity("bank", "lake"), abs=0.004)
