import re
from copy import deepcopy
from string import Formatter

import pytest

import engine.remedies
from engine.remedies import GmMessage, Remedy, for_desk
from thread_reader import UserError, remedies
from thread_reader.config.settings import validated
from thread_reader.errors import ChallengeError, MissingThreadError

REMEDIES = {
    name: remedy
    for module in (engine.remedies, remedies)
    for name, remedy in vars(module).items()
    if isinstance(remedy, Remedy)
}


def fields(wording):
    return {name for _, name, _, _ in Formatter().parse(wording) if name}


@pytest.mark.parametrize("name", REMEDIES)
def test_a_remedy_has_both_wordings_and_the_desks_names_no_command_or_flag(name):
    remedy = REMEDIES[name]
    assert remedy.command_line and remedy.desk and remedy.command_line != remedy.desk
    assert not re.search(r"thread-reader|--\w|`\w+ [^`]*`(?<! `)|in the config|\[\w", remedy.desk)
    assert fields(remedy.desk) <= fields(remedy.command_line)


def test_a_message_keeps_its_remedy_within_another_and_leaves_its_cause_alone():
    error = UserError("“add --new” is late; ", remedies.IN_OTHER_ROUND.format(round=3), ".")
    message = deepcopy(GmMessage("a.html: ", error.message))
    assert message == f"a.html: {error}" == "a.html: “add --new” is late; add --round 3."
    assert for_desk(message) == "a.html: “add --new” is late; do this in round 3."


@pytest.mark.parametrize("error", [ChallengeError(), MissingThreadError()])
def test_a_fault_that_was_stored_as_text_is_worded_as_when_it_was_raised(error):
    assert remedies.stored_for_desk(str(error)) == for_desk(error.message) != str(error)


def test_the_desk_names_no_place_in_the_config(tmp_path):
    with pytest.raises(UserError, match=r'config\.toml: no thread has role = "actions"') as raised:
        validated(tmp_path / "config.toml", {"game": {"name": "", "gms": ["Gm"], "timezone": "UTC"}, "threads": []})
    assert for_desk(raised.value.message) == "No action thread is given; add the one where turns are posted."
