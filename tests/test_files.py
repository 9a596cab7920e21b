import pytest

from onda_sim.errors import InputError
from onda_sim.files import Busy, claimed, claimed_new, write_atomically


def test_an_output_is_held_by_one_command_and_leaves_no_litter(tmp_path):
    out = tmp_path / "new" / "a.json"
    with claimed(out):
        with pytest.raises(Busy, match="another command is writing"), claimed(tmp_path / "b.json", out):
            pass
        write_atomically(out, "mine")
    with claimed(out):
        pass
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [out]


@pytest.mark.parametrize("name", ["folder", "file/a.json", "file/deeper/a.json", "x" * 250, "a\0b"])
def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write"), claimed(tmp_path / name):
        pytest.fail("the work began")


def test_an_unnamed_output_is_neither_an_old_file_nor_one_in_the_making(tmp_path):
    names = [tmp_path / f"{number}.json" for number in range(3)]
    names[0].touch()
    with claimed_new(names) as first, claimed_new(names) as second:
        assert [first, second] == names[1:]
