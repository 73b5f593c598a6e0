"""The lists of changes, against a plain model of what is stale."""

import os
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steps import changes, provenance
from summaries.verify import check_artifacts


class Step:
    """One job, with Snakemake's rule that an input newer than the output starts it."""

    def __init__(self):
        self.setting = 0
        self.replace_input(0)

    def replace_input(self, content):
        Path("input").write_text(str(content))
        os.utime("input", (1, 1))

    def state(self):
        return f"{self.setting} {Path('input').read_text()}"

    def is_due(self):
        provenance.content_hash.cache_clear()
        listed = changes.list_changes(["output"], {"settings": {"a": self.setting}})
        return (
            not Path("output").exists() or listed.stat().st_mtime > Path("output").stat().st_mtime
        )

    def run(self):
        if self.is_due():
            with provenance.recording(["output"], {"settings": {"a": self.setting}}, ["input"]):
                Path("output").write_text(self.state())
            self.touch()

    def touch(self):
        # Past the file system's coarse clock.
        time.sleep(0.011)
        Path("output").touch()


@pytest.fixture
def step(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (step := Step()).run()
    return step


@given(st.lists(st.tuples(st.sampled_from(["set", "replace", "run", "look"]), st.integers(0, 1))))
def test_a_job_is_due_exactly_when_its_output_is_not_of_the_present_state(history):
    with TemporaryDirectory() as folder, chdir(folder):
        (step := Step()).run()
        for action, value in history:
            if action == "set":
                step.setting = value
            elif action == "replace":
                step.replace_input(value)
            elif action == "run":
                step.run()
                assert Path("output").read_text() == step.state()
            else:
                assert step.is_due() == (Path("output").read_text() != step.state())


@pytest.mark.parametrize("cause", ["the setting a", "the input input"])
def test_verify_refuses_what_was_touched_after_more_than_an_edit(step, cause):
    if "setting" in cause:
        step.setting = 1
    else:
        step.replace_input(1)
    assert step.is_due()
    step.touch()
    assert not step.is_due()
    with pytest.raises(ValueError, match=f"before {cause} changed"):
        check_artifacts(["output"])
    (changes.FOLDER / "output/changes.json").unlink()
    step.run()
    assert check_artifacts(["output"]) == []


def test_verify_names_the_code_that_was_edited_and_touched(step, monkeypatch):
    edited = provenance.code_hashes() | {"scripts/steps/changes.py": "another hash"}
    monkeypatch.setattr(provenance, "code_hashes", lambda: edited)
    assert step.is_due()
    step.touch()
    assert check_artifacts(["output"]) == ["scripts/steps/changes.py"]


def test_an_output_of_unknown_provenance_cannot_be_touched(step):
    provenance.location("output").unlink()
    assert step.is_due()
    step.touch()
    assert step.is_due()
