# snakemake --profile profiles/slurm
executor: slurm
jobs: 100
latency-wait: 60
default-resources:
  # slurm_account: my_account
  # slurm_partition: my_partition
  mem_mb: 1000
  runtime: 10
