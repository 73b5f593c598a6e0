#!/usr/bin/env bash
# Run a command beside a one-node Slurm on loopback: slurm.sh COMMAND...
# Needs root, and Debian's slurm-wlm and munge. Everything lives in a temporary folder.
set -euo pipefail

state=$(mktemp -d)
chmod 755 "$state"
trap 'kill $(jobs -p); wait; rm -rf "$state"' EXIT
export SLURM_CONF=$state/slurm.conf

cat > "$SLURM_CONF" <<CONF
ClusterName=trial
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
MinJobAge=3600
ReturnToService=2
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=usual Nodes=node Default=YES State=UP
PartitionName=trial Nodes=node State=UP
CONF

# Snakemake clears SLURM_* from its jobs' environment, so the clients get the config another way.
mkdir "$state/bin"
for client in sacct sacctmgr sbatch scancel scontrol sinfo squeue srun; do
  printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v $client)" > "$state/bin/$client"
done
chmod +x "$state"/bin/*
export PATH=$state/bin:$PATH

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" > "$state/daemons.log" 2>&1 &
sleep 1
slurmctld -D >> "$state/daemons.log" 2>&1 &
slurmd -D -N node >> "$state/daemons.log" 2>&1 &

for _ in $(seq 30); do
  if [ "$(sinfo --noheader --partition trial --format %T 2> /dev/null)" = idle ]; then
    "$@"
    squeue --noheader --states all --format "Slurm ran a job for %a on %P"
    exit
  fi
  sleep 1
done
cat "$state/daemons.log" >&2
exit 1
