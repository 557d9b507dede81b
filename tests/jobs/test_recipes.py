import pytest

from lmtc_assist.errors import UserError
from lmtc_assist.jobs import recipes
from lmtc_assist.resources import RECIPES


def test_every_settings_file_has_a_recipe_that_loads():
    assert set(recipes.names()) == {path.stem for path in RECIPES.glob("*/*.toml")}
    assert recipes.names()[0] == "cpu"
    assert all(recipes.load(name).about.description for name in recipes.names())


def test_a_users_file_changes_only_what_it_names(tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        'extends = "tiny"\n[meta-lmtc]\nepochs = 9\nword_vectors = "glove.txt"\n'
        '[tamlec]\nsettings = "cpu"'
    )
    mine, changes = recipes.load(path), {"epochs": 9, "word_vectors": str(tmp_path / "glove.txt")}
    assert mine.settings["meta-lmtc"] == recipes.load("tiny").settings["meta-lmtc"] | changes
    assert mine.settings["tamlec"] == recipes.load("cpu").settings["tamlec"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("epochs = ", "not valid TOML"),
        ('extends = "huge"', "extends must be one of: cpu"),
        ("[tamlec]\nepoch = 3", "Unknown setting 'epoch'"),
        ("[tamlec]\nepochs = -1", "epochs must be a whole number of at least 0, not -1"),
        ('[meta-lmtc]\nname_weight = "fit"', "a number of at least 0 or 'fitted', not 'fit'"),
        ("[tamlec]\nheads = 7", "multiples of heads"),
        ('[tamlec]\nsettings = "../cpu"', "must be one of: cpu, gpu"),
        ("[meta_lmtc]\nepochs = 3", r"Unknown table \[meta_lmtc\]"),
        ('tamlec = "cpu"', "must be a table"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UserError, match=f"mine.toml: .*{cause}"):
        recipes.load(path)
