"""What every rule with a script has, said once: a log, the environment and a recipe."""

from pathlib import Path
from typing import Any

from common.recipes import is_current


def complete_rules(workflow: Any, logs: Path, environment: Path) -> None:
    for rule in filter(lambda rule: rule.script, workflow.rules):
        parts = [rule.name, *(f"{{{name}}}" for name in sorted(rule.wildcard_names))]
        rule.log_modifier = workflow.modifier.path_modifier
        rule.set_log(logs / f"{'.'.join(parts)}.log")
        rule.conda_env = str(environment)
        if rule.output and rule.name != "download":
            _follow_recipe(rule, workflow)


def _follow_recipe(rule: Any, workflow: Any) -> None:
    """Rerun a job whose recipe has changed, which dates and .snakemake/ can both miss.

    Input functions are the only code of ours that Snakemake calls before it decides what to run.
    """
    expanding = False

    def force_if_stale(wildcards: Any) -> list[str]:
        nonlocal expanding
        # Expanding the inputs calls this function again.
        if expanding or not workflow.is_main_process:
            return []
        expanding, values = True, dict(wildcards.items())
        try:
            inputs, outputs = rule.expand_input(values)[0], rule.expand_output(values)[0]
        finally:
            expanding = False
        params = rule.expand_params(values, inputs, outputs, job=None)[0]
        if not is_current(outputs, dict(params.items()), inputs):
            workflow.dag.forcefiles.update(outputs)
        return []

    rule.set_input(force_if_stale)
