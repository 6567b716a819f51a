import pytest

from wordbase.errors import InputError


def test_the_graph_joins_words_to_clauses_that_they_have(tm):
    [axes] = tm.plot(["tea", "milk", "river", "Tea"]).axes
    names = {text.get_position(): text.get_text() for text in axes.texts}
    links = [[names[tuple(end)] for end in line.get_xydata()] for line in axes.lines]
    assert {word for word, _ in links} == {"tea", "milk", "river"}
    for word, clause in links:
        assert clause in {str(each.clause) for each in tm.explain(word).clauses}
    assert len({clause for _, clause in links}) < len(links)


def test_the_map_enlarges_a_words_surroundings(tm):
    whole, panel = tm.plot_map(tm.words, zoom=["tea"]).axes
    assert len(whole.collections[0].get_offsets()) == len(tm)
    assert panel.texts[0].get_text() == "tea"
    with pytest.raises(InputError, match="A map takes 5 to"):
        tm.plot_map(["tea", "milk"])
