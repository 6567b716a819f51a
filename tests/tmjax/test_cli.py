import json

import pytest

import tmjax
from configs import tm_paper
from tests import planted
from tmjax import cli


@pytest.fixture
def run(capsys):
    def run(*words):
        return cli.main(list(map(str, words))), *capsys.readouterr()

    return run


def test_train_gives_pythons_model(run, tmp_path, corpus_file, tm_folder):
    settings = [f"--config.{name}={value}" for name, value in planted.QUICK.items()]
    status, _, err = run("train", f"--corpus={corpus_file}", f"--workdir={tmp_path}", *settings)
    assert status == 0
    assert "3,200 tokens in 800 documents" in err
    assert "300/300" in err
    assert planted.contents(tmp_path / "model") == planted.contents(tm_folder / "model")


def test_a_config_file_with_overrides(run, tmp_path, corpus_file):
    (tmp_path / "stop.txt").write_text("the\nmug\n")
    status, _, err = run(
        *("train", "--corpus", corpus_file, "--corpus", corpus_file, "--workdir", tmp_path / "run"),
        *(f"--config={tm_paper.__file__}", "--config.rounds=2", "--quiet"),
        f"--config.stop_words={tmp_path / 'stop.txt'}",
    )
    assert (status, err) == (0, "")
    model = tmjax.load(tmp_path / "run")
    assert (len(model.clauses), model.settings["rounds"], len(model)) == (600, 2, 23)
    assert sum(model.vocabulary.counts) > 3200


def test_queries(run, tm_folder, tm):
    [(nearest, score)] = tm.most_similar("tea", topn=1)
    assert run("neighbors", tm_folder, "Tea", "--topn=1") == (0, f"{nearest}\t{score:.3f}\n", "")
    assert run("explain", tm_folder, "tea")[1] == f"{tm.explain('tea')}\n"
    pair = json.loads(run("explain", tm_folder, "tea", nearest, "--json")[1])
    assert pair["similarity"] == pytest.approx(score)


def test_more_queries(run, tm_folder, tm, corpus_file):
    [(nearest, _)] = tm.most_similar(["tea", "lake"], ["mug"], topn=1)
    assert run("neighbors", tm_folder, "tea", "--plus=lake", "--minus=mug")[1].startswith(nearest)
    assert (
        run("explain", tm_folder, "a tea cup", "mug")[1]
        == f"{tm.explain_sentences('a tea cup', 'mug')}\n"
    )
    assert run("senses", tm_folder, "tea")[1] == f"{tm.senses('tea')}\n"
    corpus = f"--corpus={corpus_file}"
    assert run("clause", tm_folder, "3", corpus)[1] == f"{tm.explain_clause(3, corpus_file)}\n"
    assert json.loads(run("clause", tm_folder, "3", "--json")[1])["sentences"] == []
    assert (
        run("explain", tm_folder, "tea", corpus)[1]
        == f"{tm.explain_with_evidence('tea', corpus_file)}\n"
    )
    found = run("explain", tm_folder, "tea", corpus, "--clause=mug", "--sentences=5")[1]
    assert found == f"{tm.evidence('tea', 'mug', corpus_file)}\n"
    assert "one word" in run("explain", tm_folder, "tea", "mug", corpus)[2]
    found = run("senses", tm_folder, "tea", "--text=a mug")[1]
    assert found == f"{tm.explain_sense('tea', 'a mug')}\n"
    assert run("explain", tm_folder, "tea", "--csv")[1].startswith("word,number,clause,seen,weight")


def test_add_saves_a_copy_and_overwrites_nothing(run, tm_folder, tmp_path):
    (tmp_path / "more.txt").write_text("cocoa with milk and sugar")
    line = (
        "add",
        tm_folder,
        tmp_path / "more",
        f"--corpus={tmp_path / 'more.txt'}",
        "--words=cocoa",
    )
    assert "26 words, 1 of them new" in run(*line)[1]
    assert "folder with files" in run(*line)[2]
    assert "cocoa" in tmjax.load(tmp_path / "more")


def test_evaluate(run, tm_folder, tmp_path):
    rows = [*planted.scored_pairs(), ("tea", "unknown", 3)]
    (tmp_path / "pairs.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    out = run("evaluate", tm_folder, "--pairs", tmp_path / "pairs.csv", "--json")[1]
    [result] = json.loads(out)["sets"].values()
    assert (result["pairs"], result["covered"]) == (29, 28)
    assert result["intervals"]["spearman"][1] > result["spearman"] > 0.6

    (tmp_path / "vectors.txt").write_text("coffee 1 0\ntea 1 0.1\nriver 0 1\n")
    models = tm_folder, tmp_path / "vectors.txt"
    out = run("evaluate", *models, "--pairs", tmp_path / "pairs.csv", "--json")[1]
    for name in models:
        [result] = json.loads(out)[str(name)]["sets"].values()
        assert (result["covered"], result["spearman"]) == (3, None)


def test_plot(run, tm_folder, tmp_path):
    run("plot", tm_folder, *planted.TOPICS[0], f"--output={tmp_path / 'graph.svg'}")
    run("plot", tm_folder, *planted.TOPICS[0], "--map", f"--output={tmp_path / 'map.svg'}")
    assert " OR " in (tmp_path / "graph.svg").read_text()
    assert " OR " not in (tmp_path / "map.svg").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("neighbours", "Did you mean 'neighbors'"),
        ("neighbors {model}", "Usage: tmjax neighbors MODEL WORD"),
        ("neighbors {model} cofee", "Did you mean 'coffee'"),
        ("neighbors {model} tea --topn=-1", "topn"),
        ("neighbors {new} tea", "There is no Tsetlin Machine model"),
        ("train --corpus={text}", "workdir"),
        ("train --workdir={new}", "Name a corpus"),
        ("train --workdir={new} --corpus={new}.txt", "There is no file"),
        ("train --workdir={new} --corpus={text} --config.round=3", "Did you mean 'rounds'"),
        ("train --workdir={new} --corpus={text} --config.rounds=many", "rounds"),
        ("train --workdir={new} --corpus={text} --config={new}.py", "no config file"),
        ("train --workdir={new} --corpus={text} --config={text}", "config"),
        ("train --workdir={new} --corpus={text} --rounds=3", "rounds"),
    ],
)
def test_a_mistake_gets_one_line(run, tm_folder, corpus_file, tmp_path, line, message):
    words = line.format(model=tm_folder, text=corpus_file, new=tmp_path / "new").split()
    status, out, err = run(*words)
    assert status != 0
    assert out == ""
    assert message in err.strip().splitlines()[-1]
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("command", cli.COMMANDS, ids=lambda command: command.name)
def test_help_shows_flags_and_an_example(run, command):
    status, out, _ = run(command.name, "--help")
    assert status == 0
    assert f"tmjax {command.name} {command.example}" in out
    assert ("--workdir\n" in out) == (command.name == "train")
