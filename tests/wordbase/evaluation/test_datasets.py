import re

import pytest

from wordbase.errors import InputError
from wordbase.evaluation import classification, datasets, sentences
from wordbase.evaluation.sets import SETS


def test_a_file_comes_from_the_cache_or_the_error_says_where_to_put_it(cache):
    cache("sets/a.txt", "a")
    path = datasets.fetch("sets/a.txt")
    assert path.read_text() == "a"
    message = re.escape(f"Download https://x.invalid/sets/a.txt into {path.parent},")
    for spoil in (lambda: path.write_text("changed"), path.unlink):
        spoil()
        with pytest.raises(InputError, match=message):
            datasets.fetch("sets/a.txt")


@pytest.mark.parametrize("name", SETS)
def test_every_set_has_files_to_fetch(name):
    task, source = SETS[name]
    assert any(
        (source if task != "analogies" else "analogy") in path for path in datasets.registry()
    )


def test_sentences_are_paired_with_scores_before_blank_scores_are_dropped(cache):
    cache("sts/Y/STS.input.news.txt", 'a\tb\r\n"c\td\tsource\r\ne\tf\r\n')
    cache("sts/Y/STS.gs.news.txt", "\r\n2.5\r\n0\r\n")
    assert sentences.read("Y") == [[('"c', "d", 2.5), ("e", "f", 0)]]
    cache("sts/STSBenchmark/sts-test.csv", 'x\ty\tz\t1\t4.2\t"a, b\tc\textra\n')
    assert sentences.read("STSBenchmark") == [[('"a, b', "c", 4.2)]]


def test_a_development_split_is_taken_from_the_training_texts(cache):
    lines = [f"LOC:city où\x85 {number} ?\n" for number in range(30)]
    cache("classification/TREC.train", "".join(lines).encode("latin-1"))
    cache("classification/TREC.test", "NUM:date When ?\n")
    train, development, test = classification.read("TREC")
    assert (len(train), len(development), test) == (27, 3, [("NUM", "When ?")])
    assert {*train, *development} == {("LOC", f"où\x85 {number} ?") for number in range(30)}


def test_r52_is_checked_by_its_labels(cache):
    for part in ("train", "test"):
        cache(f"classification/r52-{part}-all-terms.txt", "earn\tprofit rose\n")
    with pytest.raises(InputError, match=r"r52-train.*other labels"):
        classification.read("r52")
