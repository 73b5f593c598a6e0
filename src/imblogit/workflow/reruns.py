"""Rerun a job whose recipe has changed.

Snakemake goes by dates and by .snakemake/, and misses a change where either misleads it.
"""

from pathlib import Path
from typing import Any

from imblogit.workflow.recipes import is_current, recipe


def follow_recipes(workflow: Any) -> None:
    for rule in workflow.rules:
        if rule.script and rule.output and rule.name != "download":
            _follow_recipe(rule, workflow)


def _follow_recipe(rule: Any, workflow: Any) -> None:
    """Give the rule its script as one more input, by a function that also judges the outputs.

    Input functions are the only code of ours that Snakemake calls before it decides what to run.
    """
    script = str(Path(str(rule.basedir), rule.script).resolve())
    expanding = False

    def script_input(wildcards: Any) -> str:
        nonlocal expanding
        # Expanding the inputs calls this function again.
        if expanding or not workflow.is_main_process:
            return script
        expanding, values = True, dict(wildcards.items())
        try:
            inputs, outputs = rule.expand_input(values)[0], rule.expand_output(values)[0]
        finally:
            expanding = False
        settings = dict(rule.expand_params(values, inputs, outputs, job=None)[0].items())
        if not is_current(outputs, recipe(settings, inputs, Path(workflow.basedir).resolve())):
            workflow.dag.forcefiles.update(outputs)
        return script

    rule.set_input(script=script_input)
