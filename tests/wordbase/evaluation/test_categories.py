import hashlib

import numpy as np
import pytest

from tests import planted
from wordbase.evaluation import categories, datasets


class Table(dict):
    def __getitem__(self, words):
        return np.array([self.get(word) for word in words], float)


def test_purity_counts_each_clusters_commonest_category():
    model = Table(cat=[9, 0], dog=[1, 0], van=[2, 0.1], car=[0, 1], bus=[0, 7])
    truth = {"cat": "pet", "dog": "pet", "van": "auto", "car": "auto", "bus": "auto", "oak": "tree"}
    assert categories.purity(model, truth) == pytest.approx(4 / 5)
    assert categories.purity(model, {"cat": "pet", "oak": "tree"}) is None


def test_a_standard_set_is_read_without_its_empty_rows(tm, tmp_path, monkeypatch):
    rows = [f"0,{topic[0]},{word}" for topic in planted.TOPICS for word in [*topic, ""]]
    content = "\r\n".join([",category,word", *rows]).encode()
    (tmp_path / "set.csv").write_bytes(content)
    dataset = datasets.Dataset("set.csv", "unused", hashlib.sha256(content).hexdigest())
    monkeypatch.setenv("WORDBASE_DATA", str(tmp_path))
    monkeypatch.setattr(datasets, "CATEGORY_SETS", {"planted": dataset})
    assert categories.purities(tm) == {"planted": 1}
