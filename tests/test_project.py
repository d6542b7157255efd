import pytest

from loanlab.core.errors import ConfigError, LoanlabError
from loanlab.experiments import check_config
from loanlab.project import find_project, session_config, session_configs, start_project


@pytest.mark.parametrize("name", session_configs())
def test_every_config_in_settings_is_valid_and_editable_in_the_admin(name):
    config = session_config(name)
    check_config(config)
    fixed = {key for key, value in config.items() if type(value) not in (bool, int, float, str)}
    assert fixed <= {"app_sequence", "mturk_hit_settings"}


def test_changes_take_the_type_of_the_value_that_they_replace():
    changes = {"improvement_cost": "10", "fixed_bonus": "true", "approval_bias": "0", "seed": 7}
    config = session_config("study1", changes)
    assert [repr(config[key]) for key in changes] == ["10", "True", "0.0", "'7'"]


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("study9", {}, "no config 'study9'; choose from study1, "),
        ("study1", {"cost": "1"}, "no key 'cost'; choose from .*improvement_cost"),
        (
            "study1",
            {"max_rounds": "few"},
            "max_rounds cannot be 'few': it should be a whole number",
        ),
    ],
)
def test_a_mistake_lists_what_is_allowed(name, changes, message):
    with pytest.raises(ConfigError, match=message):
        session_config(name, changes)


def test_a_new_project_is_used_from_its_folder_and_never_replaces_files(tmp_path, monkeypatch):
    start_project(tmp_path)
    with pytest.raises(LoanlabError, match="is not empty"):
        start_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert find_project() == tmp_path
    assert "study1" in session_configs()
