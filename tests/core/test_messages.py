import pytest

from mirlink.cli.common import as_option
from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter, worded
from mirlink.dashboard.parts import as_field


@pytest.mark.parametrize(
    ("parameter", "python", "option", "field"),
    [
        (Parameter("group_column"), "`group_column=`", "--group-column", "“Group column”"),
        (Parameter("source", "a b"), "`source='a b'`", "--source 'a b'", "“Source: a b”"),
        (Parameter("header", False), "`header=False`", "--no-header", "“Header: no”"),
    ],
)
def test_each_interface_words_a_parameter_its_own_way(parameter, python, option, field):
    error = InputError("Could not read {sheet}.csv: ", InputError("use ", parameter).message)
    texts = [str(error), worded(error.message, as_option), worded(error.message, as_field)]
    assert texts == [
        f"Could not read {{sheet}}.csv: use {word}" for word in (python, option, field)
    ]
