# A key here replaces the same key of a site's --profile, so none is about resources.

# Snakemake's own lock outlives a killed run. The workflow takes one that does not.
nolock: true
rerun-incomplete: true
keep-going: true
scheduler: greedy
# All but `code`, which goes by a script's date. The workflow compares the code itself.
rerun-triggers: [mtime, params, input, software-env]
