import json

import pytest

import tmjax
from configs import tm_paper
from tmjax import PAPER, PaperSettings, TMSettings, cli


def test_the_step_chooses_the_machine_and_its_defaults():
    assert TMSettings.resolve(step="exact") == PaperSettings(step="exact")
    assert TMSettings.resolve(PAPER.to_config(), margin=50) == PaperSettings(margin=50)
    assert PaperSettings.resolve() == PAPER
    with pytest.raises(tmjax.InputError, match="PaperSettings"):
        TMSettings(step="batched")


@pytest.mark.parametrize("specificity", [1, TMSettings.specificity])
def test_the_papers_machine_takes_any_specificity(specificity):
    assert TMSettings.resolve(step="batched", specificity=specificity).specificity == specificity


@pytest.mark.parametrize(
    "settings", [TMSettings(window=3), PaperSettings(seeded=False)], ids=["tm", "paper"]
)
def test_saved_settings_have_the_same_keys_and_give_the_settings_again(settings):
    saved = settings.recipe()
    assert list(saved) == list(PAPER.recipe())
    assert TMSettings.resolve(saved) == TMSettings.resolve(**saved) == settings


def test_the_command_line_chooses_the_machine_too(corpus_file, tmp_path, capsys):
    line = ["train", f"--corpus={corpus_file}", f"--workdir={tmp_path}", "--quiet"]
    for machine in ("--config.step=batched", f"--config={tm_paper.__file__}"):
        assert cli.main([*line, machine, "--config.window=5"])
        assert "window=5 does not apply to the paper's" in capsys.readouterr().err
    flags = ["--config.step=batched", "--config.seeded=False", "--config.rounds=1"]
    assert cli.main([*line, *flags]) == 0
    saved = json.loads((tmp_path / "model" / "manifest.json").read_text())["settings"]
    assert TMSettings.resolve(saved) == PaperSettings(seeded=False, rounds=1)
